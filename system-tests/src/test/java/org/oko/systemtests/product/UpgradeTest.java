package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.oko.lab.Eventually.eventually;
import static org.oko.systemtests.Form.LONG;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.oko.cli.Cleanup;
import org.oko.lab.EchoTransfer;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.Release;
import org.oko.lab.SynFlood;
import org.oko.systemtests.Policies;
import org.oko.systemtests.SharedController;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Settings;

/**
 * From the first release to this version, under traffic and a flood. One switch is upgraded before the controllers and
 * one after them, so a single run has both orders. The long form does it again with a cluster, node by node.
 */
class UpgradeTest {
    private static final Release OLD = Release.FIRST;
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final int FLOODED_PORT = 80;

    private final List<Controller> nodes = new ArrayList<>();
    private final List<Site> sites = new ArrayList<>();
    private final List<Integer> openPorts = new ArrayList<>(List.of(GuardedTraffic.ECHO_PORT, FLOODED_PORT));

    /** A kernel switch between a client and a server. */
    private final class Site {
        private final Lab lab = Lab.create("client", "server");
        private final Host client = lab.host("client");
        private final Host server = lab.host("server");
        private final String state = lab.folder().resolve("switch").toString();
        private final int datapathId = 7100 + sites.size();
        private final String id = "openflow:" + datapathId;
        private Function<String[], List<String>> version;
        private Child agent;
        private GuardedTraffic traffic;
        private SynFlood flood;
        private long floodBeforeMitigation;

        void run(Function<String[], List<String>> oko) {
            if (agent != null) {
                agent.close();
            }
            var arguments = new ArrayList<>(List.of("switch", "--datapath", "kernel", "--state", state,
                "--dpid", Integer.toString(datapathId), "--interface", client.switchPort(), server.switchPort()));
            nodes.forEach(node -> arguments.addAll(List.of("--controller", lab.relay(node.okoPort()).address())));
            version = oko;
            agent = lab.switchHost().start(oko.apply(arguments.toArray(String[]::new))).awaitOutput("ready", LIMIT);
        }

        void startTraffic() {
            traffic = new GuardedTraffic(client, server);
            flood = new SynFlood(client, server, FLOODED_PORT);
        }

        void awaitMitigation() {
            floodBeforeMitigation = flood.awaitStopped(
                () -> !restconf().rpc("oko-anti-ddos:list-attacks", "{}").findValues("installed").isEmpty());
        }

        void assertUnbroken() {
            traffic.assertUnbroken();
            assertThat(flood.goesOn()).as("the flood goes on").isTrue();
            assertThat(flood.arrived()).as("SYNs of the mitigated flood at the server of " + id)
                .isEqualTo(floodBeforeMitigation);
            assertThat(agent.alive()).as(agent::output).isTrue();
        }

        void close() {
            try (lab) {
                if (agent != null) {
                    agent.close();
                    lab.switchHost().start(version.apply(new String[] {"switch", "--state", state, "--detach"}))
                        .succeed(LIMIT);
                }
            }
        }
    }

    static IntStream sizes() {
        return LONG ? IntStream.of(1, 3) : IntStream.of(1);
    }

    @AfterEach
    void stop() {
        nodes.forEach(Controller::close);
        sites.forEach(Site::close);
    }

    @ParameterizedTest(name = "{0} nodes")
    @MethodSource("sizes")
    void anUpgradeInEitherOrderLeavesNoGapAndLosesNoConnectionAndNoData(int size) throws IOException {
        SharedController.assumeRoot();
        assumeTrue(OLD.inHistory(), "this checkout's history lacks the released commit");
        startOldControllers(size);
        configureAndStartTraffic();
        List<JsonNode> attacks = attackIds();
        eventually(() -> size > 1 || denialsUntil(Instant.now().minusSeconds(1)) > 0);
        Instant early = Instant.now();
        String backup = Folders.temporary("oko-upgrade").resolve("backup.zip").toString();

        sites.getFirst().run(Installation::oko);
        assertThatEverySwitchObeysAndNothingBroke();
        Child.check(OLD.oko("backup", "--state", nodes.getFirst().state().toString(), backup));
        List<JsonNode> config = settledConfig();
        List<JsonNode> revisions = revisions();
        int denials = denialsUntil(early);

        for (Controller node : nodes) {
            Child.check(OLD.oko("down", "--state", node.state().toString()));
            node.start();
            sites.forEach(Site::assertUnbroken);
        }
        assertThat(settledConfig()).isEqualTo(config);
        assertThatEverySwitchObeysAndNothingBroke();
        sites.getLast().run(Installation::oko);
        assertThatEverySwitchObeysAndNothingBroke();
        assertThat(revisions()).containsAll(revisions);
        if (size == 1) {
            // In a cluster, history stays on the node that owned the switch.
            assertHistory(attacks, early, denials);
            Child.start(Installation.oko("restore", "--state", nodes.getFirst().state().toString(), backup))
                .succeed(LIMIT);
            assertThat(settledConfig()).isEqualTo(config);
            assertThat(revisions()).isEqualTo(revisions);
            assertHistory(attacks, early, denials);
            sites.forEach(Site::assertUnbroken);
        }
    }

