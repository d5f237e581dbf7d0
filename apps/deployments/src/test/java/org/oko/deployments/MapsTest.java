package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.plugin.admin.maps.MapText;
import org.oko.plugin.admin.maps.Maps;
import org.oko.plugin.testkit.OfflineSwitch;

class MapsTest extends DeploymentsTestBase {
    private final OfflineSwitch device = node.attach(1);
    private final Maps maps = node.admin.maps();

    @BeforeEach
    void deploy() {
        node.load("count", Fixture.example("count"));
        node.deploy(dropping("d", "count", 53, ""));
    }

    private List<String> entries(String more) {
        return maps.list(map("d", "sources", more)).entries().stream().map(one -> one.key() + " " + one.value())
            .map(text -> text.replaceFirst(" bytes=.*", "")).toList();
    }

    @Test
    void pagesComeFromOneDumpWhateverTheMapDoesMeanwhile() {
        List<String> sources = IntStream.range(0, 250).mapToObj(host -> "10.1.0." + host).toList();
        sources.forEach(source -> device.passes(udp(source, 53)));
        List<String> seen = new ArrayList<>();
        String cursor = null;
        do {
            Maps.Page page = maps.list(map("d", "sources", cursor == null ? "" : "'cursor':'" + cursor + "'"));
            assertThat(page.total()).isEqualTo(250);
            page.entries().forEach(entry -> seen.add(entry.key()));
            device.passes(udp("10.2.0." + seen.size(), 53));
            cursor = page.nextCursor();
        } while (cursor != null);
        assertThat(seen).containsExactlyInAnyOrderElementsOf(sources);
    }

    @Test
    void aCursorThatWasNeverGivenIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> entries("'cursor':'2'")).withMessageContaining("cursor");
        assertThatThrownBy(() -> entries("'cursor':'" + new UUID(0, 0) + ".1'")).hasMessageContaining("expired");
    }

    @Test
    void aBatchWithOneBadEntryWritesNothing() {
        assertThatIllegalArgumentException().isThrownBy(() -> maps.update(map("d", "sources",
            "'entry':[{'key':'10.0.0.1','value':'packets=1'},{'key':'10.0.0.256','value':'packets=1'}]")))
            .withMessageContaining("10.0.0.256");
        assertThat(entries("")).isEmpty();
    }

    @Test
    void aLookupNamesTheKeysThatAreMissing() {
        maps.update(map("d", "sources", "'entry':[{'key':' 2001:DB8:0::1 ','value':'Packets = 4, bytes=5'}]"));
        Maps.Found found = maps.get(map("d", "sources", "'key':['2001:db8::1','10.0.0.9']"));
        assertThat(found.entries()).extracting(MapText.Shown::value).containsExactly("packets=4 bytes=5");
        assertThat(found.missing()).containsExactly("10.0.0.9");
        maps.delete(map("d", "sources", "'key':['2001:db8::1']"));
        assertThat(entries("")).isEmpty();
    }

    @Test
    void rulesShareAnInstanceUnlessTheyNameTheirOwn() {
        node.deploy("{'name':'d','program':'count','instance':[{'name':'zone'}],'rule':["
            + "{'name':'a','match':{'udp-destination-port':1}},{'name':'b','match':{'udp-destination-port':2}},"
            + "{'name':'c','instance':'zone','match':{'udp-destination-port':3}}]}");
        IntStream.of(1, 2, 3).forEach(port -> device.passes(udp("10.0.0.1", port)));
        assertThat(entries("")).containsExactly("10.0.0.1 packets=2");
        assertThat(entries("'instance':'zone'")).containsExactly("10.0.0.1 packets=1");
    }

    @Test
    void anUpgradeCarriesAMapOverUnlessItsFieldsChange() {
        device.passes(udp("10.0.0.1", 53));
        node.load("count", Fixture.example("count").replace("&seen->packets, 1", "&seen->packets, 10"));
        node.deploy(dropping("d", "count", 53, ""));
        device.passes(udp("10.0.0.1", 53));
        assertThat(entries("")).containsExactly("10.0.0.1 packets=11");

        node.load("count", Fixture.example("count").replace("packets", "frames"));
        node.deploy(dropping("d", "count", 53, ""));
        assertThat(entries("")).isEmpty();
    }

    @Test
    void pushesBecomeNotificationsWhileARuleSendsTheMap() {
        node.load("count", Fixture.example("count").replace("OKO_NO_MATCH", "OKO_MATCH"));
        node.deploy("{'name':'d','program':'count','rule':[{'name':'r','action':"
            + "[{'order':0,'send-maps-action':{'map':['sources']}}]}]}");
        await().until(() -> device.subscriberCount() == 1);

        assertThat(device.passes(udp("172.16.0.14", 53))).isTrue();

        assertThat(node.node.notifications()).singleElement().satisfies(push -> {
            assertThat(Stream.of("switch", "deployment", "instance", "map").map(leaf -> push.path(leaf).asText()))
                .containsExactly("openflow:1", "d", "main", "sources");
            assertThat(push.findValuesAsText("key")).containsExactly("172.16.0.14");
        });
        node.app.deployments().remove("d");
        await().until(() -> device.subscriberCount() == 0);
    }
}
