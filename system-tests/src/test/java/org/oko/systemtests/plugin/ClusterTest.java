package org.oko.systemtests.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;
import static org.oko.systemtests.plugin.Operator.json;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.cli.FailedException;
import org.oko.lab.EchoTransfer;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.SynFlood;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.Blocklist;
import org.oko.systemtests.SharedController;
import org.oko.systemtests.dashboard.Browser;
import org.oko.systemtests.dashboard.Outages;
import org.oko.tools.run.Child;
import org.oko.tools.run.Cluster;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.agent.Status;

/** Three real nodes, booted once. The long form kills each node in turn; the short one only the switch's owner. */
class ClusterTest {
    private static final int FIRST_FLOOD_PORT = 8000;
    private static final int TRANSFER_PORT = 5201;
    private static final String THRESHOLD = "'cold-start-threshold':100,'minimum-threshold':100,'quiet-time':3600";

    private Cluster cluster;
    private Lab lab;
    private String switchId;
    private EchoTransfer transfer;
    private final List<SynFlood> floods = new ArrayList<>();

    @Test
    void aLostNodeLosesNothingAndAMinorityChangesNothing() throws IOException {
        SharedController.assumeRoot();
        try (Cluster nodes = Cluster.start("odl-oko-anti-ddos", "odl-oko-firewall", Outages.FEATURE);
                Lab hosts = Lab.create("client", "server", "attacker");
                DatagramChannel syslog = DatagramChannel.open().bind(new InetSocketAddress("127.0.0.1", 0))) {
            cluster = nodes;
            lab = hosts;
            switchId = lab.startSwitch(SwitchKind.JVM, cluster.okoPorts()).id();
            cluster.nodes().getLast().restconf().put("oko-events:events", json("{'oko-events:events':{'sink':[{'name':"
                + "'log','type':'syslog','url':'udp://127.0.0.1:%d'}]}}", syslog.socket().getLocalPort()));
            startFirewallAndTransfer();
            floodUntilMitigated(protectNextPort(cluster.nodes().getFirst()));
            cluster.nodes().forEach(this::assertAnswersForTheSwitch);
            assertThatAUserCountsOnEveryNodeAtOnce();

            List<Controller> victims = new ArrayList<>(cluster.nodes());
            victims.addFirst(victims.remove(victims.indexOf(owner())));
            for (Controller victim : LONG ? victims : victims.subList(0, 1)) {
                Controller survivor = liveNodes().stream().filter(node -> node != victim).findFirst().orElseThrow();
                try (Browser browser = Browser.run("takeover.outage", survivor, Map.of("OKO_SWITCH", switchId))) {
                    browser.step("a node is killed", () -> killAndCarryOn(victim));
                    browser.assertPasses();
                }
                if (LONG) {
                    victim.start();
                    assertAnswersForTheSwitch(victim);
                }
            }
            assertThatEachAttackWasSentOnceAndNoneEnded(syslog);
            assertThatAMinorityChangesNothing();
        }
    }

    private void assertThatAUserCountsOnEveryNodeAtOnce() {
        Restconf first = cluster.nodes().getFirst().restconf();
        String password = first.rpc("oko-users:add-user", json("{'name':'alice','role':'viewer'}")).path("password")
            .asText();
        assertThat(loginsOfAlice(password)).containsOnly(200);
        String token = first.rpc("oko-users:create-token", json("{'name':'alice','id':'vm'}")).path("token").asText();
        assertThat(loginsOfAlice(token)).containsOnly(200);
        cluster.nodes().getLast().restconf().rpc("oko-users:revoke-token", json("{'name':'alice','id':'vm'}"));
        assertThat(loginsOfAlice(token)).containsOnly(401);
    }

    private List<Integer> loginsOfAlice(String secret) {
        return cluster.nodes().stream().map(node -> node.restconf().as("alice", secret).send("GET", "/whoami/", ""))
            .map(Restconf.Answer::status).toList();
    }

    private void assertThatEachAttackWasSentOnceAndNoneEnded(DatagramChannel syslog) throws IOException {
        syslog.configureBlocking(false);
        List<String> heard = new ArrayList<>();
        eventually(() -> {
            for (ByteBuffer line = ByteBuffer.allocate(2048); syslog.receive(line) != null; line.clear()) {
                heard.add(StandardCharsets.UTF_8.decode(line.flip()).toString());
            }
            return heard.toString().contains("raised: SYN flood on port" + (FIRST_FLOOD_PORT + floods.size() - 1));
        });
        assertThat(heard).filteredOn(line -> line.contains(" attack [") || line.contains(" switch-gone ["))
            .hasSameSizeAs(floods).allMatch(line -> line.contains("attack raised"));
    }

    private void startFirewallAndTransfer() throws IOException {
        Restconf restconf = cluster.nodes().getLast().restconf();
        restconf.put("oko-firewall:firewall/policy=stateful",
            Files.readString(Installation.root().resolve("apps/firewall/examples/stateful.json")));
        eventually().until(() ->
            restconf.get("oko-firewall:firewall-state").findValuesAsText("status").contains("enforcing"));
        transfer = new EchoTransfer(lab.host("client"), lab.host("server"), TRANSFER_PORT);
    }

