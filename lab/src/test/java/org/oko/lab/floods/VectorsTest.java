package org.oko.lab.floods;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.lab.floods.Street.Tries;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.tools.cli.Main;

/** Each vector beside the honest traffic that resembles it. {@code oko.seed} gives other floods and clients. */
class VectorsTest {
    private static final long SEED = Long.getLong("oko.seed", 1);
    private static final int RATE = 4000;
    /** The copy of Linux's SYN needs cookies, and so a real switch. */
    private static final List<Flood> STOPPABLE = Arrays.stream(Flood.values())
        .filter(flood -> !flood.name().startsWith("COPY")).toList();

    static Stream<Arguments> floods() {
        return STOPPABLE.stream().flatMap(flood -> Stream.of(Arguments.of(List.of(flood), false, 3),
            Arguments.of(List.of(flood), true, 0)));
    }

    static Stream<Arguments> threeAtOnce() {
        List<Flood> all = new ArrayList<>(STOPPABLE);
        all.remove(Flood.OUTBOUND_UDP);
        Collections.shuffle(all, new Random(SEED));
        return IntStream.range(0, all.size() / 3)
            .mapToObj(at -> Arguments.of(all.subList(3 * at, 3 * at + 3), at % 2 == 0, 3));
    }

    @ParameterizedTest
    @MethodSource({"floods", "threeAtOnce"})
    void theFloodIsStoppedAndHonestRequestsSucceed(List<Flood> floods, boolean six, int calmSeconds) {
        Street street = new Street(SEED, six);
        Map<String, Tries> known = street.customers(true);
        Map<String, Tries> firstTimers = street.customers(false);
        street.run(calmSeconds);
        List<Tries> sent = floods.stream().map(flood -> street.flood(flood, RATE)).toList();
        street.run(calmSeconds == 0 ? 5 : 3);
        Stream.of(sent, known.values(), firstTimers.values()).flatMap(Collection::stream).forEach(Tries::reset);
        street.run(2);

        List<Attack> attacks = street.attacks();
        String found = signatures(attacks).toString();
        assertThat(sent).as(found).allSatisfy(flood -> assertThat(flood.share()).isLessThan(0.01));
        for (Map<String, Tries> clients : List.of(known, firstTimers)) {
            clients.forEach((sort, tries) -> assertThat(tries.share()).as("%s under %s", sort, found)
                .isGreaterThan(0.99));
        }
        assertThat(attacks).as(found).singleElement().satisfies(attack -> {
            assertThat(attack.vectors()).extracting(Anatomy.Vector::name)
                .containsAll(floods.stream().map(Flood::vector).toList());
            assertThat(attack.peakRate() / (double) floods.size()).isBetween(0.8 * RATE, 1.35 * RATE);
            assertThat(attack.anatomy().peakBits()).isGreaterThan(attack.peakRate() * 8 * 50);
        });
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "COPY.*|OUT.*")
    void whereTheVictimsPacketsTakeAnotherPathHonestOnesStillPass(Flood flood) {
        Street street = new Street(SEED, false);
        street.seesReplies = false;
        Map<String, Tries> known = street.customers(true);
        Map<String, Tries> firstTimers = street.customers(false);
        street.run(3);
        Tries sent = street.flood(flood, RATE);
        street.run(3);
        sent.reset();
        street.run(1);
        String found = signatures(street.attacks()).toString();
        assertThat(sent.share()).as(found).isLessThan(0.06);
        Stream.of(known, firstTimers).forEach(clients -> clients.forEach((sort, tries) ->
            assertThat(tries.share()).as("%s under %s", sort, found).isGreaterThan(0.99)));
    }

    @ParameterizedTest
    @EnumSource(names = {"COPY_OF_PLAYERS", "COPY_OF_QUERIES"})
    void aFloodLikeTheClientsIsLeftAloneWhileTheHostCopes(Flood flood) {
        Street street = new Street(SEED, false);
        List<Tries> clients = Stream.of(true, false).flatMap(known -> street.customers(known).values().stream())
            .toList();
        street.run(3);
        street.flood(flood, RATE);
        street.run(6);
        assertThat(clients).as("%s", signatures(street.attacks())).allMatch(tries -> tries.share() == 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"COPY_OF_PLAYERS", "COPY_OF_QUERIES"})
    void onceTheHostFailsKnownClientsAreServedAndFirstTimersWhoTryAgainDoBetter(Flood flood) {
        double[] served = new double[2];
        for (int on = 0; on < 2; on++) {
            Response response = Response.DEFAULT.withAllVectors(false)
                .withMode(on == 0 ? Response.Mode.MONITOR : Response.Mode.AUTOMATIC);
            Street street = new Street(SEED, false, service -> service.with(response));
            street.capacity = 1200;
            Predicate<IpAddress> request = flood == Flood.COPY_OF_PLAYERS ? street::play : street::resolve;
            Tries known = street.repeat(150, () -> request.test(street.client(street.random.nextInt(20))));
            street.run(4);
            street.flood(flood, RATE);
            street.run(3);
            known.reset();
            List<IpAddress> waiting = new ArrayList<>(Stream.generate(street::newcomer).limit(150).toList());
            for (int attempt = 0; attempt < 2; attempt++) {
                for (IpAddress client : List.copyOf(waiting)) {
                    street.run(0.01);
                    waiting.removeIf(one -> one.equals(client) && request.test(client));
                }
            }
            served[on] = 1 - waiting.size() / 150.0;
            assertThat(known.share()).as("%s", signatures(street.attacks())).isBetween(on * 0.99, on == 0 ? 0.5 : 1);
        }
        assertThat(served[1]).isGreaterThan(Math.max(0.9, served[0]));
    }

