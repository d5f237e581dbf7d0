package org.oko.firewall.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
        assertThat(node.console("firewall:check", "tcp", "10.0.0.1", "10.0.0.2", "80", "--tcp-flags", "ack"))
            .contains("is rejected by the default action");
        assertThat(node.rpc("oko-firewall:get-preview", "{" + POLICY.replace("ece cwr", "ece").replace("80,", "81,")
            .replace("'rate': 2", "'rate': 3") + "}").path("change")).map(JsonNode::asText).containsExactly(
                "~ aces/ace=web/actions/limit/rate: 2 -> 3",
                "~ aces/ace=web/matches/tcp/flags-clear: \"cwr ece\" -> \"ece\"",
                "- port-set=web/ports: 80", "+ port-set=web/ports: 81");
    }

    @Test
    void anEmptyListOfPortsNeverComesToMeanEveryPort() {
        assertThatThrownBy(() -> node.rpc("oko-firewall:commit-policy", "{" + POLICY.replace("53, 5353", "") + "}"))
            .hasMessageContaining("'ports' is empty");
    }
}
