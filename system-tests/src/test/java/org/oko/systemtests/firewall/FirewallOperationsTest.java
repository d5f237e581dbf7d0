package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.SYN;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Stage;
import org.oko.systemtests.DocRunner;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.datapath.WallClock;

/** What an operator does over RESTCONF and in the console. */
class FirewallOperationsTest extends FirewallTestBase {
    private static final AtomicLong DATAPATHS = new AtomicLong(600_000);
    private static final String CLIENT = "198.51.100.7";
    private static final String SERVER = "192.0.2.80";
    private static final String WEB = allow("tcp", 80);
    private static final String SSH = allow("tcp", 22);

    private final AtomicLong ahead = new AtomicLong();
    private final EmbeddedSwitch device = EmbeddedSwitch.builder(DATAPATHS.incrementAndGet())
        .clock(() -> WallClock.SYSTEM.getAsLong() + ahead.get()).controller(controller.okoPort()).start();
    private final String id = device.id();

    @AfterEach
    void stopSwitch() {
        device.close();
    }

    @Test
    void connectionsAreListedPreviewedCutAndKilled() {
        enforce(id, WEB, SSH);
        assertThat(List.of(opens(4000, 80), opens(4001, 80), opens(4002, 22))).containsOnly(true);
        JsonNode ssh = rpc("list-connections", "{'address':'198.51.100.0/24','port':22}");
        assertThat(ssh.path("total").asInt()).isEqualTo(1);
        assertThat(ssh.at("/connection/0").toString()).contains("\"source\":\"" + CLIENT, "\"source-port\":4002",
            "\"state\":\"established\"", "\"rule\":\"tcp-22\"", "\"reply-packets\":\"1\"");
        assertThat(rpc("list-connections", "{'switch':'%s','offset':2,'limit':2}", id).path("connection")).hasSize(1);
        eventually(() -> state(id).path("connections").asInt() == 3);

        JsonNode preview = rpc("get-preview", "{%s}", policy(id, "", WEB));
        assertThat(preview.findValuesAsText("destination-port")).containsExactly("22");
        assertThat(preview.path("change").toString()).contains("- aces/ace", "tcp-22");
        assertThat(answers(4002, 22)).isTrue();
        enforce(id, WEB);
        assertThat(List.of(answers(4002, 22), answers(4000, 80))).containsExactly(false, true);
        assertThat(rpc("list-connections", "{}").path("total").asInt()).isEqualTo(2);

        assertThat(rpc("kill-connections", "{'port':4000}").path("killed").asInt()).isEqualTo(1);
        assertThat(List.of(answers(4000, 80), answers(4001, 80))).containsExactly(false, true);
        assertThat(controller.console("firewall:status\nfirewall:connections\nfirewall:kill --port 4001"))
            .contains("enforcing", SERVER, "1 of 1", "Killed 1");
        assertThat(answers(4001, 80)).isFalse();
    }

