package org.oko.dapper.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.dapper.core.offline.Upload;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.yangtools.concepts.Registration;

class DapperAppTest {
    private static final String CONFIG = "oko-dapper:dapper";
    private static final String STATE = "oko-dapper:dapper-state";

    private final TestCluster cluster = new TestCluster();
    private Path folder;
    private TestNode node;

    @BeforeEach
    void start(@TempDir Path temporary) {
        folder = temporary;
        node = node("a");
        cluster.put(CONFIG, "{'interval-ms':100,'full-tracking-after-bytes':0}");
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private TestNode node(String name) {
        TestNode started = cluster.node(name, folder.resolve(name));
        started.run(new DapperApp(started.host));
        return started;
    }

    private void awaitActive(String... ids) {
        await().untilAsserted(() -> assertThat(cluster.state(STATE).path("switch"))
            .filteredOn(row -> row.path("status").asText().equals("active"))
            .extracting(row -> row.path("id").asText()).containsExactlyInAnyOrder(ids));
    }

    /** Rounds of one segment and its ACK, a tenth of a second apart, that end about now. */
    private static void download(OfflineSwitch device, int port) {
        device.clock.addAndGet(-TimeUnit.SECONDS.toNanos(1));
        for (int round = 0; round < 10; round++) {
            device.passes(PacketBuilder.tcp("192.0.2.1", port, "198.51.100.1", 40_000).flags(Headers.ACK)
                .seq(1 + 1000L * round).ack(1).payload(new byte[1000]));
            device.clock.addAndGet(TimeUnit.MILLISECONDS.toNanos(20));
            device.passes(PacketBuilder.tcp("198.51.100.1", 40_000, "192.0.2.1", port).flags(Headers.ACK).seq(1)
                .ack(1001 + 1000L * round));
            device.clock.addAndGet(TimeUnit.MILLISECONDS.toNanos(80));
        }
    }

    @Test
    void theFlowsOfTwoNodesAreListedPagedSummedAndExportedAsOne() {
        OfflineSwitch first = node.switches.attach(1);
        OfflineSwitch second = node("b").switches.attach(2);
        awaitActive("openflow:1", "openflow:2");
        download(first, 80);
        download(second, 443);
        await().until(() -> node.rpc("oko-dapper:list-flows", "{}").path("total").asInt() == 2);

        JsonNode page = node.rpc("oko-dapper:list-flows", "{'port':443,'sort':'bytes'}");
        assertThat(page.findValuesAsText("switch")).containsExactly("openflow:2");
        assertThat(node.rpc("oko-dapper:list-flows", "{'offset':1,'count':5}").path("flow")).hasSize(1);
        assertThat(node.rpc("oko-dapper:list-flows", "{'limit':1}").path("flow")).hasSize(1);
        assertThat(node.rpc("oko-dapper:list-flows", "{'limit':'receiver'}").path("flow")).isEmpty();
        assertThat(node.rpc("oko-dapper:list-flows", "{'address':'192.0.2.1:80'}").path("flow")).hasSize(1);
        assertThat(node.rpc("oko-dapper:list-flows", "{'address':'198.51.100.1:80'}").path("flow")).isEmpty();
        await().untilAsserted(() -> assertThat(node.rpc("oko-dapper:list-services", "{}").findValuesAsText("name"))
            .containsExactlyInAnyOrder("192.0.2.1:80", "192.0.2.1:443"));
        assertThat(node.console("dapper:services")).contains("192.0.2.1:443");
        JsonNode past = node.rpc("oko-dapper:list-flows",
            "{'from':'2020-01-01T10:00:00Z','to':'2020-01-01T10:00:00Z'}");
        assertThat(past.path("nothing-recorded").asBoolean()).isTrue();
        assertThat(past.findValuesAsText("to")).containsExactly("2020-01-01T10:00:59.999Z");
        String id = page.findValue("id").asText();
        assertThat(node.rpc("oko-dapper:get-flow", "{'id':'" + id + "'}").path("sample")).isNotEmpty();
        assertThat(node.rpc("oko-dapper:list-rollups", "{'by':'server'}").findValuesAsText("flows"))
            .containsExactly("2");
        assertThat(node.rpc("oko-dapper:get-export", "{}").path("content").asText().lines()).hasSize(3);
        assertThat(node.rpc("oko-dapper:get-overview", "{}").path("live-flows").asInt()).isEqualTo(2);
        assertThat(node.console("dapper:flows", "--minutes", "5", "--port", "443")).contains(id, "1 of 1.");
        assertThat(node.console("dapper:rollups", "service-port")).contains("80", "443");
        assertThat(node.console("dapper:show", id)).contains("Goodput");
        await().until(() -> node.metrics().get("oko_dapper_records_total") > 0);
        assertThatThrownBy(() -> node.console("dapper:flows", "--limit", "nobody")).hasMessageContaining("sender");
    }

    @Test
    void aReportHoldsEachOfItsAddressesConnectionsOnceAndSaysWhatIsNotKnown() {
        OfflineSwitch device = node.switches.attach(1);
        awaitActive("openflow:1");
        download(device, 80);
        await().until(() -> node.rpc("oko-dapper:list-flows", "{}").path("total").asInt() == 1);
        assertThat(report("'address':['192.0.2.0/24','192.0.2.1','198.51.100.1'],'customer':'<b>Bakery'"))
            .contains("Network report for &lt;b&gt;Bakery", "1 connection was recorded", "192.0.2.1:80 to", "<rect",
                "Anti-DDoS is not installed", "The firewall is not installed", "Connections were not recorded from")
            .doesNotContain("No attack", "Dapper is off");
        assertThat(report("'address':['203.0.113.0/24']")).contains("No connection was recorded")
            .doesNotContain("192.0.2.1");
        assertThat(report("'address':['192.0.2.1'],'to':'2020-01-01T00:00:00Z'"))
            .contains("Nothing was recorded of connections", "kept for 7 days");
        cluster.delete(LogicalDatastoreType.CONFIGURATION, CONFIG);
        await().untilAsserted(() -> assertThat(report("'address':['192.0.2.1']")).contains("Dapper is off"));
        assertThatThrownBy(() -> report("")).hasMessageContaining("1 to 32 addresses");
        assertThatThrownBy(() -> report("'address':['192.0.2.1'],'from':'2999-01-01T00:00:00Z'"))
            .hasMessageContaining("in the future");
    }

    private String report(String input) {
        return node.rpc("oko-dapper:get-report", "{" + input + "}").path("content").asText();
    }

    @Test
    void anUploadSaysHowManyFramesWereSkippedAndWhy() throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        byte[] syn = PacketBuilder.tcp("192.0.2.1", 4000, "192.0.2.2", 80).flags(Headers.SYN).build();
        try (PcapWriter out = PcapWriter.create(file)) {
            out.write(0, syn);
            out.write(1000, syn);
            out.write(2000, PacketBuilder.udp("192.0.2.1", 4000, "192.0.2.2", 53).build());
        }
        JsonNode answer = node.rpc("oko-dapper:get-capture-diagnosis",
            "{'capture':'" + Base64.getEncoder().encodeToString(file.toByteArray()) + "'}");
        assertThat(Stream.of("frames", "skipped-frames", "mended-frames").map(leaf -> answer.get(leaf).asInt()))
            .containsExactly(3, 2, 0);
        assertThat(answer.path("note").findValuesAsText("reason")).containsExactly("copy", "not-tcp");
    }

