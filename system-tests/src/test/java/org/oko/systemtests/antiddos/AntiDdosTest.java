package org.oko.systemtests.antiddos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.DocRunner;
import org.oko.systemtests.dashboard.Browser;
import org.oko.tools.run.Child;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

/** The app in real Karaf, with the sidecar and an in-process switch. */
class AntiDdosTest extends AntiDdosTestBase {
    private static final String WEB = "'service':[{'name':'web','prefix':['192.0.2.0/24']%s}]";
    private static final String SIGNATURE = "4:64:0:0:512,0:::0";
    private static final int BURST = 500;
    private static final byte[] FLOOD = syn(512);
    private static final byte[] OTHER = syn(513);
    private static final AtomicLong NEXT_ID = new AtomicLong(5000);

    private final AtomicLong droppedHere = new AtomicLong();
    private EmbeddedSwitch device;

    private static byte[] syn(int window) {
        return PacketBuilder.tcp("198.51.100.7", 4000, "192.0.2.10", 80).flags(Headers.SYN).ttl(64).seq(1).id(1)
            .dontFragment(false).window(window).build();
    }

    private void connect(boolean upstreamLimits) {
        device = EmbeddedSwitch.builder(NEXT_ID.incrementAndGet()).controller(controller.okoPort())
            .upstreamLimits(upstreamLimits).start();
        eventually(() -> device.forwards(1, OTHER));
    }

    private void protect(boolean upstreamLimits, String moreLeaves) {
        connect(upstreamLimits);
        configure(WEB, moreLeaves);
        awaitProtection(device.id());
    }

    /** Whether some of a burst was dropped. */
    private boolean burst() {
        long dropped = IntStream.range(0, BURST).filter(count -> !device.forwards(1, FLOOD)).count();
        droppedHere.addAndGet(dropped);
        return dropped > 0;
    }

    private List<Integer> programs(String label) {
        return device.status().programs().stream().filter(program -> program.label().contains(label))
            .map(program -> program.id()).toList();
    }

