package org.oko.antiddos.core.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.antiddos.core.engine.Engine;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Scope;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.p0f.Fingerprint;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;

class DetectionTest {
    private static final Service WEB = Service.of("web", "192.0.2.0/24");

    private static Status.OfService web(World world) {
        return world.engine().status().services().getFirst();
    }

    @Test
    void aServiceWithNoHistoryIsUnderAttackFromAThousandSynsASecond() {
        World world = new World(WEB);
        world.send(700, Senders::fixed);
        world.run(5);
        assertThat(world.attacks()).isEmpty();
        world.send(400, Senders::fixed);
        world.run(1);
        assertThat(world.signatures()).containsExactly(Senders.HPING);
    }

    @Test
    void theThresholdFollowsTheLearnedRateAndAnAttackDoesNotMoveIt() {
        World world = new World(WEB.with(Response.DEFAULT.withMode(Response.Mode.MONITOR)));
        world.send(100, Senders.linuxCustomers(1000)).connecting();
        world.run(70);
        Status.OfService before = web(world);
        assertThat(before.condition()).isEqualTo(Status.Condition.NORMAL);
        assertThat(before.threshold()).isBetween(340L, 440L);

        world.send(2000, random -> Senders.linux(random).build());
        world.run(20);
        assertThat(web(world).condition()).isEqualTo(Status.Condition.UNDER_ATTACK);
        assertThat(web(world).threshold()).isBetween(before.threshold() - 5, before.threshold() + 5);
    }

    @Test
    void aFloodThatCreepsUpBelowTheThresholdIsNotLearned() {
        World world = new World(WEB);
        world.send(20, Senders.linuxCustomers(1000)).connecting();
        world.send(100, random -> Senders.linux(random).window(777).build());
        world.run(70);
        assertThat(web(world).normalRate()).isBetween(15L, 25L);
        world.send(2000, random -> Senders.linux(random).window(777).build());
        world.run(2);
        assertThat(world.mitigations()).singleElement().matches(report -> report.mitigation().remedy().drops());
    }

    @Test
    void withNoBaselineAKnownSystemIsLimitedNotDropped() {
        World world = new World(WEB);
        Traffic flood = world.send(5000, random -> Senders.linux(random).build());
        world.run(2);
        flood.reset();
        world.run(2);
        assertThat(world.mitigations().getFirst().mitigation().remedy().reason()).contains("no baseline");
        assertThat(flood.passed()).isBetween(900L, 1100L);
    }

    @Test
    void aCrowdIsNotJudgedWhileTheNewsOfItsHandshakesIsHeldUp() {
        World world = new World(WEB);
        Traffic crowd = world.send(3000, Senders.linuxCustomers(50_000)).connecting();
        world.run(1.5);
        world.device().delayReports(2500);
        world.run(4);
        assertThat(world.attacks()).isEmpty();
        assertThat(crowd.dropped()).isZero();
    }

    @Test
    void aSpoofedHandshakeDoesNotMakeAClientKnown() {
        World world = new World(WEB.with(Response.DEFAULT.withSynLimit(1)));
        IpAddress forged = IpAddress.parse("203.0.113.5");
        world.device().passes(Senders.bare(world.random()).source(forged).ports(5000, 80).build());
        world.device().passes(PacketBuilder.tcp(Senders.VICTIM, 80, forged, 5000).flags(Headers.SYN | Headers.ACK)
            .seq(1000).build());
        world.device().passes(PacketBuilder.tcp(forged, 5000, Senders.VICTIM, 80).ack(77).build());
        assertThat(world.device().passes(Senders.bare(world.random()).source(forged).build())).isFalse();

        world.device().passes(PacketBuilder.tcp(forged, 5000, Senders.VICTIM, 80).ack(1001).build());
        assertThat(world.device().passes(Senders.bare(world.random()).source(forged).build())).isTrue();
    }

    @Test
    void tenTimesTheFloodSendsNoMoreSamples() {
        long[] samples = new long[2];
        for (int index = 0; index < 2; index++) {
            World world = new World(WEB.with(Response.DEFAULT.withMode(Response.Mode.MONITOR)));
            world.send(index == 0 ? 5000 : 50_000, Senders::fixed);
            world.run(0.5);
            long before = world.device().samplesSent();
            world.run(3);
            samples[index] = world.device().samplesSent() - before;
        }
        assertThat(samples[1]).isBetween(500L, samples[0] * 12 / 10);
    }

