package org.oko.sets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpPrefix;
import org.oko.plugin.admin.Administration;
import org.oko.plugin.api.AddressSets;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;

class FeedsTest extends SetsTestBase {
    private static final String LEDGER = "oko-sets:sets-ledger";
    private static final String GOOD = hosts(0, 100);

    private final Publisher publisher = new Publisher();

    @AfterEach
    void stopPublisher() {
        publisher.close();
    }

    private void follow(String list, String more) {
        publisher.serve(200, list);
        cluster.put(CONFIG, "{'set':[{'name':'bad','feed':{'url':'%s'}%s}]}"
            .formatted(publisher.url("/hush/list?key=hush"), more));
    }

    private void followGood() {
        follow(GOOD, "");
        awaitStatus("bad", "ready");
    }

    @Test
    void whateverGoesWrongTheLastGoodListStaysAndAnAlarmStandsUntilItIsRight() {
        followGood();
        record Fault(int status, String body, String state, String cause) {
        }

        for (Fault fault : List.of(new Fault(503, "hush", "stale", "status 503"),
                new Fault(200, "<html>hush</html>", "stale", "HTML"),
                new Fault(200, GOOD + "hush\n".repeat(11), "stale", "line 101 and 10 more are not"),
                new Fault(200, GOOD + "0.0.0.0/0\n", "stale", "every IPv4"),
                new Fault(200, "0.0.0.0-255.255.255.255\n", "stale", "every IPv4"),
                new Fault(200, GOOD + "0.0.0.0/1\n128.0.0.0/1\n", "stale", "every IPv4"),
                new Fault(200, GOOD + "::/1\n8000::/1\n", "stale", "every IPv6"),
                new Fault(200, "", "held", "the list is empty"),
                new Fault(200, hosts(0, 49), "held", "shrank from 100 to 49"),
                new Fault(200, hosts(0, 301), "held", "grew from 100 to 301"),
                new Fault(200, GOOD + "11.0.0.0/8\n", "held", "IPv4 addresses that the list covers grew"),
                new Fault(200, "1.0.0.0-255.255.255.255\n", "held", "half of all IPv4"))) {
            publisher.serve(fault.status, fault.body);
            assertThatThrownBy(() -> call("refresh-feed", "bad")).hasMessageContaining(fault.cause);
            awaitStatus("bad", fault.state);
            assertThat(alarms(node, Alarms.FAILING)).singleElement().asString().contains(fault.cause)
                .doesNotContain("hush");
            assertThat(row("bad").toString()).doesNotContain("hush");
            assertThat(node.host.sets().find("bad")).contains(listed(GOOD));

            publisher.serve(200, GOOD);
            call("refresh-feed", "bad");
            awaitStatus("bad", "ready");
            assertThat(alarms(node, Alarms.FAILING)).isEmpty();
        }
    }

    @Test
    void changesWithinTheBoundsAreTakenAndAStrayLineIsAWarning() {
        followGood();
        publisher.serve(200, hosts(0, 50));
        assertThat(node.console("sets:refresh", "bad")).contains("50 prefixes, 0 added and 50 removed");
        publisher.serve(200, hosts(0, 150) + "oops\n");
        assertThat(node.console("sets:refresh", "bad")).contains("100 added", "warning: line 151 was left out");
        assertThat(node.host.sets().find("bad")).contains(listed(hosts(0, 150)));
    }

    @Test
    void acceptingOnAnyNodePutsInForceTheVeryListThatWasHeld() {
        followGood();
        TestNode other = node("b");
        publisher.serve(200, hosts(0, 10));
        assertThatThrownBy(() -> other.console("sets:refresh", "bad")).hasMessageContaining("accept-feed");
        publisher.serve(200, hosts(500, 1));
        assertThat(other.console("sets:accept", "bad")).contains("10 prefixes, 0 added and 90 removed");
        awaitSet(node, "bad", listed(hosts(0, 10)));
        awaitStatus("bad", "ready");
        await().until(() -> alarms(node, Alarms.FAILING).isEmpty());
    }