    @AfterEach
    void disconnect() {
        if (device != null) {
            device.close();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFloodIsDroppedCountedShownAndWithdrawn(boolean upstreamLimits, @TempDir Path folder) throws IOException {
        protect(upstreamLimits, "");
        eventually(this::burst);
        assertThat(device.forwards(1, OTHER)).isTrue();
        // On a busy machine the matcher stands in at first, and its last count can go with it.
        eventually(() -> upstreamLimits || programs("filter/").size() == 1 && programs("stand-in/").isEmpty());
        assertThat(burst()).isTrue();
        eventually(() -> dropped() >= BURST && isActive(1));
        eventually().untilAsserted(() ->
            assertThat(restconf.get(STATE).findValuesAsText("signature")).containsOnly(SIGNATURE));
        assertThat(restconf.get(STATE + "/switch=" + device.id()).findValuesAsText("method"))
            .containsExactly(upstreamLimits ? "matcher" : "compiled");
        assertThat(controller.console("ddos:mitigations\nddos:status")).contains(SIGNATURE, "active", "under-attack");
        eventually(() -> restconf.send("GET", "/metrics/", "").body()
            .contains("oko_anti_ddos_dropped_packets_total{service=\"web\"} " + dropped()));

        configure(WEB, ",'quiet-time':1");
        eventually(() -> mitigations().isEmpty());
        eventually(() -> device.forwards(1, FLOOD));
        JsonNode attack = rpc("list-attacks", "{'address':'192.0.2.10','limit':1}").path("attack").get(0);
        assertThat(attack.path("dropped").asLong()).isBetween((long) BURST, droppedHere.get());
        assertThat(attack.has("end")).isTrue();
        Path pcap = Files.write(folder.resolve("samples.pcap"), Base64.getDecoder()
            .decode(rpc("get-attack-capture", "{'id':'%s'}", attack.path("id").asText()).path("pcap").asText()));
        assertThat(Child.check("p0f", "-r", pcap.toString())).contains("raw_sig  = 4:64+0:0:0:512,0:::0");
    }

    @Test
    void aProposalReachesTheStreamAndTheWebhookAndIsApprovedFromTheConsole() throws IOException, InterruptedException {
        List<String> posts = new CopyOnWriteArrayList<>();
        HttpServer receiver = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        receiver.createContext("/", exchange -> {
            posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        receiver.start();
        String stream = restconf.rpc("sal-remote:create-notification-stream",
            json("{'notifications':['(urn:oko:anti-ddos?revision=2026-12-25)anti-ddos-event']}")).elements().next()
                .asText();
        List<String> streamed = new CopyOnWriteArrayList<>();
        try (Stream<String> lines = restconf.client().send(restconf.request("/rests/streams/json/" + stream)
                .setHeader("Accept", "text/event-stream").build(), HttpResponse.BodyHandlers.ofLines()).body()) {
            Thread.ofVirtual().uncaughtExceptionHandler((thread, closed) -> { })
                .start(() -> lines.forEach(streamed::add));
            connect(false);
            configure(WEB + ",'webhook':[{'name':'mock','url':'http://127.0.0.1:%d/'}]",
                ",'mode':'approval','approval-timeout':600", receiver.getAddress().getPort());
            awaitProtection(device.id());
            eventually(() -> !burst() && posts.toString().contains("approval-needed"));
            eventually(() -> !burst() && streamed.toString().contains("approval-needed"));

            assertThat(controller.console("ddos:approve " + mitigations().getFirst().path("id").asText()))
                .contains("Approved");
            eventually(this::burst);
            eventually(() -> posts.toString().contains("mitigation-installed"));
        } finally {
            receiver.stop(0);
        }
    }

    @Test
    void aMitigationStaysInForceWhileTheAppRestarts() {
        protect(false, ",'quiet-time':600");
        eventually(this::burst);
        eventually(() -> restconf.get("oko-anti-ddos:anti-ddos-ledger").toString().contains(SIGNATURE));
        List<Integer> samplers = programs("sampler/");
        Runnable start = () -> controller.console("bundle:start org.oko.oko-anti-ddos-odl");
        try (Browser browser = Browser.run("app.outage", controller, Map.of())) {
            browser.step("the app stops", () -> controller.console("bundle:stop org.oko.oko-anti-ddos-odl"));
            assertThat(device.forwards(1, FLOOD)).isFalse();
            browser.step("the app starts", start);
            browser.assertPasses();
        } finally {
            start.run();
        }
        eventually(() -> restconf.tryRpc("oko-anti-ddos:list-mitigations", "{}").body().contains("active"));
        assertThat(device.forwards(1, FLOOD)).isFalse();
        assertThat(programs("sampler/")).hasSize(1).isEqualTo(samplers);
    }

    @Test
    void badInputIsRefusedWithItsCauseAndChangesNothing() {
        configure(WEB, "");
        eventually(() -> restconf.get(STATE).findValue("condition") != null);
        JsonNode before = restconf.get(CONFIG);
        assertRefused(put("'service':[{'name':'web'}]"), "at least one prefix");
        assertRefused(put("'service':[{'name':'a','prefix':['10.0.0.0/8']},{'name':'b','prefix':['10.0.0.1/8']}]"),
            "both protect 10.0.0.0/8");
        assertRefused(put("'webhook':[{'name':'a','url':'ftp://127.0.0.1/'}]"), "http or https");
        assertRefused(call("add-mitigation", "{'service':'web','signature':'4:64:0:x'}"), "mss");
        assertRefused(call("add-mitigation", "{'service':'shop','kind':'udp'}"), "no service 'shop'");
        assertRefused(call("withdraw-mitigation", "{'id':'none'}"), "no mitigation 'none'");
        assertRefused(call("get-attack-capture", "{'id':'none'}"), "no samples");
        assertRefused(call("list-attacks", "{'address':'192.0.2'}"), "192.0.2");
        assertThat(restconf.get(CONFIG)).isEqualTo(before);
        assertThat(mitigations()).isEmpty();
    }

    @Test
    void theManualsCommandsWork() throws IOException {
        connect(false);
        DocRunner.run(controller, "docs/anti-ddos.md", commands -> {
            if (commands.contains("list-attacks")) {
                eventually(this::burst);
            }
        });
    }

    private Restconf.Answer put(String content) {
        return restconf.send("PUT", "/rests/data/" + CONFIG, json("{'" + CONFIG + "':{" + content + "}}"));
    }

    private Restconf.Answer call(String name, String input) {
        return restconf.tryRpc("oko-anti-ddos:" + name, json(input));
    }

    private static void assertRefused(Restconf.Answer answer, String cause) {
        assertThat(answer.status()).as(answer.body()).isBetween(400, 499);
        assertThat(answer.json().findValuesAsText("error-message").toString()).contains(cause);
    }
}
