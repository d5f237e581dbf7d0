package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.packet.IpAddress;
import org.oko.tools.run.Restconf;

/** A second journal entry over 256 KiB can make OpenDaylight's config datastore fail every later write. */
class LargeChangesTest extends FirewallTestBase {
    @Test
    void thePolicyWithTheMostRulesCanBeReplacedAgainAndAgain() {
        List<SamplePolicy.Entry> entries = new ArrayList<>(SamplePolicy.of(10_000).entries());
        for (int round = 1; round <= 5; round++) {
            Collections.rotate(entries, 1000);
            restconf.rpc("oko-firewall:commit-policy", new SamplePolicy(entries).json("test", "openflow:404"));
        }
        assertThat(rpc("list-revisions", "{'policy':'test'}").findValuesAsText("number"))
            .containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    }

    @Test
    void aSecondChangeTooLargeForTheJournalIsRefusedAndTheDatastoreGoesOn() {
        assertThat(putAddresses(20_000, 1).ok()).isTrue();
        assertThat(putAddresses(20_000, 2).ok()).isTrue();
        putAddresses(60_000, 3);

        Restconf.Answer second = putAddresses(60_000, 4);

        assertThat(second.status()).isEqualTo(400);
        assertThat(second.body()).contains("KiB compressed", "restart the controller");
        assertThat(putAddresses(10, 5).ok()).isTrue();
        assertThat(restconf.get(POLICY).findPath("prefix")).hasSize(10);
    }

    private Restconf.Answer putAddresses(int count, int seed) {
        String prefixes = new Random(seed).ints().distinct().limit(count)
            .mapToObj(address -> "'" + IpAddress.v4(address) + "/32'").collect(Collectors.joining(","));
        return restconf.send("PUT", "/rests/data/" + POLICY, "{" + policy("openflow:404",
            ",'address-set':[{'name':'blocked','prefix':[" + prefixes + "]}]", allow("tcp", 80)) + "}");
    }
}