    private void startOldControllers(int size) throws IOException {
        List<String> addresses =
            IntStream.range(0, size).mapToObj(n -> SharedController.spareAddress(121 + n)).toList();
        List<String> members = size == 1 ? List.of() : addresses;
        var starts = new ArrayList<Child>();
        for (String address : addresses) {
            Path state = Folders.temporary("oko-upgrade");
            if (!nodes.isEmpty()) {
                // The members share their credentials, which the first writes before it starts its processes.
                eventually(() -> nodes.getFirst().karaf().running());
                Child.check("cp", "--archive", nodes.getFirst().secrets().folder().toString(), state.toString());
            }
            nodes.add(Cleanup.atExit(
                new Controller(state, new Settings(address, List.of("odl-oko-all"), members, List.of(), ""))));
            starts.add(Child.start(OLD.oko("up", "--state", state.toString(), "--address", address,
                "--members", String.join(",", members))));
        }
        starts.forEach(start -> start.succeed(LIMIT));
    }

    private void configureAndStartTraffic() {
        restconf().put("oko-dapper:dapper", "{\"oko-dapper:dapper\": {}}");
        while (sites.size() < 2) {
            sites.add(new Site());
            sites.getLast().run(OLD::oko);
        }
        commitPolicy();
        sites.forEach(Site::startTraffic);
        restconf().put("oko-anti-ddos:anti-ddos/service=web", """
            {"service": [{"name": "web", "prefix": ["10.0.0.2/32"], "port": [%d], "cold-start-threshold": 50,
                "minimum-threshold": 50, "quiet-time": 3600}]}""".formatted(FLOODED_PORT));
        sites.forEach(Site::awaitMitigation);
    }

    /** Opens one more port, which shows that the controllers and the switches still work together. */
    private void assertThatEverySwitchObeysAndNothingBroke() {
        int port = 6000 + openPorts.size();
        openPorts.add(port);
        commitPolicy();
        for (Site site : sites) {
            for (String app : List.of("oko-anti-ddos:anti-ddos", "oko-dapper:dapper")) {
                eventually().untilAsserted(() -> assertThat(restconf().get(app + "-state/switch=" + site.id)
                    .findValuesAsText("status")).as(app + " on " + site.id).contains("active"));
            }
            new EchoTransfer(site.client, site.server, port).awaitProgress();
            site.assertUnbroken();
        }
    }

    private void commitPolicy() {
        String policy = Policies.guard("*", openPorts.stream().mapToInt(Integer::intValue).toArray());
        JsonNode fingerprint =
            Policies.commit(restconf(), sites.getFirst().id, policy, "enforcing").path("fingerprint");
        eventually().untilAsserted(() -> {
            JsonNode state = Policies.state(restconf(), sites.getLast().id);
            assertThat(List.of(state.path("status").asText(), state.path("fingerprint").asText())).as(state::toString)
                .containsExactly("enforcing", fingerprint.asText());
        });
    }

    private void assertHistory(List<JsonNode> attacks, Instant time, int denials) {
        eventually().ignoreExceptions().untilAsserted(() -> {
            assertThat(attackIds()).isNotEmpty().containsAll(attacks);
            assertThat(denialsUntil(time)).isPositive().isEqualTo(denials);
        });
    }

    private List<JsonNode> attackIds() {
        return restconf().rpc("oko-anti-ddos:list-attacks", "{}").path("attack").valueStream()
            .map(attack -> attack.required("id")).toList();
    }

    private int denialsUntil(Instant time) {
        return restconf().rpc("oko-firewall:search-denials", "{\"until\": \"" + time + "\"}").path("total").asInt();
    }

    private List<JsonNode> revisions() {
        return restconf().rpc("oko-firewall:list-revisions", "{\"policy\": \"guard\"}").required("revision")
            .valueStream().toList();
    }

    /** What the operator wrote. The apps keep more in the datastore, which goes on changing. */
    private List<JsonNode> settledConfig() {
        JsonNode config = StoredConfig.read(restconf());
        return List.of(config.required("oko-anti-ddos:anti-ddos").required("service"),
            config.required("oko-firewall:firewall"), config.required("oko-dapper:dapper"));
    }

    private Restconf restconf() {
        return nodes.getFirst().restconf();
    }
}
