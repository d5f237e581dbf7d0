package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.host.SetDirectory;
import org.oko.plugin.testkit.OfflineSwitch;

class SetsTest extends DeploymentsTestBase {
    private static final String LISTED = """
        #include "oko.h"
        OKO_PREFIX_MAP(listed, OKO_MAX_PREFIXES);
        OKO_HASH(other, u32, u32, 1);
        u64 entry(void *frame, u64 length)
        {
            struct oko_packet packet;
            if (!oko_parse(&packet, frame, length)) {
                return 0;
            }
            oko_ip source = packet.source;
            u32 key = 0;
            return oko_prefix_value(listed, &source) && !oko_lookup(other, &key);
        }
        """;

    private final SetDirectory sets = node.node.host.sets();

    private static PrefixSet set(String... entries) {
        return AddressList.of(List.of(entries));
    }

    private static String bySets(String leaves) {
        return "{'name':'d','program':'p','rule':[{'name':'r','unfiltered':true," + leaves + "," + DROP + "}]}";
    }

    private String state() {
        return node.cluster.state("oko:state").toString();
    }

    @Test
    void mapsAndRulesDropExactlyThePacketsBetweenTwoSets() {
        Random random = new Random(14);
        List<PrefixSet> both = IntStream.range(0, 2).mapToObj(side -> PrefixSet.of(IntStream.range(0, 12).mapToObj(
            any -> new IpPrefix(IpAddress.v4(0x0a000000 + random.nextInt(256)), 27 + random.nextInt(6))).toList())
            .union(set("2001:db8:" + side + "::/48"))).toList();
        sets.put("from", both.getFirst());
        sets.put("to", both.getLast());
        List<OfflineSwitch> devices = List.of(node.attach(1), node.attach(2, Capabilities.UPSTREAM));
        node.load("p", MATCH_ALL);
        assertThat(node.deploy(bySets("'source-set':'from','destination-set':'to','match':{'udp-destination-port':53}"))
            .outcome()).isEqualTo("active");
        for (OfflineSwitch device : devices) {
            int dropped = 0;
            for (int round = 0; round < 500; round++) {
                IpAddress source = IpAddress.v4(0x0a000000 + random.nextInt(256));
                IpAddress destination = IpAddress.v4(0x0a000000 + random.nextInt(256));
                boolean drop = both.getFirst().contains(source) && both.getLast().contains(destination);
                assertThat(device.passes(PacketBuilder.udp("" + source, 1, "" + destination, 53))).isEqualTo(!drop);
                dropped += drop ? 1 : 0;
            }
            assertThat(dropped).isPositive();
            assertThat(device.passes(PacketBuilder.udp("2001:db8::1", 1, "2001:db8:1::1", 53))).isFalse();
            assertThat(device.passes(PacketBuilder.udp("2001:db8::1", 1, "2001:db8:1::1", 54))).isTrue();
            assertThat(device.passes(PacketBuilder.udp("2001:db8:1::1", 1, "2001:db8::1", 53))).isTrue();
        }
        assertThat(sets.users()).containsEntry("from", List.of("deployment 'd'"));
    }

    @Test
    void aHeaderThatCannotBeParsedToItsEndOrAMappedAddressDoesNotFoolASet() {
        sets.put("bad", set("10.0.0.1", "2001:db8::1"));
        OfflineSwitch device = node.attach(1);
        node.load("p", MATCH_ALL);
        node.deploy(bySets("'source-set':'bad'"));
        assertThat(device.passes(udp("10.0.0.1", 53).vlan(7))).isFalse();

        byte[] frame = PacketBuilder.udp("2001:db8::1", 1, "2001:db8::2", 53).build();
        frame[14 + 6] = 60;
        frame[14 + 41] = 100;
        assertThat(device.passes(frame)).isFalse();
        System.arraycopy(IpAddress.parse("10.0.0.1").mappedBytes(), 0, frame, 14 + 8, 16);
        assertThat(device.passes(frame)).isTrue();
    }

    @Test
    void aProgramsPrefixMapFollowsItsSetAndAFeedLacksWhatIsAllowedUnlessItIsAnAllowList() {
        sets.publish(Map.of("bad", new SetDirectory.Present(set("10.0.1.0/24"), Optional.of(set("10.0.1.0/25")))));
        OfflineSwitch device = node.attach(1);
        node.load("p", LISTED);
        String instance = "'instance':[{'name':'main','map':[{'name':'%s','set':'bad'%s}]}]";
        node.deploy(dropping("d", "p", 53, instance.formatted("listed", "")));
        node.deploy(dropping("e", "p", 54, instance.formatted("listed", ",'allow-list':true")));
        assertThat(device.passes(udp("10.0.1.1", 53))).isFalse();
        assertThat(device.passes(udp("10.0.1.200", 53))).isTrue();
        assertThat(device.passes(udp("10.0.1.200", 54))).isFalse();

        sets.put("bad", set("10.0.2.0/24"));
        await().until(() -> device.passes(udp("10.0.1.1", 53)) && !device.passes(udp("10.0.2.1", 53)));
        assertThatThrownBy(() -> node.deploy(dropping("d", "p", 53, instance.formatted("other", ""))))
            .hasMessageContaining("map 'other' is no prefix map");
    }

    @Test
    void aSetThatIsUndefinedFailsItsDeploymentAndOneThatOutgrowsASwitchKeepsItsLastContents() {
        sets.loaded();
        OfflineSwitch device = node.attach(1, Capabilities.UPSTREAM);
        node.load("p", MATCH_ALL);
        assertThat(node.deploy(bySets("'source-set':'bad'")).switches().getFirst().reason())
            .isEqualTo("rule 'r': there is no set 'bad'");
        sets.put("bad", set("10.0.0.1"));
        await().until(() -> !device.passes(udp("10.0.0.1", 53)));

        sets.put("bad", PrefixSet.of(IntStream.range(0, 10_001)
            .mapToObj(index -> IpPrefix.host(IpAddress.v4(0x0b000000 + 2 * index))).toList()));
        await().until(() -> state().contains("the set 'bad' takes 10001 rules"));
        assertThat(device.passes(udp("10.0.0.1", 53))).isFalse();
    }

    @Test
    void theConsoleNamesSetsAndHostBitsAreWarnedOfAndARuleWithAProgramTakesNoSet() {
        sets.put("bad", set("10.0.0.1"));
        OfflineSwitch device = node.attach(1);
        node.load("p", MATCH_NONE);
        assertThat(node.node.console("oko:deploy", "--match", "source-set=bad", "--match",
            "ipv4-destination=10.0.0.9/24", "--action", "drop", "d", "p"))
            .contains("warning: rule 'main', ipv4-destination: 10.0.0.9/24 has host bits set");
        assertThat(device.passes(udp("10.0.0.1", 53))).isFalse();
        await().until(() -> state().contains("is read as 10.0.0.0/24"));
        assertThatThrownBy(() -> node.deploy(bySets("'source-set':'bad'").replace("true", "false")))
            .hasMessageContaining("must be 'unfiltered'");
    }
}