    @Test
    void anOversizedUploadIsToldToCompressOnlyIfItIsNotCompressed() {
        byte[] file = new byte[Upload.MAX_BYTES + 1];
        assertThatThrownBy(() -> Upload.diagnose(file, 0)).hasMessageContaining("gzip it");
        Bytes.put16(file, 0, 0x1f8b);
        assertThatThrownBy(() -> Upload.diagnose(file, 0)).hasMessageContaining("split it")
            .hasMessageNotContaining("gzip");
    }

    @Test
    void anOldOwnersLateDeleteLeavesTheNewOwnersStatus() {
        TestNode next = node("b");
        OfflineSwitch old = node.switches.attach(1);
        awaitActive("openflow:1");
        try (Registration slow = cluster.stallState()) {
            node.switches.detach(old);
            next.switches.attach(1);
        }
        node.close();
        awaitActive("openflow:1");
        // A node of release 1.0 deletes without looking.
        cluster.delete(LogicalDatastoreType.OPERATIONAL, STATE);
        awaitActive("openflow:1");
    }

    @Test
    void theRowsOfANodeThatDiedAreWithdrawnByTheLeader() {
        TestNode doomed = node("b");
        node.switches.attach(1);
        doomed.switches.attach(2);
        awaitActive("openflow:1", "openflow:2");
        doomed.vanish();
        await().atMost(Duration.ofSeconds(30)).until(() -> cluster.state(STATE).path("switch").size() == 1);
        awaitActive("openflow:1");
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        assertThatThrownBy(() -> node.rpc("oko-dapper:list-flows",
            "{'from':'2026-02-02T00:00:00Z','to':'2026-02-01T00:00:00Z'}"))
            .hasMessage("invalid-value: 'from' is after 'to'");
        assertThatThrownBy(() -> node.rpc("oko-dapper:list-flows", "{'address':'[::1]:70000'}"))
            .hasMessage("invalid-value: address: '70000' is not a port from 0 to 65535");
        assertThatThrownBy(() -> node.rpc("oko-dapper:get-flow", "{'id':'0123456789abcdef'}"))
            .hasMessageStartingWith("data-missing: There is no flow");
        assertThatThrownBy(() -> node.rpc("oko-dapper:get-capture-diagnosis", "{'capture':'aGVsbG8='}"))
            .hasMessageStartingWith("invalid-value").hasMessageContaining("not a pcap");
        assertThatThrownBy(() -> cluster.put(CONFIG, "{'tracked':[{'address':'10.0.0.0/40'}]}"))
            .hasMessageContaining("prefix length");
    }

    @Test
    void anAddressIsTrackedInAnySpellingUntilItIsReleased() {
        node.rpc("oko-dapper:track-address", "{'address':' 2001:DB8::1 '}");
        node.rpc("oko-dapper:track-address", "{'address':'2001:db8:0::1','minutes':5}");
        assertThat(cluster.config(CONFIG).findValuesAsText("address")).containsExactly("2001:db8::1/128");
        await().untilAsserted(() -> assertThat(node.rpc("oko-dapper:get-overview", "{}").findValuesAsText("address"))
            .containsExactly("2001:db8::1/128"));
        assertThat(node.console("dapper:track", "--minutes", "0", "2001:db8::1")).contains("is not tracked");
        assertThat(cluster.config(CONFIG).has("tracked")).isFalse();
        assertThat(node.console("dapper:track", "192.0.2.7/24")).contains("warning: 192.0.2.7/24 has host bits set");
        cluster.delete(LogicalDatastoreType.CONFIGURATION, CONFIG);
        assertThatThrownBy(() -> node.console("dapper:track", "192.0.2.1")).hasMessageContaining("Dapper is off");
    }
}