    @Test
    void oneVictimsFloodDoesNotHideAnothers() {
        Response monitor = Response.DEFAULT.withMode(Response.Mode.MONITOR);
        World world = new World(WEB.with(monitor), Service.of("mail", "192.0.2.25/32").with(monitor));
        world.send(50_000, Senders::fixed);
        world.send(1300, random -> Senders.bare(random, IpAddress.parse("192.0.2.25")).window(1).build());
        world.send(1300, random -> Senders.bare(random, IpAddress.parse("192.0.2.11")).window(2).build());
        world.run(1);
        assertThat(world.attacks()).extracting(Attack::service).containsExactlyInAnyOrder("web", "mail");
        assertThat(world.signatures()).containsExactlyInAnyOrder(Senders.HPING, "4:64:0:0:1,0:::0", "4:64:0:0:2,0:::0");
    }

    @Test
    void aFloodOverThreeSwitchesIsOneAttack() {
        World world = new World(WEB);
        List<Traffic> parts = List.of(world.device(), world.addSwitch(world.engine(), "two"),
            world.addSwitch(world.engine(), "three")).stream()
            .map(device -> new Traffic(world, device, 450, Senders::fixed)).toList();
        world.run(2);
        assertThat(parts).allSatisfy(part -> assertThat(part.droppedShare()).isEqualTo(1));
        assertThat(world.attacks()).singleElement().satisfies(attack -> assertThat(attack.switches()).hasSize(3));
    }

    @Test
    void aFloodOverTheSwitchesOfTwoMembersIsFoundAndWithdrawnTogether() {
        World world = new World(WEB);
        Engine other = world.addMember();
        Traffic here = world.send(650, Senders::fixed);
        Traffic there = new Traffic(world, world.addSwitch(other, "two"), 650, Senders::fixed);
        world.run(3);
        assertThat(List.of(here, there)).allSatisfy(part -> assertThat(part.droppedShare()).isEqualTo(1));
        assertThat(Attack.merge(world.attacks(), other.attacks(AttackQuery.ALL))).hasSize(1);

        here.stop();
        world.run(40);
        assertThat(there.droppedShare()).isEqualTo(1);
        there.stop();
        world.run(32);
        assertThat(world.engine().status().merge(other.status()).mitigations()).isEmpty();
    }

    @Test
    void otherPortsAllowedSourcesAndOpenConnectionsAreLeftAlone() {
        World world = new World(new Service("web", WEB.prefixes(), List.of(80),
            List.of(IpPrefix.parse("203.0.113.0/24")),
            Thresholds.DEFAULT, Response.DEFAULT));
        Traffic flood = world.send(5000, Senders::fixed);
        List<Traffic> others = List.of(
            world.send(100, random -> Senders.bare(random).ports(5000, 22).build()),
            world.send(100, random -> Senders.bare(random).source(IpAddress.parse("203.0.113.9")).build()),
            world.send(100, random -> Senders.bare(random, IpAddress.parse("192.0.3.1")).build()),
            world.send(100, random -> Senders.bare(random).flags(Headers.ACK).build()));
        world.run(2);
        assertThat(flood.droppedShare()).isEqualTo(1);
        assertThat(others).allSatisfy(traffic -> assertThat(traffic.dropped()).isZero());
    }

    @Test
    void udpAckAndFragmentFloodsAreOneAlarmWithTheirRates() {
        World world = new World(WEB.with(new Thresholds(1000, 200, 4, 2000, 0)));
        List<Traffic> floods = List.of(
            world.send(4000, random -> PacketBuilder.udp("100.64.0.1", 53, "192.0.2.10", 999).payload(64).build()),
            world.send(4000, random -> Senders.bare(random).flags(Headers.ACK).build()),
            world.send(4000, random -> Senders.bare(random).fragment(800, true).payload(64).build()));
        world.run(3);
        assertThat(world.attacks()).singleElement().satisfies(attack -> {
            assertThat(attack.vectors()).extracting(Anatomy.Vector::kind)
                .containsExactlyInAnyOrder(Kind.UDP, Kind.ACK, Kind.FRAGMENT);
            assertThat(attack.vectors()).allSatisfy(vector -> assertThat(vector.peakRate()).isBetween(3400L, 5000L));
            assertThat(attack.dropped()).isZero();
        });
        floods.forEach(Traffic::stop);
        world.run(33);
        assertThat(world.attacks()).allSatisfy(attack -> assertThat(attack.end()).isPositive());
    }

