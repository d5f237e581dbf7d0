package org.oko.firewall.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;

/** The options of rules on their way through the YANG model, the RPCs and the console. */
class RuleOptionsAppTest {
    private static final String POLICY = """
        'policy': [{'name': 'p', 'switch': ['*'], 'default-action': 'reject',
          'tracking': {'pick-up-seconds': 0},
          'port-set': [{'name': 'web', 'ports': [80, '8000-8099']}], 'aces': {'ace': [
            {'name': 'near', 'matches': {'ipv4': {'max-ttl': 3}}, 'actions': {'forwarding': 'drop'}},
            {'name': 'web', 'matches': {'tcp': {'destination-port': {'port-set': 'web'}, 'flags': 'syn',
              'flags-clear': 'ece cwr'}}, 'actions': {'forwarding': 'accept', 'logging': 'log-syslog',
              'limit': {'rate': 2, 'per': 'hour'}, 'limit-per-source': {'connections': 1}}},
            {'name': 'dns', 'matches': {'udp': {'destination-port': {'ports': [53, 5353]}}},
              'actions': {'forwarding': 'accept', 'untracked': true}}]}}]""";

    private final TestCluster cluster = new TestCluster();
    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) {
        node = cluster.node("a", folder);
        node.run(new FirewallApp(node.host));
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private JsonNode verdict(String protocol, int port, String more) {
        return node.rpc("oko-firewall:get-verdict", "{'protocol': '" + protocol + "', 'source': '10.0.0.1', "
            + "'destination': '10.0.0.2', 'destination-port': " + port + more + "}");
    }

    @Test
    void aVerdictHeedsEveryOptionOfAStoredPolicy() {
        node.rpc("oko-firewall:commit-policy", "{" + POLICY + "}");
        assertThat(verdict("tcp", 8042, "").path("explanation").asText()).endsWith("with length 60, TTL 64 and DSCP 0 "
            + "is allowed by rule 'web', up to 2 an hour, up to 1 connection a source.");
        assertThat(verdict("tcp", 80, ", 'ttl': 3").path("rule").asText()).isEqualTo("near");
        assertThat(verdict("tcp", 80, ", 'tcp-flags': 'syn ece'").path("action").asText()).isEqualTo("reject");
        assertThat(verdict("udp", 5353, "").path("class").asText()).isEqualTo("untracked");
        assertThat(node.console("firewall:check", "tcp", "10.0.0.1", "10.0.0.2", "80", "--tcp-flags", "syn cwr"))
            .contains("is rejected by the default action");
        assertThat(node.rpc("oko-firewall:get-preview", "{" + POLICY.replace("ece cwr", "ece").replace("80,", "81,")
            .replace("'rate': 2", "'rate': 3") + "}").path("change")).map(JsonNode::asText).containsExactly(
                "~ aces/ace=web/actions/limit/rate: 2 -> 3",
                "~ aces/ace=web/matches/tcp/flags-clear: \"cwr ece\" -> \"ece\"",
                "- port-set=web/ports: 80", "+ port-set=web/ports: 81");
    }

    @Test
    void connectionsDenialsAndHitsNameTheRuleThatDecided() {
        OfflineSwitch device = node.switches.attach(1);
        node.rpc("oko-firewall:commit-policy", "{" + POLICY + "}");
        awaitEnforcing(1);
        assertThat(device.passes(syn(1))).isTrue();
        assertThat(List.of(device.passes(syn(2)), device.passes(syn(3)), device.passes(syn(4).ttl(2)),
            device.passes(syn(5).flags(Headers.SYN | Headers.ECE)))).containsExactly(true, false, false, false);

        assertThat(node.rpc("oko-firewall:list-connections", "{}").findValuesAsText("rule")).containsOnly("web");
        await().untilAsserted(() -> assertThat(node.rpc("oko-firewall:search-denials", "{}").path("denial"))
            .map(denial -> denial.path("reason").asText() + " " + denial.path("rule").asText())
            .containsExactlyInAnyOrder("rate-limit web", "policy near", "policy (default)"));
        assertThat(node.console("firewall:hits")).containsPattern("\\(default\\)\\W+reject\\W+1")
            .containsPattern("\\(over-limit\\)\\W+drop\\W+1");
    }

    @Test
    void connectionsTravelBetweenTheNodesOfACluster(@TempDir Path folder) {
        TestNode other = cluster.node("b", folder);
        other.run(new FirewallApp(other.host));
        OfflineSwitch active = node.switches.attach(1);
        OfflineSwitch standby = other.switches.attach(2);
        node.rpc("oko-firewall:commit-policy",
            "{" + POLICY.replace("'pick-up-seconds': 0", "'pick-up-seconds': 0, 'share-group': 'pair'") + "}");
        PacketBuilder answer = PacketBuilder.tcp("10.0.0.2", 80, "10.0.0.1", 1).ack(1).window(100);
        awaitEnforcing(2);
        assertThat(active.passes(syn(1))).isTrue();
        assertThat(active.passes(answer.flags(Headers.SYN | Headers.ACK).seq(0))).isTrue();
        answer.flags(Headers.ACK).seq(1);
        assertThat(standby.passes(answer)).isFalse();
        assertThat(active.passes(syn(1).flags(Headers.ACK).seq(1).ack(1))).isTrue();

        await().until(() -> standby.passes(answer));
        await().untilAsserted(() -> assertThat(other.rpc("oko-firewall:list-connections", "{}").path("connection"))
            .map(row -> row.path("switch").asText() + " " + row.path("rule").asText())
            .containsExactly("openflow:2 web"));
        assertThat(node.console("firewall:status")).contains("openflow:2: zone default is shared in pair");
    }

    private void awaitEnforcing(int switches) {
        await().untilAsserted(() -> assertThat(cluster.state("oko-firewall:firewall-state").findValuesAsText("status"))
            .hasSize(switches).containsOnly("enforcing"));
    }

    private static PacketBuilder syn(int port) {
        return PacketBuilder.tcp("10.0.0.1", port, "10.0.0.2", 80).flags(Headers.SYN).seq(0);
    }

    @Test
    void anEmptyListOfPortsNeverComesToMeanEveryPort() {
        assertThatThrownBy(() -> node.rpc("oko-firewall:commit-policy", "{" + POLICY.replace("53, 5353", "") + "}"))
            .hasMessageContaining("'ports' is empty");
    }
}
