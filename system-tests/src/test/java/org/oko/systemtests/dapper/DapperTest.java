package org.oko.systemtests.dapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.systemtests.dapper.DapperClient.soon;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.lab.dapper.TcpSimulator;
import org.oko.lab.dapper.TcpSimulator.Frame;
import org.oko.lab.dapper.TcpSimulator.Trouble;
import org.oko.packet.Compression;
import org.oko.packet.IpAddress;
import org.oko.packet.PcapWriter;
import org.oko.systemtests.DocRunner;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

class DapperTest {
    private static final Map<Integer, String> LIMITS = Map.of(8000, "sender", 8001, "network", 8002, "receiver");

    private static Controller controller;
    private static DapperClient dapper;

    @BeforeAll
    static void switchOn() {
        controller = SharedController.get();
        dapper = new DapperClient(controller.restconf());
    }

    @AfterAll
    static void switchOff() {
        dapper.close();
    }

    private static List<Frame> threeDownloads() {
        List<Frame> frames = new ArrayList<>();
        for (Trouble trouble : Trouble.values()) {
            new TcpSimulator(trouble, IpAddress.parse("2001:db8:7::1"), 40_000, IpAddress.parse("2001:db8:8::1"),
                8000 + trouble.ordinal(), Duration.ofSeconds(12), 1).forEachRemaining(frames::add);
        }
        frames.sort(Comparator.comparingLong(Frame::timeNanos));
        return frames;
    }

    @Test
    void threeSlowDownloadsAreFoundExplainedAndRemembered() throws IOException, InterruptedException {
        AtomicLong clock = new AtomicLong(System.currentTimeMillis() * 1_000_000);
        List<String> notices = new CopyOnWriteArrayList<>();
        try (EmbeddedSwitch device = EmbeddedSwitch.builder(clock.get()).controller(controller.okoPort())
                .clock(clock::get).start(); Stream<String> stream = notifications()) {
            Thread.startVirtualThread(() -> stream.filter(line -> line.contains("evidence")).limit(1)
                .forEach(notices::add));
            dapper.awaitActive(device.id());
            // The switch's clock runs ahead, and the downloads are left open, so that they count as slow now.
            long start = System.currentTimeMillis() * 1_000_000;
            threeDownloads().stream().filter(frame -> frame.timeNanos() < 11e9).forEach(frame -> {
                clock.set(start + frame.timeNanos());
                device.inject(frame.fromClient() ? 1 : 2, frame.bytes());
            });
            soon().untilAsserted(() -> assertThat(dapper.limits(device.id())).isEqualTo(LIMITS));
            soon().until(() -> !notices.isEmpty());
            String here = "\"switch\": \"" + device.id() + "\"";
            checkLiveAnswers(here);
            checkHistoryAfterRestart(here, Instant.ofEpochMilli(start / 1_000_000));
        }
    }

    private static Stream<String> notifications() throws IOException, InterruptedException {
        Restconf restconf = controller.restconf();
        String name = restconf.rpc("sal-remote:create-notification-stream",
            "{\"notifications\": [\"(urn:oko:dapper?revision=2026-12-25)flow-slow\"]}")
            .get("notification-stream-identifier").asText();
        return restconf.client().send(restconf.request("/rests/streams/json/" + name)
            .setHeader("Accept", "text/event-stream").build(), HttpResponse.BodyHandlers.ofLines()).body();
    }

    private static void checkLiveAnswers(String here) {
        JsonNode overview = dapper.rpc("get-overview", "{}");
        assertThat(overview.get("slow-by-receiver").asInt()).isPositive();
        assertThat(overview.findValuesAsText("evidence")).anyMatch(text -> text.contains("reads too slowly"));
        JsonNode page = dapper.rpc("list-flows", "{" + here + ", \"sort\": \"retransmissions\", \"count\": 1}");
        assertThat(page.get("total").asInt()).isEqualTo(3);
        assertThat(page.findValuesAsText("sport")).containsExactly("8001");
        assertThat(dapper.rpc("list-rollups", "{" + here + ", \"by\": \"client-prefix\"}").findValuesAsText("name"))
            .containsExactly("2001:db8:7::/48");
        assertThat(dapper.rpc("get-export", "{" + here + ", \"port\": 8002}").get("content").asText().lines())
            .hasSize(2).last().asString().startsWith("2001:db8:8::1,8002,2001:db8:7::1,40000,receiver,");
        assertThat(controller.console("dapper:flows --port 8001 --address 2001:db8:7::/48; dapper:rollups service-port;"
            + "dapper:show " + page.findValue("id").asText())).contains("packet loss", "8002", "had to repeat");
        soon().untilAsserted(() -> assertThat(controller.restconf().send("GET", "/metrics/", "").body())
            .containsPattern("oko_dapper_records_total [1-9]"));
    }