    @Test
    void aLowThresholdStopsARealNmapScan() throws IOException {
        World world = new World(Service.of("all", "0.0.0.0/0").with(Thresholds.DEFAULT.withColdStart(50)));
        int syns = 0;
        int passed = 0;
        try (CaptureReader reader = CaptureReader.open(Senders.capture("ndpi-synscan.pcap"))) {
            for (long previous = 0; reader.next(); previous = reader.timeNanos()) {
                world.run(previous == 0 ? 0 : (reader.timeNanos() - previous) / 1e9);
                boolean passes = world.device().passes(reader.frame());
                boolean syn = new Headers().parse(reader.frame()).isSyn();
                assertThat(passes || syn).isTrue();
                syns += syn ? 1 : 0;
                passed += syn && passes ? 1 : 0;
            }
        }
        System.out.println("nmap: " + passed + " of " + syns + " SYNs passed; " + world.signatures());
        assertThat(passed).isLessThan(syns / 20);
        assertThat(world.mitigations()).allMatch(report -> "NMap SYN scan".equals(report.mitigation().remedy().os()));
    }

    @Test
    void theHistoryHasTimesRateDropsAndSamples() throws IOException {
        World world = new World(WEB);
        long start = world.nanos() / World.MILLI;
        Traffic flood = world.send(5000, Senders::fixed);
        world.run(3);
        flood.stop();
        world.run(35);

        Attack attack = world.attacks().getFirst();
        assertThat(attack.start()).isBetween(start, start + 20);
        assertThat(attack.mitigated()).isBetween(attack.detected(), start + 250);
        assertThat(attack.end()).isBetween(start + 3000, start + 3700);
        assertThat(attack.peakRate()).isBetween(4500L, 5600L);
        assertThat(attack.dropped()).isEqualTo(flood.dropped());
        assertThat(attack.victims()).containsExactly("192.0.2.10");
        byte[] pcap = world.engine().capture(attack.id()).orElseThrow();
        try (CaptureReader reader = CaptureReader.open(new ByteArrayInputStream(pcap))) {
            assertThat(reader.next()).isTrue();
            assertThat(Fingerprint.of(reader.frame()).orElseThrow().rawSig()).isEqualTo("4:64+0:0:0:512,0:::0");
        }
        assertThat(world.engine().attacks(new AttackQuery(null, "192.0.2.99", start + 1000, start + 2000))).hasSize(1);
        assertThat(world.engine().attacks(new AttackQuery(null, "192.0.0.0/16", 0, Long.MAX_VALUE))).hasSize(1);
        assertThat(world.engine().attacks(new AttackQuery(null, "192.0.3.1", 0, Long.MAX_VALUE))).isEmpty();
        assertThat(world.engine().attacks(new AttackQuery(null, null, start + 5000, Long.MAX_VALUE))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMitigationCoversOnlyWhatIsAttackedAndFollowsTheFlood(boolean upstream) {
        World world = new World(upstream ? Capabilities.UPSTREAM : Capabilities.EXTENDED, Settings.of(WEB));
        IpAddress neighbour = IpAddress.parse("192.0.2.11");
        Traffic otherPort = world.send(60, Senders.linuxCustomers(50_000)).connecting();
        Traffic otherHost = world.send(30, random -> Senders.linux(random).destination(neighbour).build()).connecting();
        Traffic flood = world.send(8000, random -> Senders.linux(random).ports(random.nextInt(65_536), 81).build());
        world.run(3);
        assertThat(flood.droppedShare()).isGreaterThan(0.9);
        assertThat(otherPort.dropped() + otherHost.dropped()).isZero();
        assertThat(world.mitigations().getFirst().mitigation().remedy().scope())
            .isEqualTo(new Scope(List.of("192.0.2.10/32"), List.of(81)));

        Traffic moved = world.send(8000,
            random -> Senders.linux(random).destination(neighbour).ports(random.nextInt(65_536), 81).build());
        world.run(3);
        assertThat(moved.droppedShare()).isGreaterThan(0.9);
        assertThat(otherPort.dropped() + otherHost.dropped()).as("%s", world.mitigations()).isZero();
        assertThat(world.attacks().getFirst().victims()).contains("192.0.2.10", "192.0.2.11");
    }

    @Test
    void aScopeKeepsAllItsAddressesInFewPrefixes() {
        List<IpAddress> hosts = IntStream.range(0, 20).mapToObj(step -> Senders.VICTIM.plus(step * step)).toList();
        Scope scope = hosts.stream().map(host -> new Scope(List.of(host.toString()), List.of(80)))
            .reduce(Scope::union).orElseThrow();
        assertThat(scope.prefixes()).hasSizeBetween(2, Scope.MAX);
        assertThat(hosts).allMatch(host -> scope.matcher().test(host, 80) && !scope.matcher().test(host, 81));
    }
}
