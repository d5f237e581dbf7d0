package org.oko.firewall.core.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Policies.INSIDE_OPENS;
import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.drop;
import static org.oko.firewall.core.Policies.policy;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.FIN;
import static org.oko.packet.Headers.SYN;
import static org.oko.packet.PacketBuilder.udp;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.state.ZoneMaps;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageRunner;

class DeploymentTest {
    private long now = 1_700_000_000_000_000_000L;
    private StageRunner runner;

    @Test
    void insertingOneRuleChangesOnlyItsOwnFlows() {
        List<String> aces = new ArrayList<>(IntStream.range(0, 500).mapToObj(DeploymentTest::port).toList());
        Deployment before = deploy(policy("", aces.toArray(String[]::new)), Capabilities.EXTENDED);
        aces.addFirst(port(600));
        Deployment after =
            new Deployment(policy("", aces.toArray(String[]::new)), Capabilities.EXTENDED, before.priorities());
        Set<Rule> added = new HashSet<>(after.stamped().rules());
        assertThat(added.containsAll(before.stamped().rules())).isTrue();
        before.stamped().rules().forEach(added::remove);
        assertThat(added).as("two IP versions in two directions").hasSize(4);
        assertThat(after.stamped().instances().getFirst().elf())
            .isEqualTo(before.stamped().instances().getFirst().elf());
    }

    @Test
    void prioritiesFallThroughAnyEditsAndFewMove() {
        Random random = new Random(3);
        List<String> names = new ArrayList<>(IntStream.range(0, 2000).mapToObj(Integer::toString).toList());
        Map<String, Integer> priorities = Priorities.assign(names, Map.of());
        long moved = 0;
        for (int edit = 0; edit < 600; edit++) {
            switch (random.nextInt(4)) {
                case 0 -> names.add(random.nextInt(names.size()), names.remove(random.nextInt(names.size())));
                case 1 -> names.remove(random.nextInt(names.size()));
                default -> names.add(List.of(0, 700, names.size()).get(random.nextInt(3)), "new " + edit);
            }
            Map<String, Integer> old = priorities;
            Map<String, Integer> next = Priorities.assign(names, old);
            List<Integer> inOrder = names.stream().map(next::get).toList();
            assertThat(inOrder).isSortedAccordingTo(Comparator.reverseOrder());
            assertThat(new HashSet<>(inOrder).size()).isEqualTo(names.size());
            assertThat(inOrder.getFirst()).isLessThan(Priorities.CEILING);
            assertThat(inOrder.getLast()).isGreaterThan(Priorities.FLOOR);
            moved += names.stream().filter(name -> !next.get(name).equals(old.get(name))).count();
            priorities = next;
        }
        assertThat(moved / 600).isLessThan(10);
    }

    @Test
    void establishedPacketsSkipTheRulesAndDenialsCountAgainstTheirRule() {
        deploy(policy("", drop("inbound", "'ipv4': {'destination-ipv4-network': '10.0.0.0/8'}"), INSIDE_OPENS[0]),
            Capabilities.EXTENDED);
        Tcp tcp = tcp(INSIDE, OUTSIDE).open();
        IntStream.range(0, 5).forEach(round -> tcp.server(ACK));
        tcp(OUTSIDE, INSIDE).client(SYN);
        assertThat(runner.ruleStats().get("(established)").packets()).isEqualTo(5);
        assertThat(runner.ruleStats().get("out").packets()).isEqualTo(2);
        assertThat(runner.ruleStats().get("inbound").packets()).as("not the SYN+ACK that passed").isEqualTo(1);
    }

    @Test
    void logOnlyPassesWhatItCountsAndTheLogIsRateLimited() {
        deploy(policy("'mode': 'log-only', 'tracking': {'denials-logged-per-second': 7}"), Capabilities.EXTENDED);
        for (int packet = 0; packet < 100; packet++) {
            assertThat(send(udp(OUTSIDE, 4000, INSIDE, 53))).isEqualTo("allow");
            now += 20_000_000;
        }
        ZoneMaps zone = new ZoneMaps("default", runner::map);
        assertThat(zone.tally().join().denied()).containsEntry("policy", 100L);
        assertThat(zone.drainRecords().join()).hasSize(14).allMatch(record -> record.denied() && !record.enforced()
            && record.flow().toString().equals("udp 198.51.100.1:4000 > 10.0.0.1:53"));
    }

