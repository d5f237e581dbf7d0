package org.oko.firewall.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.Json;
import org.oko.packet.IpAddress;
import org.oko.plugin.api.BulkStore;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;

/** On a journal without compression, as under the KAR. It refuses any commit that would break the real one. */
class LargePoliciesTest {
    private static final String FIREWALL = "oko-firewall:firewall";
    private static final String HISTORY = "oko-firewall:firewall-history";
    private static final String STORE = "oko-bulk:bulk";
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final TestCluster cluster = new TestCluster(new JournalLimit(false));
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

    private static List<String> addresses(int count, int seed) {
        return new Random(seed).ints(0x0100_0000, 0x7f00_0000).distinct().limit(count)
            .mapToObj(address -> IpAddress.v4(address).toString()).toList();
    }

    private static String set(String name, List<String> addresses) {
        return "{'name':'" + name + "','prefix':['" + String.join("','", addresses) + "']}";
    }

    /** Drops the addresses of its seed, and accepts all others. */
    private static String blocking(String name, int count, int seed, String more) {
        return "{'name':'" + name + "','default-action':'accept','address-set':["
            + set("blocked", addresses(count, seed)) + "," + set("few", addresses(3, 0)) + "],'aces':{'ace':["
            + "{'name':'block','matches':{'source-set':'blocked'},'actions':{'forwarding':'drop'}}]}" + more + "}";
    }

    private JsonNode commit(String policy, String more) {
        return node.rpc("oko-firewall:commit-policy", "{'policy':[" + policy + "]" + more + "}");
    }

    private boolean blocks(String policy, int seed) {
        return node.rpc("oko-firewall:get-verdict", "{'policy':'" + policy + "','protocol':'udp','source':'"
            + addresses(1, seed).getFirst() + "','destination':'192.0.2.1','destination-port':53}")
            .path("verdict").asText().equals("deny");
    }

    private JsonNode revisions(String policy) {
        return node.rpc("oko-firewall:list-revisions", "{'policy':'" + policy + "'}");
    }

    private void collect() {
        cluster.skip(BulkStore.GRACE);
        IntStream.range(0, 6).forEach(round -> node.host.tidyBulk());
    }

    @Test
    void largePoliciesAreCommittedAndRolledBackToAndTheirContentGoesWithThem() {
        JsonNode first = commit(blocking("p", 100_000, 1, ""), "");
        commit(blocking("p", 30_000, 2, ""), "");
        collect();
        assertThat(List.of(blocks("p", 1), blocks("p", 2))).containsExactly(false, true);

        node.rpc("oko-firewall:rollback-policy", "{'policy':'p'}");
        assertThat(List.of(blocks("p", 1), blocks("p", 2))).containsExactly(true, false);
        assertThat(node.rpc("oko-firewall:get-revision-diff", "{'policy':'p','from':1,'to':3}").path("change"))
            .isEmpty();
        JsonNode whole = node.rpc("oko-firewall:get-policy", "{'policy':'p'}").path("policy").path(0);
        assertThat(whole.findValues("prefix").stream().map(JsonNode::size)).containsExactlyInAnyOrder(100_000, 3);
        assertThat(commit(whole.toString(), "").path("fingerprint")).isEqualTo(first.path("fingerprint"));
        assertThat(revisions("p").path("revision")).hasSize(3);

        assertThatThrownBy(() -> cluster.delete(LogicalDatastoreType.CONFIGURATION, STORE))
            .hasMessageContaining("is in use");
        cluster.delete(LogicalDatastoreType.CONFIGURATION, FIREWALL);
        cluster.delete(LogicalDatastoreType.CONFIGURATION, HISTORY);
        collect();
        assertThat(cluster.config(STORE).path("content")).isEmpty();
    }

    @Test
    void onlyWhatIsTooLargeByItselfIsHiddenAndAPlainWriteIntoThatIsRefused() {
        commit(blocking("p", 30_000, 1, ""), "");
        JsonNode shown = cluster.config(FIREWALL).path("policy").path(0);
        assertThat(shown.path("address-set").findValuesAsText("name")).containsExactly("few");
        assertThat(shown.path("in-bulk").findValuesAsText("node")).containsExactly("address-set");

        assertThatThrownBy(() -> cluster.patch(FIREWALL, "{'policy':[{'name':'p','address-set':["
            + set("blocked", List.of("10.0.0.1")) + "]}]}"))
            .hasMessageContainingAll("address-set [blocked] is too large", "commit-policy");
        cluster.patch(FIREWALL, "{'policy':[{'name':'p','description':'patched','address-set':["
            + set("few", List.of("10.0.0.1")) + "]}]}");
        cluster.put(FIREWALL, cluster.config(FIREWALL).toString());
        assertThat(blocks("p", 1)).isTrue();
        await().atMost(PATIENCE).until(() -> revisions("p").path("revision").size() == 2);

        cluster.put(FIREWALL, "{'policy':[" + blocking("p", 10, 2, "") + "]}");
        assertThat(List.of(blocks("p", 1), blocks("p", 2))).containsExactly(false, true);
        collect();
        assertThatThrownBy(() -> cluster.put(FIREWALL, "{'policy':[" + shown + "]}"))
            .hasMessageContaining("not in the bulk store");
    }

