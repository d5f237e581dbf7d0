package org.oko.antiddos.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.host.SetDirectory;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;

class SetsTest {
    private static final String CONFIG = "oko-anti-ddos:anti-ddos";

    private final TestCluster cluster = new TestCluster();
    private TestNode node;
    private SetDirectory sets;

    @BeforeEach
    void start(@TempDir Path folder) {
        cluster.put(CONFIG, "{'method':'matcher','service':[{'name':'web','prefix':['192.0.2.0/24','2001:db8::/48'],"
            + "'allow':['198.51.100.1/31'],'block-set':['bad'],'allow-set':['cdn']}]}");
        node = cluster.node("a", folder);
        sets = node.host.sets();
        node.run(new AntiDdosApp(node.host, AntiDdosAppTest.SIDECAR_DOWN));
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private static PrefixSet set(String... entries) {
        return AddressList.of(List.of(entries));
    }

    private static PrefixSet hosts(int count) {
        return PrefixSet.of(
            IntStream.range(0, count).mapToObj(index -> IpPrefix.host(IpAddress.v4(0x0a000000 + 2 * index))).toList());
    }

    private static boolean reaches(OfflineSwitch device, String source) {
        return device.passes(PacketBuilder.udp(source, 4000, source.contains(":") ? "2001:db8::80" : "192.0.2.80", 53));
    }

    private String state() {
        return cluster.state("oko-anti-ddos:anti-ddos-state").toString();
    }

    private void load(PrefixSet bad) {
        PrefixSet cdn = set("198.51.100.64/26");
        sets.publish(Map.of("bad", new SetDirectory.Present(bad, Optional.of(bad)),
            "cdn", new SetDirectory.Present(cdn, Optional.of(cdn))));
    }

    @Test
    void blockedSourcesAreDroppedUnlessAllowedByMapsAndByRulesAlikeAndNothingIsSentBeforeTheSetsAreLoaded() {
        List<OfflineSwitch> devices =
            List.of(node.switches.attach(1), node.switches.attach(new OfflineSwitch(2, Capabilities.UPSTREAM)));
        await().until(() -> sets.users().keySet().equals(Set.of("bad", "cdn")) && state().contains("openflow:2"));
        assertThat(sets.allowed())
            .contains(new SetDirectory.Allowed(Set.of(IpPrefix.parse("198.51.100.0/31")), Set.of("cdn")));
        assertThat(devices).allMatch(device -> device.accepted.isEmpty());

        load(set("198.51.100.0/24", "2001:db8:bad::/48"));
        for (OfflineSwitch device : devices) {
            await().until(() -> !reaches(device, "198.51.100.7"));
            assertThat(reaches(device, "2001:db8:bad::7")).isFalse();
            assertThat(List.of("198.51.100.1", "198.51.100.65", "198.51.101.0", "2001:db8:bae::"))
                .allMatch(source -> reaches(device, source));
            assertThat(device.passes(PacketBuilder.udp("198.51.100.7", 4000, "192.0.3.80", 53))).isTrue();
        }
        await().until(() -> state().contains("allow: 198.51.100.1/31 has host bits set"));
    }

    @Test
    void aLargeSetTakesNoMoreRulesWithMapsAndIsRefusedByNameWithoutThem() {
        OfflineSwitch ours = node.switches.attach(1);
        OfflineSwitch upstream = node.switches.attach(new OfflineSwitch(2, Capabilities.UPSTREAM));
        load(hosts(2));
        await().until(() -> !reaches(ours, "10.0.0.2") && !reaches(upstream, "10.0.0.2"));
        List<?> rules = ours.accepted.getLast().rules();

        load(hosts(20_000));
        await().until(() -> !reaches(ours, "10.0.100.2"));
        assertThat(ours.accepted.getLast().rules()).isEqualTo(rules);
        await().atMost(1, TimeUnit.MINUTES)
            .until(() -> state().contains("the set 'bad' takes 20000 rules on a switch without prefix maps"));
        assertThat(reaches(upstream, "10.0.0.2")).isFalse();
    }

    @Test
    void aSetThatIsMissingOrThatTheSwitchRefusesHoldsUpNoMitigation() {
        OfflineSwitch device = node.switches.attach(1);
        sets.put("bad", hosts(2));
        await().until(() -> !reaches(device, "10.0.0.2") && state().contains("there is no set 'cdn'"));

        device.refuse(spec -> spec.instances().stream().flatMap(instance -> instance.prefixes().values().stream())
            .anyMatch(table -> table.size() > 10));
        sets.put("bad", hosts(11));
        node.console("ddos:add", "web", "udp");
        await().until(() -> !reaches(device, "203.0.113.1") && state().contains("the switch refuses the set 'bad'"));
        assertThat(device.passes(PacketBuilder.tcp("10.0.0.2", 4000, "192.0.2.80", 80))).isFalse();
    }

    @Test
    void aServiceCannotBlockAndAllowOneSet() {
        assertThatThrownBy(() -> cluster.put(CONFIG,
            "{'service':[{'name':'web','prefix':['192.0.2.0/24'],'block-set':['a'],'allow-set':['a']}]}"))
            .hasMessageContaining("both blocks and allows");
    }
}