    @Test
    void aSwitchWithStaleVerdictsDeniesNothingUntilThatIsAcknowledged() {
        assertThat(deploy(policy("", INSIDE_OPENS), Capabilities.UPSTREAM).needsAcknowledgement()).isTrue();
        assertThat(tcp(OUTSIDE, INSIDE).client(SYN)).isEqualTo("allow");
    }

    @Test
    void theCompactTrackerFollowsTcpsStatesAndTimeouts() {
        deploy(policy("'accept-stale-verdicts': true", INSIDE_OPENS), Capabilities.UPSTREAM);
        for (List<String> hosts : List.of(List.of(INSIDE, OUTSIDE), List.of("fd00::1", "2001:db8::1"))) {
            String inside = hosts.getFirst();
            String outside = hosts.getLast();
            assertThat(tcp(outside, inside).handshake()).containsOnly("deny");
            Tcp tcp = tcp(inside, outside).open();
            now += 400_000_000_000_000L;
            assertThat(List.of(tcp.server(ACK), tcp.server(FIN), tcp.server(SYN)))
                .containsExactly("allow", "deny", "deny");
            assertThat(tcp.close()).containsOnly("allow");
            assertThat(tcp.open().close()).containsOnly("allow");
            now += 121_000_000_000L;
            assertThat(List.of(tcp.server(ACK), tcp.client(ACK))).containsOnly("deny");
            assertThat(send(udp(inside, 4000, outside, 53))).isEqualTo("allow");
            assertThat(send(udp(inside, 4000, outside, 53).fragment(0, true))).isEqualTo("deny");
            assertThat(send(udp(outside, 53, inside, 4000))).isEqualTo("deny");
        }
    }

    @Test
    void noChainOfExtensionHeadersGetsPastTheCompactTracker() {
        deploy(policy("'accept-stale-verdicts': true, 'default-action': 'accept'"), Capabilities.UPSTREAM);
        PacketBuilder packet = udp("fd00::1", 4000, "2001:db8::1", 53);
        assertThat(send(packet)).isEqualTo("allow");
        for (int headers = 1; headers < 20; headers++) {
            assertThat(send(packet.extension(60, new byte[6]))).isEqualTo("deny");
        }
    }

    @Test
    void theCompactTableKeepsEstablishedConnectionsInAFloodAndReclaimsTheRest() {
        deploy(policy("'accept-stale-verdicts': true", INSIDE_OPENS), Capabilities.UPSTREAM);
        Tcp old = tcp(INSIDE, OUTSIDE).open();
        long admitted = IntStream.range(0, 120_000).filter(syn -> send(
            PacketBuilder.tcp("10.9.9." + syn % 2, syn / 2, OUTSIDE, 80).flags(SYN)).equals("allow")).count();
        assertThat(admitted).isBetween(55_000L, 65_535L);
        assertThat(old.server(ACK)).isEqualTo("allow");
        now += 121_000_000_000L;
        IntStream.range(0, 200).forEach(host -> tcp("10.8.0." + host, OUTSIDE).open());
    }

    private static String port(int port) {
        return accept("port-" + port, "'tcp': {'destination-port': {'port': " + port + "}}");
    }

    private Deployment deploy(Policy policy, Capabilities capabilities) {
        Deployment deployment = new Deployment(policy, capabilities, Map.of());
        runner = new StageRunner(deployment.stamped(), () -> now);
        return deployment;
    }

    private Tcp tcp(String client, String server) {
        return new Tcp(this::send, client, 4000, server, 80);
    }

    private String send(PacketBuilder packet) {
        return runner.process(packet.build()) ? "allow" : "deny";
    }
}