    private static void checkHistoryAfterRestart(String here, Instant start) {
        controller.console("bundle:restart org.oko.oko-dapper-odl");
        String search = "{%s, \"address\": \"2001:DB8:7::1\", \"limit\": \"network\", \"from\": \"%s\", \"to\": \"%s\"}"
            .formatted(here, start.plusSeconds(2), start.plusSeconds(8));
        JsonNode found = soon().ignoreExceptions().until(() -> dapper.rpc("list-flows", search), any -> true);
        assertThat(found.findValuesAsText("sport")).containsExactly("8001");
        JsonNode flow = dapper.rpc("get-flow", "{\"id\": \"" + found.findValue("id").asText() + "\"}");
        assertThat(flow.get("sample").findValuesAsText("cause")).hasSizeGreaterThan(5).contains("packet loss");
    }

    @Test
    void anUploadedCaptureIsDiagnosedWithItsTimeSeries(@TempDir Path folder) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (PcapWriter out = PcapWriter.create(file, 128)) {
            for (Frame frame : threeDownloads()) {
                out.write(frame.timeNanos(), frame.bytes());
            }
        }
        JsonNode flows = dapper.rpc("get-capture-diagnosis",
            "{\"capture\": \"" + Base64.getEncoder().encodeToString(file.toByteArray()) + "\"}").get("flow");
        assertThat(flows).hasSize(3).allSatisfy(flow -> {
            assertThat(flow.get("limit").asText()).isEqualTo(LIMITS.get(flow.get("sport").asInt()));
            assertThat(flow.get("sample").size()).isGreaterThan(10);
        });
        // Each library must find its classes and its native code among the bundles.
        for (Compression compression : Compression.values()) {
            Path packed = Files.write(folder.resolve(compression.label()), file.toByteArray());
            Child.check("sh", "-c", compression.label() + " -1 < \"$0\" > \"$0.packed\"", packed.toString());
            assertThat(dapper.rpc("get-capture-diagnosis", "{\"capture\": \"" + Base64.getEncoder()
                .encodeToString(Files.readAllBytes(Path.of(packed + ".packed"))) + "\"}").get("flow")).isEqualTo(flows);
        }
    }

    @Test
    void anAddressIsTrackedUntilItIsReleased() {
        Instant until =
            Instant.parse(dapper.rpc("track-address", "{\"address\": \" 192.0.2.7 \"}").get("until").asText());
        assertThat(Duration.between(Instant.now(), until).toMinutes()).isBetween(55L, 60L);
        assertThat(controller.restconf().get(DapperClient.CONFIG).findValuesAsText("address")).contains("192.0.2.7/32");
        assertThat(controller.console("dapper:track --minutes 0 192.0.2.7")).contains("not tracked");
        assertThat(controller.restconf().get(DapperClient.CONFIG).toString()).doesNotContain("192.0.2.7");
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        Restconf restconf = controller.restconf();
        refused(restconf.tryRpc("oko-dapper:list-flows", "{\"address\": \"example.org\"}"), 400, "not an IPv4");
        refused(restconf.tryRpc("oko-dapper:list-flows",
            "{\"from\": \"2026-02-02T00:00:00Z\", \"to\": \"2026-02-01T00:00:00Z\"}"), 400, "is after");
        refused(restconf.tryRpc("oko-dapper:get-flow", "{\"id\": \"0123456789abcdef\"}"), 409, "no flow");
        refused(restconf.tryRpc("oko-dapper:get-capture-diagnosis", "{\"capture\": \"aGVsbG8=\"}"), 400, "not a pcap");
        refused(restconf.send("PUT", "/rests/data/" + DapperClient.CONFIG,
            "{\"oko-dapper:dapper\": {\"tracked\": [{\"address\": \"10.0.0.0/40\"}]}}"), 400, "prefix length");
    }

    private static void refused(Restconf.Answer answer, int status, String cause) {
        assertThat(answer.body()).contains(cause);
        assertThat(answer.status()).isEqualTo(status);
    }

    @Test
    void theManualsCommandsWork() throws Exception {
        DocRunner.run(controller, "docs/dapper.md");
        assertThat(controller.restconf().get(DapperClient.CONFIG).findValuesAsText("address")).contains("192.0.2.0/24");
    }
}
