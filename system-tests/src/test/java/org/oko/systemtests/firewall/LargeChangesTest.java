package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.systemtests.Blocklist;
import org.oko.tools.run.Restconf;

/** A second journal entry over 256 KiB can make OpenDaylight's config datastore fail every later write. */
class LargeChangesTest extends FirewallTestBase {
    private static final String PATH = "/rests/data/" + POLICY;

    @Test
    void thePolicyWithTheMostRulesCanBeCommittedAndPutAgainAndAgainAndIsShownWhole() {
        List<SamplePolicy.Entry> entries = new ArrayList<>(SamplePolicy.of(10_000).entries());
        for (int round = 1; round <= 4; round++) {
            Collections.rotate(entries, 1000);
            String body = new SamplePolicy(entries).json("test", "openflow:404");
            if (round % 2 == 0) {
                restconf.rpc("oko-firewall:commit-policy", body);
            } else {
                restconf.put(POLICY, body);
            }
        }
        assertThat(restconf.get(POLICY).findPath("ace")).hasSize(10_000);
        assertThat(rpc("list-revisions", "{'policy':'test'}").findValuesAsText("number"))
            .containsExactlyInAnyOrder("1", "2", "3", "4");
    }

    @Test
    void aPutThatIsTooLargeIsRefusedEachTimeAndTheRouteThatItNamesTakesIt() {
        restconf.put(POLICY, new Blocklist("test", 20_000, 1).json());
        for (int seed = 2; seed <= 3; seed++) {
            Blocklist large = new Blocklist("test", 100_000, seed);
            Restconf.Answer refusal = restconf.send("PUT", PATH, large.json());
            assertThat(refusal.status()).isEqualTo(400);
            assertThat(refusal.body()).contains("oko-firewall:commit-policy").doesNotContain("restart");
            assertThat(large.isInForce(restconf)).isFalse();

            restconf.rpc("oko-firewall:commit-policy", large.json());
            assertThat(large.isInForce(restconf)).isTrue();
        }
        assertThat(rpc("get-policy", "{'policy':'test'}").findPath("prefix")).hasSize(100_000);
        assertThat(restconf.send("PATCH", PATH, new Blocklist("test", 1, 4).json()).body())
            .contains("stands in the bulk store");
        assertThat(remove("/policy=test/address-set=blocked").body()).contains("stands in the bulk store");
        assertThat(remove("/policy=test/description").ok()).isTrue();

        rpc("commit-policy", "{'policy':[{'name':'test','default-action':'accept'}],'confirm-within':1}");
        eventually().until(() -> new Blocklist("test", 100_000, 3).isInForce(restconf));
    }

    private Restconf.Answer remove(String target) {
        return restconf.send(restconf.request("/rests/data/oko-firewall:firewall")
            .header("Content-Type", "application/yang-patch+json").method("PATCH", BodyPublishers.ofString(json(
                "{'ietf-yang-patch:yang-patch':{'patch-id':'p','edit':[{'edit-id':'1','operation':'remove',"
                    + "'target':'%s'}]}}", target))).build());
    }

    @Test
    void aCommitWithEmptyContainersMakesOneRevision() {
        String input = "{'policy':[{'name':'test','link':{},'aces':{'ace':[{'name':'all','matches':{},"
            + "'actions':{'forwarding':'accept'}}]}}]}";
        JsonNode first = rpc("commit-policy", input);
        assertThat(rpc("commit-policy", input)).isEqualTo(first);
    }

    /** Only a busy host makes a real check slow. SlowCheckTest has what this broker then does. */
    @Test
    void restconfCommitsThroughTheBrokerThatWaitsForSlowChecks() {
        assertThat(controller.console("bundle:services -u -p org.opendaylight.netconf.restconf-server-mdsal"))
            .contains("org.oko.restconf-only");
    }
}