    @Test
    void denialsAreCountedByRuleLoggedAndExplained() {
        Instant start = Instant.now().minusMillis(1);
        String blocked = "{'name':'blocked','matches':{'ipv4':{'source-ipv4-network':'" + CLIENT + "/32'},'tcp':{}},"
            + "'actions':{'forwarding':'drop'}}";
        JsonNode committed = commit(id, "{" + policy(id, ",'mode':'log-only'", WEB, blocked,
            blocked.replace("'blocked'", "'again'")) + "}", "log-only");
        assertThat(committed.path("shadowed-rule").toString()).contains("\"name\":\"again\"", "[\"blocked\"]");
        assertThat(device.forwards(1, segment(4000, 22, SYN).build())).isTrue();
        eventually(() -> denials(start).size() == 1);
        enforce(id, WEB, blocked);
        assertThat(device.forwards(1, segment(4001, 22, SYN).build())).isFalse();
        assertThat(opens(4002, 80)).isTrue();

        eventually(() -> denials(start).size() == 2 && state(id).path("denied").asInt() == 2);
        assertThat(denials(start).findValuesAsText("enforced")).containsExactly("true", "false");
        assertThat(denials(start).findValuesAsText("rule")).containsOnly("blocked");
        assertThat(denials(Instant.now().plusSeconds(5))).isEmpty();
        assertThat(rpc("list-rule-hits", "{'switch':'%s'}", id).findValuesAsText("packets").subList(0, 3))
            .as("tcp-80, blocked and the default").containsExactly("2", "1", "0");
        assertThat(rpc("get-verdict", "{'protocol':'tcp','source':'%s','source-port':80,'destination':'%s',"
            + "'destination-port':4000}", SERVER, CLIENT).toString()).contains("\"deny\"", "(default)", "reply-only");
        assertThat(controller.console("firewall:hits\nfirewall:denials --switch " + id + "\nfirewall:check tcp "
            + CLIENT + " " + SERVER + " 22")).contains("(established)", "4001", "is denied by rule 'blocked'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bypass", "exemption", "local bypass"})
    void connectionsThatMovedOrOpenedWhilePacketsSkippedTheFirewallGoOn(String how) {
        commit(id, "{" + policy(id, "", WEB).replace("\"pick-up-seconds\":0", "\"pick-up-seconds\":300") + "}",
            "enforcing");
        BiPredicate<Integer, Integer> passesAt = (port, position) ->
            device.forwards(1, segment(port, 80, ACK).seq(position).ack(position).build())
                && device.forwards(2, PacketBuilder.tcp(SERVER, 80, CLIENT, port).seq(position).ack(position).build());
        assertThat(List.of(opens(4000, 80), opens(4001, 80), opens(4002, 80))).containsOnly(true);
        assertThat(device.forwards(1, segment(4003, 80, SYN).build())).isTrue();
        ahead.addAndGet(Duration.ofSeconds(100).toNanos());
        try {
            skip(how, true);
            eventually(() -> opens(5000, 22)
                && (how.equals("exemption") || state(id).path("status").asText().equals("bypassed")));
            skip(how, false);
            eventually(() -> !opens(5000, 22));
        } finally {
            restconf.delete("oko:config");
        }
        assertThat(passesAt.test(4003, 1_000_000)).as("opening when it began").isTrue();
        ahead.addAndGet(Duration.ofSeconds(250).toNanos());
        assertThat(passesAt.test(4004, 1_000_000)).as("opened meanwhile").isTrue();
        ahead.addAndGet(Duration.ofHours(1).toNanos());
        assertThat(passesAt.test(4005, 1_000_000)).as("pick-up ends by itself").isFalse();
        assertThat(List.of(passesAt.test(4000, 1_000_000), passesAt.test(4000, 2_000_000))).containsOnly(true);
        assertThat(device.forwards(2, PacketBuilder.tcp(SERVER, 80, CLIENT, 4001).seq(1_000_000).ack(1).build()))
            .as("the server speaks first").isTrue();
        assertThat(List.of(passesAt.test(4002, 1), passesAt.test(4002, 1_000_000)))
            .as("one that had not moved keeps its window").containsExactly(true, false);
    }

    private void skip(String how, boolean on) {
        switch (how) {
            case "bypass" -> restconf.rpc("oko:bypass-stage",
                json("{'stage':'firewall','reason':'test','lift':%s}", !on));
            case "exemption" -> restconf.rpc("oko:exempt-address",
                json("{'prefix':'%s','reason':'test','lift':%s}", CLIENT, !on));
            default -> {
                if (on) {
                    device.agent().bypass(Stage.FIREWALL, 0);
                } else {
                    device.agent().resume(Stage.FIREWALL);
                }
            }
        }
    }

    @Test
    void anUnconfirmedCommitRollsBackAndAConfirmedOneStays() {
        restconf.put(POLICY, "{" + policy(id, "", WEB, SSH) + "}");
        eventually(() -> state(id).path("status").asText().equals("enforcing"));
        String first = state(id).path("fingerprint").asText();
        assertThat(rpc("commit-policy", "{%s,'confirm-within':1}", policy(id, "", WEB)).path("revision").asInt())
            .isEqualTo(2);
        eventually(() -> revisions().size() == 3);
        assertThat(revisions().get(2).path("comment").asText()).isEqualTo("Not confirmed: back to revision 1");
        assertThat(call("confirm-policy", "{'policy':'test'}").status()).isEqualTo(409);

        commit(id, json("{%s,'confirm-within':600,'comment':'web only'}", policy(id, "", WEB)), "enforcing");
        assertThat(rpc("list-revisions", "{'policy':'test'}").has("confirm-by")).isTrue();
        rpc("confirm-policy", "{'policy':'test'}");
        assertThat(rpc("list-revisions", "{'policy':'test'}").has("confirm-by")).isFalse();
        assertThat(rpc("get-revision-diff", "{'policy':'test'}").path("change")).singleElement().asString()
            .contains("- aces/ace", "tcp-22");
        assertThat(opens(4000, 22)).isFalse();

        assertThat(rpc("rollback-policy", "{'policy':'test'}").path("revision").asInt()).isEqualTo(5);
        eventually(() -> state(id).path("fingerprint").asText().equals(first));
        assertThat(opens(4001, 22)).isTrue();
        restconf.delete(POLICY);
        eventually(() -> state(id).isMissingNode() && opens(4002, 23));
    }

