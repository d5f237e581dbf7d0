package org.oko.sets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.oko.packet.PrefixSet;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;

class SetsTest extends SetsTestBase {
    @Test
    void aSetIsItsConfigAndItsUploadWithoutWhatItNeverBlocks() {
        cluster.put(CONFIG, "{'set':[{'name':'bad','prefix':['192.0.2.7/24','2001:db8::1-2001:db8::2'],"
            + "'never-block':['192.0.2.129/255.255.255.128','10.0.0.2']},{'name':'other','prefix':['10.0.0.0/8']}]}");
        assertThat(upload("bad", "list", "10.0.0.2\n10.0.1.1/24 ; host bits\n").path("warning").get(0).asText())
            .isEqualTo("list: line 2 has host bits set, and is read as the whole network");
        assertThat(node.host.sets().findToBlock("bad"))
            .contains(set("10.0.1.0/24", "192.0.2.0/25", "2001:db8::1", "2001:db8::2"));
        await().untilAsserted(() -> assertThat(node.console("sets:list")).contains("config, upload",
            "bad: never-block: 192.0.2.129/25 has host bits",
            "bad: prefix: 192.0.2.7/24 has host bits set, and is read as 192.0.2.0/24"));
        await().until(() -> node.metrics().get("oko_set_prefixes{set=bad}") == 4);
        assertThat(node.rpc("oko-sets:search-sets", "{'address':'10.0.1.9'}").findValuesAsText("name"))
            .containsExactly("bad", "other");
        assertThat(node.console("sets:find", "10.0.0.2")).contains("other").doesNotContain("bad");
        assertThat(upload("bad", "remove", "192.0.2.1").path("warning").toString()).contains("still lists");
    }

    @Test
    void aSmallChangeStoresOnlyADifferenceAndReachesEveryNode() {
        TestNode other = node("b");
        upload("bad", "list", hosts(0, 1000));
        String base = cluster.config(CONFIG).findValue("base").asText();
        JsonNode change = node.rpc("oko-sets:upload-set",
            "{'name':'bad','add':'%s','remove':'%s'}".formatted(base64(hosts(1000, 7)), base64(hosts(0, 5))));
        assertThat(List.of("prefixes", "added", "removed")).map(leaf -> change.path(leaf).asInt())
            .containsExactly(1002, 7, 5);
        awaitSet(other, "bad", listed(hosts(5, 1002)));
        upload("bad", "list", hosts(10, 1000));
        assertThat(cluster.config(CONFIG).findValue("base").asText()).isEqualTo(base);
        awaitSet(node("c"), "bad", listed(hosts(10, 1000)));

        upload("bad", "list", hosts(500, 1000));
        assertThat(cluster.config(CONFIG).findValue("difference")).isNull();
        awaitSet(other, "bad", listed(hosts(500, 1000)));
    }

    @Test
    void anySeriesOfChangesGivesWhatAPlainBitSetDoes() {
        Random random = new Random(14);
        BitSet expected = new BitSet();
        expected.set(0, 400);
        upload("bad", "list", hosts(0, 400));
        for (int round = 0; round < 25; round++) {
            int from = random.nextInt(600);
            int count = 1 + random.nextInt(30);
            int leaving = random.nextInt(2) == 0 ? from + count / 2 : random.nextInt(600);
            BitSet before = (BitSet) expected.clone();
            expected.clear(leaving, leaving + count);
            expected.set(from, from + count);
            JsonNode change = node.rpc("oko-sets:upload-set", "{'name':'bad','add':'%s','remove':'%s'}"
                .formatted(base64(hosts(from, count)), base64(hosts(leaving, count))));
            assertThat(change.path("added").asLong())
                .isEqualTo(expected.stream().filter(at -> !before.get(at)).count());
            assertThat(change.path("removed").asLong())
                .isEqualTo(before.stream().filter(at -> !expected.get(at)).count());
        }
        awaitSet(node("b"), "bad",
            listed(String.join("", expected.stream().mapToObj(index -> hosts(index, 1)).toList())));
    }

    @Test
    void aSetThatDidNotChangeStaysTheSameObject() {
        upload("bad", "list", hosts(0, 10));
        PrefixSet before = node.host.sets().find("bad").orElseThrow();
        upload("other", "list", hosts(0, 3));
        assertThat(upload("bad", "list", "# again\n" + hosts(0, 10)).path("added").asInt(-1)).isZero();
        assertThat(node.host.sets().find("bad")).containsSame(before);
    }

