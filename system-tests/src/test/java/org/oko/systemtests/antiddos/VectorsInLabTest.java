package org.oko.systemtests.antiddos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.PacketCounter;
import org.oko.lab.SwitchKind;
import org.oko.lab.floods.Flood;
import org.oko.lab.floods.Flooder;
import org.oko.lab.floods.Payloads;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;

/** Floods and real clients on the kernel datapath, with default settings. It prints the rows of the manual's table. */
@Tag("alone")
class VectorsInLabTest extends AntiDdosTestBase {
    private static final boolean LONG = Boolean.getBoolean("oko.long");
    private static final long SEED = Long.getLong("oko.seed", 1);
    private static final int RATE = 4000;
    private static final int TRIES = LONG ? 50 : 25;

    private static Lab lab;
    private static Internet net;
    private static LabSwitch device;

    @BeforeAll
    static void build() throws IOException {
        SharedController.assumeRoot();
        lab = Lab.create("client", "server", "attacker");
        net = new Internet(lab);
        Customers.startServers(net);
        device = lab.startSwitch(SwitchKind.KERNEL, SharedController.get().okoPort());
    }

    @AfterAll
    static void tearDown() throws Exception {
        if (lab != null) {
            net.close();
            lab.close();
        }
    }

    static Stream<Arguments> floods() {
        Stream<Arguments> together = Stream.of(
            Arguments.of(List.of(Flood.DNS_AMPLIFICATION_IN_FRAGMENTS, Flood.RANDOM_JUNK, Flood.COPY_OF_LINUX_SYNS),
                false),
            Arguments.of(List.of(Flood.RANDOM_SUBDOMAINS, Flood.SYN_ACK_REFLECTION, Flood.ICMP), true));
        return !LONG ? together : Stream.concat(Arrays.stream(Flood.values()).filter(flood -> !flood.vector().isEmpty())
            .map(flood -> Arguments.of(List.of(flood), (flood.ordinal() + SEED) % 2 == 0
            && flood != Flood.CARPET_BOMBING)),
            Stream.concat(together, Stream.of(Arguments.of(List.of(Flood.NTP_AMPLIFICATION, Flood.ACK, Flood.GRE),
                false))));
    }

    @ParameterizedTest
    @MethodSource("floods")
    void theFloodIsStoppedAndHonestRequestsSucceed(List<Flood> floods, boolean six) throws IOException {
        PacketCounter arrivals = net.arrivals(floods.contains(Flood.OUTBOUND_UDP), six);
        List<Flooder> senders = new ArrayList<>();
        try (Customers customers = protect(six)) {
            for (Flood flood : floods) {
                senders.add(net.flood(flood, six, RATE, SEED));
            }
            Internet.awaitStopped(senders, arrivals, 0.008);
            long passed = -arrivals.packets();
            long sent = -senders.stream().mapToLong(Flooder::sent).sum();
            Map<String, Customers.Score> scores = customers.measure(TRIES);
            sent += senders.stream().mapToLong(Flooder::sent).sum();
            passed += arrivals.packets();
            assertServed("%s%s | %.1f".formatted(floods, six ? ", IPv6" : "", 100 - 100.0 * passed / sent), scores);
            assertThat((double) passed / sent).isLessThan(0.01);
            eventually().atMost(Duration.ofSeconds(30)).untilAsserted(() -> assertThat(attacks()).singleElement()
                .satisfies(attack -> assertThat(attack.path("vector").findValuesAsText("name"))
                    .containsAll(floods.stream().map(Flood::vector).toList())));
        } finally {
            senders.forEach(Flooder::close);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"COPY_OF_PLAYERS", "COPY_OF_QUERIES"})
    void aFloodThatNothingTellsFromClientsCostsThemNothing(Flood flood) throws IOException {
        try (Customers customers = protect(false); Flooder sender = net.flood(flood, false, LONG ? RATE : 1500, SEED)) {
            assertServed(flood + " |", customers.measure(2 * TRIES));
            assertThat(sender.sent()).isGreaterThan(2000);
        }
    }

    @Test
    void idleConnectionsAreCutOffAtTheirSources() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try (Customers customers = protect(false)) {
            eventually().pollInterval(Duration.ofMillis(1)).until(() -> {
                try {
                    return !idle.add(Internet.connect(net.client, Internet.regular(100 + idle.size() % 3, false),
                        net.victim(false), Flood.WEB_PORT, 300));
                } catch (IOException refused) {
                    return !mitigations().isEmpty();
                }
            });
            assertThat(idle).hasSizeBetween(290, 1000);
            assertServed("idle connections: " + idle.size() + " opened |", customers.measure(TRIES));
            assertThat(attacks().findValuesAsText("name")).contains("Connection flood");
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
    }

    @Test
    void aCrowdASpeedTestAndADownloadAreNoAttack() throws IOException {
        try (Customers customers = protect(false); Child iperf = net.server.start("iperf3", "-s");
                Flooder crowd = net.own(new Flooder(net.client, net.server, 2000, () -> Payloads.datagram(new Random(),
                    Internet.regular(30_000 + new Random().nextInt(30_000), false), 4000, net.victim(false),
                    Payloads.DNS_PORT, Payloads.realQuery(new Random()))))) {
            eventually(() -> net.server.listens(5201) && iperf.alive());
            for (String form : List.of("-P 32 -b 10M", "-R -b 500M", "-u -b 50M", "-u -R -b 50M")) {
                eventually(() -> net.client.run(("iperf3 -t 1 -c " + net.server.ipv4() + " " + form).split(" ")).ok());
            }
            assertServed("a crowd of " + crowd.sent() + " queries, speed tests, a download |",
                customers.measure(TRIES));
            assertThat(attacks()).isEmpty();
        }
    }

    /** A service of a new name each time, which has watched its customers for a second. */
    private Customers protect(boolean six) throws IOException {
        eventually(() -> net.client.run("ping", "-c1", "-W1", net.server.ipv4()).ok());
        Socket old = net.own(Internet.visit(net.client, net.newcomer(six), net.victim(six), 30_000));
        configure("'service':[{'name':'s%d','vectors':'all','prefix':['10.0.0.2/31','10.0.0.4/30','10.0.0.8/29',"
            + "'10.0.0.16/28','10.0.0.32/27','10.0.0.64/26','10.0.0.128/25','fd00::2/128']}]", System.nanoTime());
        awaitProtection(device.id());
        Customers customers = new Customers(net, six, old);
        customers.measure(25);
        return customers;
    }

    private JsonNode attacks() {
        return rpc("list-attacks", "{'service':'%s'}", restconf.get(CONFIG).findValue("name").asText()).path("attack");
    }

    private void assertServed(String row, Map<String, Customers.Score> scores) {
        Map<Boolean, Customers.Score> sums = scores.entrySet().stream().collect(Collectors.toMap(
            sort -> sort.getKey().startsWith("known"), Map.Entry::getValue, Customers.Score::plus));
        System.out.printf("| %s | %d of %d | %d of %d |%n", row, sums.get(true).served(),
            sums.get(true).tried(), sums.get(false).served(), sums.get(false).tried());
        assertThat(sums.values()).as("%s under %s", scores, mitigations())
            .allMatch(sum -> sum.served() >= 0.99 * sum.tried());
    }
}