    @Test
    void onlyTheLeaderFetchesAndTheNextOneHasTheLastGoodListThoughThePublisherIsDown() {
        TestNode next = node("b");
        followGood();
        awaitSet(next, "bad", listed(GOOD));
        assertThat(publisher.asked).containsExactly("/hush/list?key=hush");

        publisher.serve(500, "");
        node.vanish();
        await().until(() -> alarms(next, Alarms.FAILING).size() == 1);
        assertThat(next.host.sets().find("bad")).contains(listed(GOOD));
        awaitSet(node("c"), "bad", listed(GOOD));
    }

    @Test
    void aFeedThatHasGivenNothingYetIsMissingAndNotEmptyAndItsRowGoesWithIt() {
        follow("# nothing today\n", ",'prefix':['192.0.2.1']");
        await().until(() -> row("bad").path("last-error").asText().contains("empty"));
        assertThat(node.host.sets().find("bad")).isEmpty();
        assertThat(node.host.sets().isLoading("bad")).isFalse();
        assertThat(node.host.sets().whyMissing("bad")).contains("its feed has given no list yet");

        call("accept-feed", "bad");
        assertThat(call("refresh-feed", "bad").path("prefixes").asInt(-1)).isZero();
        assertThat(node.host.sets().find("bad")).contains(set("192.0.2.1"));
        cluster.delete(LogicalDatastoreType.CONFIGURATION, CONFIG);
        await().until(() -> !cluster.config(LEDGER).has("feed"));
    }

    @Test
    void aFeedBlocksNothingThatIsAllowedAndIsWholeForThoseWhoLetItThrough() {
        AddressSets sets = node.host.sets();
        node.run(new Administration(node.host));
        AddressSets.Allowance allowance = sets.allowance("anti-ddos");
        follow("192.0.2.0/24\n", ",'never-block':['192.0.2.0/26']},{'name':'cdn','prefix':['192.0.2.64/27']");
        awaitSet(node, "bad", set("192.0.2.64-192.0.2.255"));
        assertThat(sets.isLoading("bad")).isTrue();
        assertThat(sets.findToBlock("bad")).isEmpty();

        allowance.set(List.of(IpPrefix.parse("192.0.2.96/27")), List.of("cdn"));
        node.rpc("oko:exempt-address", "{'prefix':'192.0.2.128/26','reason':'partner'}");
        await().until(() -> sets.findToBlock("bad"), Optional.of(set("192.0.2.192/26"))::equals);
        assertThat(sets.find("bad")).contains(set("192.0.2.64-192.0.2.255"));
        assertThat(sets.findToBlock("cdn")).contains(set("192.0.2.64/27"));
        assertThat(node.rpc("oko-sets:search-sets", "{'address':'192.0.2.65'}").findValuesAsText("allowed"))
            .containsExactly("true", "false");
    }

    @Test
    void aFileIsReadAgainWhenItsTimeHasCome() throws IOException {
        Path file = Files.createDirectories(folder.resolve("a/oko-feeds")).resolve("list.csv");
        Files.writeString(file, "192.0.2.1,192.0.2.9\n");
        cluster.put(CONFIG, "{'set':[{'name':'bad','feed':{'file':'list.csv','refresh':1,'column':2}}]}");
        awaitSet(node, "bad", set("192.0.2.9"));
        Files.writeString(file, "192.0.2.1,192.0.2.11\n");
        awaitSet(node, "bad", set("192.0.2.11"));
    }

    @Test
    void aFeedThatCannotWorkIsRefusedWithoutQuotingItsUrl() {
        Map.of("'url':'file:///hush'", "must be http", "'url':'http://127.0.0.1/a hush'", "malformed at character 19",
            "'file':'a/../../b'", "within the feed folder", "'file':'/b'", "within the feed folder",
            "'refresh':5", "either a 'url' or a 'file'", "'file':'b','last-column':2", "needs a different 'column'")
            .forEach((feed, cause) ->
                assertThatThrownBy(() -> cluster.put(CONFIG, "{'set':[{'name':'bad','feed':{" + feed + "}}]}"))
                    .hasMessageContaining(cause).hasMessageNotContaining("hush"));
    }
}