    @Test
    void crowdsSpeedTestsAndDownloadsLoseNothingAndAreNoAttack() {
        Street street = new Street(SEED, false);
        street.customers(true);
        street.run(2);
        IpAddress tester = street.client(32);
        street.visit(tester, true);
        List<Tries> all = List.of(street.repeat(3000, () -> street.resolve(street.newcomer())),
            street.repeat(3000, () -> street.play(street.client(5000 + street.random.nextInt(600)))),
            street.repeat(2000, () -> street.visit(street.newcomer(), true)),
            street.repeat(300, () -> street.visit(street.client(33), true)),
            street.repeat(5000, () -> street.passes(PacketBuilder.udp(tester, 5000, street.victim, 5201).payload(1400)
                .build())),
            street.repeat(5000, () -> street.sends(PacketBuilder.udp(street.victim, 5202, tester, 5000).payload(1400)
                .build())),
            street.repeat(5000, () -> street.segment(street.client(34), 50_001, Headers.ACK, 1400)),
            street.repeat(2000, street::askOutside));
        street.run(4);
        assertThat(signatures(street.attacks())).isEmpty();
        assertThat(all).allMatch(tries -> tries.share() == 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSenderFromBeforeThatTurnsToFloodingIsHeldToAKnownClientsRate(boolean pings) {
        Street street = new Street(SEED, false);
        Collection<Tries> clients = street.customers(true).values();
        IpAddress bot = street.client(900);
        street.ping(bot);
        street.run(2);
        Tries flood = street.repeat(10_000, () -> pings
            ? street.ask(PacketBuilder.icmp(bot, street.victim, 8, 0).payload(600).build())
            : street.passes(PacketBuilder.udp(bot, 4000, street.victim, 5555).payload(600).build()));
        street.run(2);
        flood.reset();
        street.run(1);
        assertThat(flood.passed).as("%s", signatures(street.attacks())).isLessThan(2200);
        assertThat(clients).allMatch(tries -> tries.share() == 1);
    }

    @Test
    void anOldStreamAndAnOldTunnelMaySwell() {
        Street street = new Street(SEED, false);
        street.customers(true);
        BooleanSupplier log = () -> street.passes(PacketBuilder.udp(street.client(900), 514, street.victim, 514)
            .payload(Payloads.random(street.random, 200)).build());
        BooleanSupplier tunnel = () -> street.passes(PacketBuilder.udp(street.client(901), 50_001, street.victim, 4789)
            .payload(900).build()) & street.sends(PacketBuilder.udp(street.victim, 50_002, street.client(901), 4789)
            .payload(900).build());
        street.repeat(20, log);
        street.ping(street.client(901));
        street.run(3);
        List<Tries> swollen = List.of(street.repeat(5000, log), street.repeat(5000, tunnel));
        street.run(3);
        assertThat(swollen).as("%s", signatures(street.attacks())).allMatch(tries -> tries.share() == 1);
    }

    @Test
    void whereClientsAlwaysAskForNewNamesNoneIsDropped() {
        Street street = new Street(SEED, false);
        BooleanSupplier lookup = () -> street.ask(Flood.RANDOM_SUBDOMAINS_FROM_RESOLVERS
            .next(street.random, street.victim).getFirst());
        street.repeat(20, () -> street.play(street.client(1)));
        street.repeat(100, lookup);
        street.run(3);
        Tries surge = street.repeat(RATE, lookup);
        street.run(3);
        assertThat(surge.share()).as("%s", signatures(street.attacks())).isEqualTo(1);
    }

    @Test
    void idleConnectionsAreLimitedForTheirSourcesAloneAndALargeNatIsNot() {
        Street street = new Street(SEED, false);
        Tries nat = street.repeat(150, () -> street.visit(street.client(1), street.random.nextInt(400) > 0));
        Tries newcomers = street.repeat(50, () -> street.visit(street.newcomer(), true));
        Tries idle = street.repeat(1000, () -> street.visit(street.client(100 + street.random.nextInt(3)), false));
        street.run(3);
        assertThat(idle.passed).isBetween(200L, 400L);
        assertThat(List.of(nat, newcomers)).allMatch(tries -> tries.share() == 1);
        assertThat(street.attacks()).singleElement().satisfies(attack -> {
            assertThat(attack.title()).as("%s", signatures(List.of(attack))).isEqualTo("Connection flood on hosts");
            assertThat(attack.anatomy().sources().getFirst().value()).startsWith("198.18.0.10");
        });
    }

    @Test
    void pulsesAreOneAttackAndTheLaterOnesMeetItsMitigation() {
        Street street = new Street(SEED, false);
        street.customers(true);
        for (int pulse = 0; pulse < 3; pulse++) {
            street.run(6);
            Tries flood = street.flood(Flood.CARPET_BOMBING, RATE);
            street.run(1.5);
            flood.stopped = true;
            assertThat(flood.share()).isLessThan(pulse == 0 ? 0.5 : 0.01);
        }
        assertThat(street.attacks()).hasSize(1);
    }

    @Test
    void fewLargePacketsAreAFloodByTheirBits() {
        Street street = new Street(SEED, false, service -> service.with(new Thresholds(1000, 200, 4, 50_000, 0.001,
            10_000_000, 100)));
        street.flood(Flood.ACK, 1500);
        street.run(2);
        assertThat(street.attacks()).isEmpty();
        street.flood(Flood.JUNK_OF_ONE_LENGTH, 1500);
        street.run(2);
        assertThat(street.attacks().getFirst().title()).isEqualTo("UDP flood on hosts");
    }

    @Test
    void aServiceThatHasNotOptedInGetsOnlyAnAlarm() {
        Street street = new Street(SEED, false, service -> service.with(Response.DEFAULT));
        Tries flood = street.flood(Flood.NTP_AMPLIFICATION, RATE);
        street.run(2);
        assertThat(flood.share()).isEqualTo(1);
        assertThat(street.attacks().getFirst().mitigations()).isNotEmpty()
            .allMatch(report -> report.state() == MitigationReport.State.MONITORED);
    }

    @Test
    void aConnectionThatWasIdleAllAlongGetsThroughWithItsRetransmission() {
        Street street = new Street(SEED, false);
        street.customers(false);
        street.run(1);
        street.flood(Flood.ACK, RATE);
        street.run(2);
        byte[] waking = Flood.ACK.next(street.random, street.victim).getFirst();
        street.passes(waking);
        street.run(0.25);
        assertThat(street.passes(waking)).isTrue();
    }

    @Test
    void analyseNamesTheVectorsAndSignaturesOfACapture(@TempDir Path folder) throws IOException {
        Street street = new Street(SEED, false, service -> service.with(Response.DEFAULT));
        street.customers(true);
        street.run(2);
        Stream.of(Flood.NTP_AMPLIFICATION, Flood.BARE_SYNS, Flood.RANDOM_SUBDOMAINS)
            .forEach(one -> street.flood(one, 2000));
        street.run(2);
        street.save(folder.resolve("attack.pcap"));
        var out = new StringWriter();
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(out), "analyse", folder.resolve("attack.pcap")
            .toString(),
            "--json")).isZero();
        JsonNode attack = new ObjectMapper().readTree(out.toString());
        assertThat(out.toString().lines()).hasSize(1);
        assertThat(attack.path("vectors")).extracting(JsonNode::asText)
            .containsExactlyInAnyOrder("NTP amplification", "SYN flood", "Random subdomains");
        assertThat(attack.path("victims")).extracting(JsonNode::asText).containsExactly("192.0.2.10");
        assertThat(attack.findValuesAsText("signature")).contains("udp to=192.0.2.10 port=53 zone=shop.test")
            .anyMatch(text -> text.startsWith("udp source-port=123 to=192.0.2.10"));
        assertThat(attack.path("start").asDouble()).isBetween(1.7, 2.3);

        Files.writeString(folder.resolve("text.pcap"), "no capture at all, only words\n");
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(out), "analyse", folder.resolve("text.pcap")
            .toString()))
            .isEqualTo(2);
    }

    @Test
    void analyseDoesNotTakeTheVictimsResetsForASecondFlood(@TempDir Path folder) throws IOException {
        Street street = new Street(SEED, false, service -> service.with(Response.DEFAULT));
        street.customers(true);
        street.run(1);
        street.repeat(3000, () -> {
            IpAddress forged = IpAddress.parse("11.0.0.0").plus(street.random.nextInt(1 << 30));
            return street.passes(PacketBuilder.tcp(forged, 4000, street.victim, 443).build())
                && street.sends(PacketBuilder.tcp(street.victim, 443, forged, 4000).flags(Headers.RST).build());
        });
        street.run(2);
        street.save(folder.resolve("both.pcap"));
        var out = new StringWriter();
        Main.run(new PrintWriter(out), new PrintWriter(out), "analyse", folder.resolve("both.pcap").toString());
        assertThat(out.toString()).contains(": ACK flood on 192.0.2.10,").doesNotContain("flags=rst", "warning");
    }

    private static List<String> signatures(List<Attack> attacks) {
        return attacks.stream().flatMap(attack -> attack.mitigations().stream())
            .map(report -> report.mitigation().decision() + " " + report.mitigation().remedy().describe()).toList();
    }
}