    @Test
    void aReconnectKeepsConnectionsAndRulesAndAFullTableRaisesAnAlarm() {
        for (String aces : List.of(WEB, allow("tcp", 443) + "," + WEB)) {
            commit(id, "{" + policy(id, "", aces).replace("\"pick-up", "\"max-connections\":16,\"pick-up") + "}",
                "enforcing");
        }
        assertThat(opens(4000, 443)).isTrue();
        device.disconnect();
        eventually(() -> {
            assertThat(List.of(answers(4000, 443), opens(4001, 22))).containsExactly(true, false);
            IntStream.range(0, 40).forEach(host -> device.inject(1,
                PacketBuilder.tcp("10.1.0." + host, 5000, "10.2.0." + host, 80).flags(SYN).build()));
            return state(id).path("alarm").toString().contains("table-full");
        });
        assertThat(rpc("list-rule-hits", "{}").at("/rule/0/packets").asInt()).as("not sent again").isEqualTo(2);
        assertThat(restconf.send("GET", "/metrics/", "").body())
            .containsPattern("oko_firewall_alarm\\{switch=\"" + id + "\",type=\"table-full\"} 1");
    }

    @Test
    void badInputIsRefusedWithItsCauseAndChangesNothing() {
        enforce(id, WEB);
        JsonNode before = restconf.get("oko-firewall:firewall");
        String noSet = "{'name':'x','matches':{'source-set':'nobody'},'actions':{'forwarding':'drop'}}";
        assertRefused(restconf.send("PUT", "/rests/data/" + POLICY, "{" + policy(id, "", noSet) + "}"), "'nobody'");
        assertRefused(call("commit-policy", "{" + policy(id, "", WEB).replace("test", "rival") + "}"), "both name");
        assertRefused(call("commit-policy", "{}"), "'policy' is required");
        assertRefused(call("kill-connections", "{}"), "set 'all'");
        assertRefused(call("list-connections", "{'address':'192.0.2'}"), "192.0.2");
        assertRefused(call("list-connections", "{'switch':'openflow:599999'}"), "openflow:599999");
        assertRefused(call("rollback-policy", "{'policy':'test','revision':9}"), "no revision 9");
        assertRefused(call("get-verdict", "{'protocol':'tcp','source':'::1','destination':'10.0.0.1'}"), "versions");
        assertThat(restconf.get("oko-firewall:firewall")).isEqualTo(before);
    }

    @Test
    void theManualsExamplesWork() throws IOException {
        DocRunner.run(controller, "docs/firewall.md");
    }

    private static void assertRefused(Restconf.Answer answer, String cause) {
        assertThat(answer.status()).as(answer.body()).isBetween(400, 409);
        assertThat(answer.json().findValue("error-message").asText()).contains(cause);
    }

    private Restconf.Answer call(String name, String input) {
        return restconf.tryRpc("oko-firewall:" + name, json(input));
    }

    private JsonNode revisions() {
        return rpc("list-revisions", "{'policy':'test'}").path("revision");
    }

    private JsonNode denials(Instant since) {
        return rpc("search-denials", "{'switch':'%s','address':'%s','since':'%s'}", id, CLIENT, since).path("denial");
    }

    private static PacketBuilder segment(int clientPort, int port, int flags) {
        return PacketBuilder.tcp(CLIENT, clientPort, SERVER, port).flags(flags).seq(flags == SYN ? 0 : 1);
    }

    private boolean opens(int clientPort, int port) {
        return device.forwards(1, segment(clientPort, port, SYN).build())
            && device.forwards(2,
                PacketBuilder.tcp(SERVER, port, CLIENT, clientPort).flags(SYN | ACK).seq(0).ack(1).build())
            && device.forwards(1, segment(clientPort, port, ACK).ack(1).build());
    }

    private boolean answers(int clientPort, int port) {
        return device.forwards(2, PacketBuilder.tcp(SERVER, port, CLIENT, clientPort).seq(1).ack(1).build());
    }
}