    @Test
    void aRefusedChangeNamesItsCauseAndChangesNothing() {
        upload("bad", "list", hosts(0, 3));
        JsonNode stored = cluster.config(CONFIG);
        assertThatThrownBy(() -> upload("bad", "list", "10.0.0.1\n10.0.0.\n")).hasMessageContaining("list: line 2 is");
        assertThatThrownBy(() -> upload("bad", "list", "# nothing\n")).hasMessageContaining("the list is empty");
        assertThatThrownBy(() -> upload("bda", "remove", "10.0.0.0")).hasMessageContaining("there is no set 'bda'");
        assertThatThrownBy(() -> call("upload-set", "bad")).hasMessageContaining("give either");
        assertThatThrownBy(() -> call("refresh-feed", "bad")).hasMessageContaining("has no feed");
        assertThatThrownBy(() -> call("accept-feed", "bad")).hasMessageContaining("no list of the set 'bad' is held");
        assertThatThrownBy(() -> cluster.put(CONFIG, "{'set':[{'name':'bad','prefix':['10.0.0.0/33']}]}"))
            .hasMessageContaining("set 'bad', prefix: '10.0.0.0/33' is not");
        String many = String.join("','", hosts(0, 10_001).lines().toList());
        assertThatThrownBy(() -> cluster.put(CONFIG, "{'set':[{'name':'bad','prefix':['" + many + "']}]}"))
            .hasMessageContaining("upload-set");
        assertThat(cluster.config(CONFIG)).isEqualTo(stored);
    }

    @Test
    void aSetInUseIsNotDeletedByTheRpcAndOutlivesItsConfigWithAnAlarm() {
        upload("bad", "list", hosts(0, 3));
        node.host.sets().use("firewall", Map.of("bad", "policy 'edge'", "typo", "policy 'edge'"));
        assertThatThrownBy(() -> node.console("sets:delete", "bad"))
            .hasMessage("the set 'bad' is used by firewall policy 'edge'");

        cluster.delete(LogicalDatastoreType.CONFIGURATION, CONFIG);
        awaitStatus("bad", "deleted");
        assertThat(node.host.sets().findToBlock("bad")).contains(listed(hosts(0, 3)));
        assertThat(node.host.sets().find("typo")).isEmpty();
        assertThat(node.host.sets().whyMissing("typo")).isEqualTo("there is no set 'typo'");
        await().untilAsserted(() -> assertThat(alarms(node, Alarms.MISSING)).hasSize(2)
            .anyMatch(text -> text.contains("'bad'") && text.contains("deleted while in use"))
            .anyMatch(text -> text.contains("'typo'") && text.contains("policy 'edge'")));

        node.host.sets().use("firewall", Map.of());
        await().until(() -> node.host.sets().find("bad").isEmpty() && alarms(node, Alarms.MISSING).isEmpty());
        upload("bad", "list", hosts(0, 3));
        node.console("sets:delete", "bad");
        assertThat(node.host.sets().find("bad")).isEmpty();
        assertThat(node.audited).containsExactly("deleted set 'bad'");
    }

    @Test
    void theOperatorHearsOfASetInUseThatAPutLeavesEmpty() {
        node.host.sets().use("firewall", Map.of("bad", "policy 'edge'"));
        upload("bad", "list", hosts(0, 3));
        cluster.put(CONFIG, "{'set':[{'name':'bad','description':'without its upload'}]}");
        await().untilAsserted(() -> assertThat(node.events.told).singleElement()
            .matches(event -> event.kind().equals(Alarms.EMPTIED)));
        await().until(() -> row("bad").path("warning").toString().contains("in use, and empty"));
    }

    @Test
    void afterAStartASetIsLoadingAndThenWholeAndNeverAnythingElse() {
        upload("bad", "list", hosts(0, 500));
        TestNode fresh = cluster.node("b", folder.resolve("b"));
        assertThat(fresh.host.sets().isLoading("bad")).isTrue();
        assertThat(fresh.host.sets().find("bad")).isEmpty();
        List<Optional<PrefixSet>> seen = new CopyOnWriteArrayList<>();
        fresh.host.sets().listen(() -> seen.add(fresh.host.sets().find("bad")));
        SetsApp first = new SetsApp(fresh.host);
        await().until(() -> !fresh.host.sets().isLoading("bad"));

        first.deactivate();
        fresh.run(new SetsApp(fresh.host));
        upload("other", "list", hosts(0, 1));
        awaitSet(fresh, "other", listed(hosts(0, 1)));
        assertThat(seen).containsOnly(Optional.of(listed(hosts(0, 500))));
    }
}
