package org.oko.firewall.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.Json;
import org.oko.firewall.core.policy.PolicyDocument;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PrefixSet;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.yang.gen.v1.urn.oko.bulk.rev261225.BulkId;
import org.opendaylight.yang.gen.v1.urn.oko.bulk.rev261225.large.InBulkBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.policy.rev261225.Name;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.policy.rev261225.Policy.Mode;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.FirewallBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.firewall.rev261225.firewall.PolicyBuilder;
import org.opendaylight.yangtools.binding.util.BindingMap;

class FirewallAppTest {
    private static final String STATE = "oko-firewall:firewall-state";
    private static final String FEED = "{'policy':[{'name':'p','switch':['*'],'aces':{'ace':["
        + "{'name':'feed','matches':{'source-shared-set':'bad'},'actions':{'forwarding':'drop'}},{'name':'in',"
        + "'matches':{'ipv4':{'destination-ipv4-network':'10.0.0.2/8'}},'actions':{'forwarding':'accept'}}]}}]}";

    private final TestCluster cluster = new TestCluster();
    private TestNode node;
    private OfflineSwitch device;

    @BeforeEach
    void start(@TempDir Path folder) {
        node = cluster.node("a", folder);
        node.run(new FirewallApp(node.host));
        device = node.switches.attach(1);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private static String policy(int port) {
        return "'policy':[{'name':'p','switch':['*'],'tracking':{'pick-up-seconds':0},'aces':{'ace':[{'name':'web',"
            + "'matches':{'udp':{'destination-port':{'port':" + port + "}}},'actions':{'forwarding':'accept'}},"
            + "{'name':'again','matches':{'udp':{'destination-port':{'port':" + port + "}}},"
            + "'actions':{'forwarding':'drop'}}]}}]";
    }

    private static PacketBuilder udp(int port) {
        return PacketBuilder.udp("10.0.0.1", 4000, "10.0.0.2", port);
    }

    private JsonNode awaitStatus(String status) {
        return await().until(() -> cluster.state(STATE).path("switch").path(0),
            row -> row.path("status").asText().equals(status));
    }

    private JsonNode commit(int port, String more) {
        JsonNode output = node.rpc("oko-firewall:commit-policy", "{" + policy(port) + more + "}");
        await().until(() -> output.get("fingerprint").equals(awaitStatus("enforcing").get("fingerprint")));
        return output;
    }

    @Test
    void aCommittedPolicyIsEnforcedAndEveryQueryAndCommandShowsWhatItDid() {
        assertThat(commit(53, "").findValuesAsText("name")).as("shadowed").containsExactly("again");
        assertThat(device.passes(udp(53))).isTrue();
        assertThat(device.passes(udp(54))).isFalse();

        assertThat(node.console("firewall:connections", "--port", "53")).contains("10.0.0.2", "unreplied", "1 of 1");
        await().untilAsserted(() -> assertThat(node.console("firewall:denials", "--address=10.0.0.0/24"))
            .contains("(default)", "1 of 1"));
        assertThat(node.rpc("oko-firewall:search-denials", "{'port':55}").path("total").asInt(-1)).isZero();
        assertThat(node.console("firewall:hits", "--switch", "1")).contains("web", "accept");
        assertThat(node.console("firewall:check", "udp", "10.0.0.1", "10.0.0.2", "53")).contains("by rule 'web'");
        assertThat(node.console("firewall:check", "icmp", "10.0.0.1", "10.0.0.2", "8")).contains("type 8 is denied");
        await().untilAsserted(() -> assertThat(node.metrics())
            .containsEntry("oko_firewall_denied_packets_total{switch=openflow:1}", 1.0)
            .containsEntry("oko_firewall_connections{switch=openflow:1}", 1.0));
        assertThat(node.console("firewall:status")).contains("enforcing", "is shadowed by [\"web\"]");
        assertThat(node.rpc("oko-firewall:get-preview", "{" + policy(80) + "}").path("total").asInt()).isOne();
        assertThatThrownBy(() -> node.console("firewall:kill")).hasMessageContaining("Say which");
        assertThatThrownBy(() -> node.console("firewall:kill", "--port", "70000")).hasMessageContaining("'port'");
        assertThat(node.console("firewall:kill", "--all")).contains("Killed 1");
        assertThat(node.audited).singleElement().asString().startsWith("firewall: killed 1");
    }

    @Test
    void aRefusedFirstPolicyIsNeverSaidToLeaveRulesInForce() {
        device.refuse(spec -> !spec.isEmpty());
        cluster.put("oko-firewall:firewall", "{" + policy(53) + "}");
        JsonNode failed = awaitStatus("failed");
        assertThat(failed.path("detail").asText()).isEqualTo("out of memory; " + StageReport.Effect.PASSES.sentence());
        assertThat(failed.has("fingerprint")).isFalse();

        device.refuse(spec -> false);
        JsonNode fingerprint = awaitStatus("enforcing").get("fingerprint");
        device.refuse(spec -> true);
        cluster.put("oko-firewall:firewall", "{" + policy(80) + "}");
        assertThat(awaitStatus("failed").path("detail").asText()).endsWith(StageReport.Effect.RULES.sentence());
        assertThat(awaitStatus("failed").get("fingerprint")).isEqualTo(fingerprint);
    }

    @Test
    void revisionsAreListedComparedAndRolledBackToAlsoWhenATrialRunsOut() {
        commit(53, ",'comment':'first'");
        commit(80, "");
        assertThat(node.rpc("oko-firewall:list-revisions", "{'policy':'p'}").findValuesAsText("comment"))
            .containsExactly("first", "");
        assertThat(node.rpc("oko-firewall:get-revision-diff", "{'policy':'p'}").toString()).contains("web");
        assertThat(node.rpc("oko-firewall:rollback-policy", "{'policy':'p'}").path("revision").asInt()).isEqualTo(3);
        node.rpc("oko-firewall:commit-policy", "{" + policy(81) + ",'confirm-within':1}");
        await().untilAsserted(() -> assertThat(node.rpc("oko-firewall:list-revisions", "{'policy':'p'}").toString())
            .contains("Not confirmed: back to revision 3").doesNotContain("confirm-by"));
        await().until(() -> device.passes(udp(53)) && !device.passes(udp(81)));
        assertThatThrownBy(() -> node.rpc("oko-firewall:confirm-policy", "{'policy':'p'}"))
            .hasMessageStartingWith("data-missing: No commit");
    }

    @Test
    void aConfirmationThatNamesItsRevisionDoesNotConfirmALaterOneAndADeletedPolicyStaysListed() {
        commit(53, "");
        commit(80, ",'confirm-within':600");
        commit(81, ",'confirm-within':600");
        await().until(() -> node.rpc("oko-firewall:list-policies", "{}").path("policy").path(0),
            row -> row.path("revision").asInt() == 3 && row.path("fall-back-to").asInt() == 1 && row.has("confirm-by"));
        assertThatThrownBy(() -> node.rpc("oko-firewall:confirm-policy", "{'policy':'p','revision':2}"))
            .hasMessageContaining("Revision 3 of policy 'p' waits");
        node.rpc("oko-firewall:confirm-policy", "{'policy':'p','revision':3}");
        cluster.put("oko-firewall:firewall", "{}");
        await().until(() -> node.rpc("oko-firewall:list-policies", "{}").path("policy").path(0),
            row -> row.path("deleted").asBoolean() && !row.has("confirm-by"));
    }

    /** The config and the revision are from a backup of release 1.0, whose fingerprints hold the defaults. */
    @Test
    void aPolicyOfTheFirstReleaseKeepsItsDocumentAndSoItsFingerprint() {
        cluster.put("oko-firewall:firewall", "{'policy':[{'name':'stateful','switch':['*'],"
            + "'tracking':{'pick-up-seconds':0},'default-action':'drop','aces':{'ace':["
            + "{'name':'tcp','actions':{'forwarding':'accept'},'matches':{'tcp':{}}},"
            + "{'name':'ping','actions':{'forwarding':'accept'},'matches':{'ipv4':{},'icmp':{'type':8}}}]}}]}");
        String released = "{'accept-stale-verdicts':false,'aces':{'ace':["
            + "{'actions':{'forwarding':'accept'},'matches':{'tcp':{}},'name':'tcp'},"
            + "{'actions':{'forwarding':'accept'},'matches':{'icmp':{'type':8},'ipv4':{}},'name':'ping'}]},"
            + "'default-action':'drop','mode':'enforce','name':'stateful','switch':['*'],'tracking':{"
            + "'denials-logged-per-second':100,'extension-headers':'accept','fragments':'accept','loose':false,"
            + "'max-connections':262144,'max-percent-per-address':50,'pick-up-seconds':0}}";
        assertThat(awaitStatus("enforcing").path("fingerprint").asText())
            .isEqualTo(PolicyDocument.parse(released.replace('\'', '"')).policy().fingerprint());
    }

    @Test
    void aNodeOfTheFirstReleaseIsAnsweredAndUnderstood(@TempDir Path folder) {
        commit(53, "");
        device.passes(udp(53));
        TestNode released = cluster.node("b", folder);
        byte[] question = "{\"limit\":\"5\",\"address\":\"10.0.0.2\"}".getBytes(StandardCharsets.UTF_8);
        JsonNode answer = Json.YANG.read(released.askAll("firewall/connections", question).join().answers().getFirst()
            .body(), JsonNode.class);
        assertThat(answer.path("rows").path(0).path("destination-port").asInt()).isEqualTo(53);

        assertThat(node.console("firewall:hits")).contains("No answer from node b");
        released.register("firewall/hits", asked -> CompletableFuture.completedFuture(
            "{\"rows\":[{\"switch\":\"openflow:2\",\"name\":\"old\",\"action\":\"drop\",\"packets\":7,\"bytes\":9}]}"
                .getBytes(StandardCharsets.UTF_8)));
        assertThat(node.rpc("oko-firewall:list-rule-hits", "{}").findValuesAsText("name"))
            .contains("web").endsWith("old");
    }

    @Test
    void aMissingSharedSetChangesNoSwitchAndTheStatusSaysWhy() {
        JsonNode before = commit(53, "").get("fingerprint");
        for (String rpc : List.of("get-preview", "commit-policy")) {
            assertThat(node.rpc("oko-firewall:" + rpc, FEED).path("warning").toString())
                .contains("10.0.0.2/8 has host bits set", "No switch gets the policy yet", "'bad'");
        }
        JsonNode waiting = await().until(() -> awaitStatus("installing"), row -> row.has("detail"));
        assertThat(waiting.path("detail").asText()).contains("'bad'").endsWith(StageReport.Effect.RULES.sentence());

        node.host.sets().loaded();
        assertThat(awaitStatus("failed").path("detail").asText()).contains("there is no set 'bad'");
        assertThat(awaitStatus("failed").get("fingerprint")).isEqualTo(before);
        assertThat(device.passes(udp(54))).isFalse();
        assertThatThrownBy(() -> node.console("firewall:check", "udp", "10.0.0.1", "10.0.0.2", "54"))
            .hasMessageContaining("'bad'");

        node.host.sets().put("bad", PrefixSet.EMPTY);
        assertThat(awaitStatus("enforcing").path("warning").toString()).contains("host bits");
        assertThat(device.passes(udp(54))).isTrue();
    }

    @Test
    void aSharedSetThatChangesCutsWhatItNewlyDeniesAndKeepsTheRest() {
        PacketBuilder other = PacketBuilder.udp("10.0.0.9", 4000, "10.0.0.2", 53);
        node.host.sets().put("bad", PrefixSet.of(List.of(IpPrefix.parse("192.0.2.0/24"))));
        node.rpc("oko-firewall:commit-policy", FEED);
        awaitStatus("enforcing");
        assertThat(List.of(udp(53), udp(53), other)).allMatch(device::passes);

        node.host.sets().put("bad", PrefixSet.of(List.of(IpPrefix.parse("10.0.0.1"), IpPrefix.parse("fd00::/8"))));
        await().until(() -> awaitStatus("enforcing").at("/shared-set/0/prefixes").asInt() == 2);
        assertThat(device.passes(udp(53))).isFalse();
        assertThat(node.rpc("oko-firewall:list-connections", "{}").findValuesAsText("source"))
            .containsExactly("10.0.0.9");
        assertThat(node.console("firewall:check", "udp", "10.0.0.1", "10.0.0.2", "53")).contains("by rule 'feed'");
    }

    @Test
    void badConfigIsRefusedWithItsCause() {
        assertThatThrownBy(() -> cluster.put("oko-firewall:firewall",
            "{'policy':[{'name':'a','switch':['1']},{'name':'b','switch':['openflow:1']}]}"))
            .hasMessageContaining("both name the switch");
    }

    @Test
    void whilePoliciesStandInBulkTheStageFailsClosedAsBeforeOrElseEverywhere() {
        var settling = Optional.of(new FirewallBuilder().setInBulk(BindingMap.of(
            new InBulkBuilder().setContent(new BulkId("bulk:" + "0".repeat(40))).setNode("policy").build())).build());
        FirewallStages source = new FirewallStages();
        assertThat(source.stages(settling).apply(new SwitchId(2)).getFirst().failsClosed()).isTrue();
        source.stages(Optional.of(new FirewallBuilder().setPolicy(BindingMap.of(
            new PolicyBuilder().setName(new Name("one")).setSwitch(Set.of("1")).build())).build()));
        var stages = source.stages(settling);
        assertThat(LongStream.of(1, 2).mapToObj(id -> stages.apply(new SwitchId(id)).getFirst().failsClosed()))
            .containsExactly(true, false);
    }

    @Test
    void theStageFailsClosedJustWhereAnEnforcingPolicyApplies() {
        var stages = new FirewallStages().stages(Optional.of(new FirewallBuilder().setPolicy(BindingMap.of(
            new PolicyBuilder().setName(new Name("all")).setSwitch(Set.of("*")).build(),
            new PolicyBuilder().setName(new Name("trial")).setSwitch(Set.of(" OpenFlow:02", "3", "nonsense"))
                .setMode(Mode.LogOnly).build())).build()));
        assertThat(LongStream.of(1, 2, 3, 20).mapToObj(id -> stages.apply(new SwitchId(id)).getFirst().failsClosed()))
            .containsExactly(true, false, false, true);
        assertThat(new FirewallStages().stages(Optional.empty()).apply(new SwitchId(1)))
            .containsExactly(Stage.FIREWALL.definition());
    }
}