    @Test
    void aRefusalChangesNothing() {
        commit(blocking("other", 10, 1, ",'switch':['1']"), "");
        commit(blocking("p", 10, 2, ""), "");
        ObjectNode before = node.host.wholeConfig().read();

        for (int count : new int[] {10, 30_000}) {
            assertThatThrownBy(() -> commit(blocking("p", count, 3, ",'switch':['1']"), ",'confirm-within':1"))
                .hasMessageContaining("both name the switch");
        }
        assertThatThrownBy(() -> cluster.put(FIREWALL, "{'policy':[" + blocking("p", 30_000, 3, "") + "]}"))
            .hasMessageContainingAll("240 KiB", "oko-firewall:commit-policy").hasMessageNotContaining("restart");

        assertThat(node.host.wholeConfig().read()).isEqualTo(before);
        assertThat(cluster.config(STORE).isMissingNode()).isTrue();
    }

    @Test
    void aPolicyThatGrewByPatchesIsRolledBackToWhileARefusedRollbackIsOnlyReported() {
        commit(blocking("stuck", 10, 1, ",'switch':['1']"), "");
        commit(blocking("stuck", 10, 2, ""), ",'confirm-within':3600");
        commit(blocking("rival", 10, 1, ",'switch':['1']"), "");
        commit(blocking("stuck", 10, 2, ""), ",'confirm-within':1");
        commit(blocking("p", 10, 1, ""), "");
        for (int seed = 3; seed < 6; seed++) {
            cluster.patch(FIREWALL, "{'policy':[{'name':'p','address-set':[" + set("blocked", addresses(2_000, seed))
                + "," + set("more" + seed, addresses(6_000, seed)) + "]}]}");
        }
        commit("{'name':'p','default-action':'accept'}", ",'confirm-within':1");

        await().atMost(PATIENCE).until(() -> node.audited.size() == 2);
        assertThat(node.audited).contains("firewall: rolled back the unconfirmed commit of policy p")
            .anyMatch(line -> line.matches("firewall: failed to roll back policy stuck: .*both name the switch.*"));
        assertThat(blocks("p", 5)).isTrue();
        assertThat(revisions("p").has("confirm-by")).isFalse();
        assertThat(revisions("stuck").has("confirm-by")).isTrue();

        await().atMost(PATIENCE).until(() -> node.events.raised().toString().contains("rollback-failed"));
        commit(blocking("rival", 10, 1, ""), "");
        await().atMost(PATIENCE).until(() -> blocks("stuck", 1) && node.events.raised().isEmpty());
    }

    @Test
    void aWholeConfigOfManyPoliciesIsReplacedAtOnceAndEndsUpPlain() {
        String policies = IntStream.range(0, 60).mapToObj(seed -> blocking("p" + seed, seed == 7 ? 30_000 : 600, seed,
            "")).collect(Collectors.joining(","));
        ObjectNode wanted = Json.YANG.read(("{'" + FIREWALL + "':{'policy':[" + policies + "]}}").replace('\'', '"'),
            ObjectNode.class);
        ObjectNode faulty = wanted.deepCopy();
        ((ObjectNode) faulty.findValues("matches").getLast()).put("source-set", "unknown");
        assertThatThrownBy(() -> node.host.wholeConfig().check(faulty)).hasMessageStartingWith(FIREWALL + ": ");
        assertThatThrownBy(() -> node.host.wholeConfig().replace(all -> faulty)).hasMessageContaining("unknown");
        node.host.wholeConfig().check(wanted);
        assertThat(node.host.wholeConfig().read()).isEmpty();

        node.host.wholeConfig().replace(all -> wanted);
        assertThat(cluster.config(FIREWALL).path("policy")).hasSize(60);
        assertThat(cluster.config(FIREWALL).findValues("in-bulk")).hasSize(1);
        await().atMost(PATIENCE).until(() -> cluster.config(HISTORY).path("policy").size() == 60);

        ObjectNode backup = node.host.wholeConfig().read();
        assertThat(backup.findValues("in-bulk")).isEmpty();
        node.host.wholeConfig().replace(ObjectNode::removeAll);
        collect();
        assertThat(cluster.config(STORE).path("content")).isEmpty();
        node.host.wholeConfig().replace(all -> backup);
        collect();
        assertThat(List.of(blocks("p7", 7), blocks("p59", 59), blocks("p59", 7))).containsExactly(true, true, false);
        assertThat(cluster.config(HISTORY).findValues("document")).hasSize(60);
    }
}