    private void killAndCarryOn(Controller victim) {
        long leaked = arrivedSyns(floods);
        List<SynFlood> oldFloods = List.copyOf(floods);
        Blocklist large = new Blocklist("large", 40_000, floods.size());
        victim.restconf().rpc("oko-firewall:commit-policy", large.json());
        // The last thing that the node does is to accept config, which the next flood depends on.
        int port = protectNextPort(victim);
        victim.close();
        long killedAt = System.nanoTime();

        Controller survivor = liveNodes().getFirst();
        floodUntilMitigated(port);
        System.out.printf("A new flood was mitigated %.1f s after %s was killed%n",
            (System.nanoTime() - killedAt) / 1e9, victim.settings().address());

        eventually().ignoreExceptions().until(() ->
            !survivor.restconf().get("oko-anti-ddos:anti-ddos/service=port" + port).isMissingNode());
        liveNodes().forEach(this::assertAnswersForTheSwitch);
        assertThat(liveNodes()).allMatch(node -> large.isInForce(node.restconf()));
        transfer.awaitProgress();
        assertThat(floods).allMatch(SynFlood::goesOn);
        assertThat(arrivedSyns(oldFloods)).as("SYNs of mitigated floods at the server").isEqualTo(leaked);
    }

    /** Freezing the other nodes cuts one off, while a switch still takes it as master and a new flood begins. */
    private void assertThatAMinorityChangesNothing() throws IOException {
        Controller alone = liveNodes().getLast();
        int port = protectNextPort(alone);
        try (FaultyWire wire = new FaultyWire(alone.okoPort());
                EmbeddedSwitch device = EmbeddedSwitch.builder(5200).controller(wire.address()).start()) {
            eventually().until(() -> List.of("oko-firewall:firewall-state", "oko-anti-ddos:anti-ddos-state").stream()
                .map(state -> alone.restconf().get(state + "/switch=" + device.id()).findPath("status").asText())
                .allMatch(status -> status.equals("enforcing") || status.equals("active")));
            liveNodes().stream().filter(node -> node != alone).forEach(node ->
                Child.check("kill", "-STOP", Long.toString(node.karaf().process().orElseThrow().pid())));
            eventually().ignoreExceptions().until(() ->
                alone.restconf().send("GET", "/metrics/", "").body().contains("oko_cluster_majority 0"));
            List<String> before = contents(device);

            eventually().during(Duration.ofSeconds(4)).until(() -> {
                IntStream.range(0, 200).forEach(source -> device.inject(1, PacketBuilder
                    .tcp("198.51.100." + source, 4000, "10.0.0.2", port).flags(Headers.SYN).window(port).build()));
                return contents(device).equals(before);
            });
            transfer.awaitProgress();
        }
    }

    private static List<String> contents(EmbeddedSwitch device) {
        return Stream.concat(device.status().rules().stream().map(Status.RuleRow::cookie),
            device.status().programs().stream().map(Status.ProgramRow::label)).sorted().toList();
    }

    private int protectNextPort(Controller node) {
        int port = FIRST_FLOOD_PORT + floods.size();
        node.restconf().put("oko-anti-ddos:anti-ddos/service=port" + port,
            json("{'service':[{'name':'port%d','prefix':['10.0.0.2/32'],'port':[%d],%s}]}", port, port, THRESHOLD));
        return port;
    }

    /** Starts a bounded flood with a signature of its own, which goes on, and waits until none of it arrives. */
    private void floodUntilMitigated(int port) {
        floods.add(new SynFlood(lab.host("attacker"), lab.host("server"), port));
        floods.getLast().awaitStopped(() -> mitigatedPackets(port) > 0);
    }

    private long mitigatedPackets(int port) {
        try {
            return liveNodes().getFirst().restconf().rpc("oko-anti-ddos:list-mitigations", "{}").path("mitigation")
                .valueStream().filter(each -> each.path("service").asText().equals("port" + port))
                .mapToLong(each -> each.path("dropped").asLong()).sum();
        } catch (FailedException noLeaderYet) {
            return 0;
        }
    }

    private static long arrivedSyns(List<SynFlood> some) {
        return some.stream().mapToLong(SynFlood::arrived).sum();
    }

    /** Only the owner has the switch's connections, so this needs the other nodes to forward the question. */
    private void assertAnswersForTheSwitch(Controller node) {
        eventually().ignoreExceptions().untilAsserted(() -> assertThat(node.restconf()
            .rpc("oko-firewall:list-connections", json("{'port':%d}", TRANSFER_PORT)).toString())
            .contains(switchId, lab.host("client").ipv4()));
    }

    private Controller owner() {
        String member = new Operator(liveNodes().getFirst().restconf()).awaitStatus(switchId, "ready").path("node")
            .asText();
        return cluster.nodes().get(Integer.parseInt(member.substring("member-".length())) - 1);
    }

    private List<Controller> liveNodes() {
        return cluster.nodes().stream().filter(node -> node.karaf().running()).toList();
    }
}
