package org.oko.antiddos.odl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.compiler.client.CompilerClient;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.plugin.api.Event;
import org.oko.plugin.testkit.OfflineSwitch;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;

/** With the matcher method, which needs no compiler. */
class AntiDdosAppTest {
    private static final String CONFIG = "oko-anti-ddos:anti-ddos";
    private static final String STATE = "oko-anti-ddos:anti-ddos-state";
    static final CompilerClient SIDECAR_DOWN = (CompilerClient) Proxy.newProxyInstance(
        CompilerClient.class.getClassLoader(), new Class<?>[] {CompilerClient.class},
        (proxy, method, arguments) -> CompletableFuture.failedFuture(new IOException("connection refused")));

    private final TestCluster cluster = new TestCluster();
    private Path folder;
    private TestNode node;
    private OfflineSwitch device;

    @BeforeEach
    void start(@TempDir Path temporary) {
        folder = temporary;
        node = node("a");
        device = node.switches.attach(1);
        cluster.put(CONFIG, "{'method':'matcher','service':[{'name':'web','prefix':['192.0.2.0/24']}],"
            + "'webhook':[{'name':'pager','url':'http://127.0.0.1/hook'}]}");
        await().until(() -> cluster.state(STATE).findValuesAsText("status").contains("active")
            && cluster.state(STATE).has("service") && device.subscriberCount() > 0);
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private TestNode node(String name) {
        TestNode started = cluster.node(name, folder.resolve(name));
        started.run(new AntiDdosApp(started.host, SIDECAR_DOWN));
        return started;
    }

    private static PacketBuilder bareSyn(int number) {
        return PacketBuilder.tcp("198.51.100." + number % 250, 1024 + number % 60_000, "192.0.2.80", 80)
            .flags(Headers.SYN).ttl(64).dontFragment(false).id(7).seq(1).window(512);
    }

    @Test
    void aMitigationAddedOnOneNodeIsStoredAndReachesTheSwitchOfAnother() {
        OfflineSwitch other = node("b").switches.attach(2);
        assertThat(node.console("ddos:add", "--seconds", "60", "web", "4:64:0:0:512,0:::0")).startsWith("Added web-");
        String id = cluster.config("oko-anti-ddos:anti-ddos-ledger").findValue("id").asText();
        await().until(() -> !device.passes(bareSyn(1)) && !other.passes(bareSyn(1)));
        await().until(() -> cluster.state(STATE).findValuesAsText("state").equals(List.of("active")));
        assertThat(node.rpc("oko-anti-ddos:list-mitigations", "{}").findValuesAsText("treatment"))
            .containsExactly("drop");
        assertThat(node.console("ddos:mitigations")).contains(id, "0.00%");
        assertThat(node.console("ddos:status")).contains("openflow:2", "matcher");
        await().until(() -> node.metrics().get("oko_anti_ddos_mitigations{service=web}") == 1);

        assertThat(node.console("ddos:withdraw", id)).contains("Withdrew " + id);
        await().until(() -> device.passes(bareSyn(1)) && other.passes(bareSyn(1)));
        await().until(() -> !cluster.state(STATE).has("mitigation"));
        assertThat(node.audited).hasSize(2).endsWith("withdrew mitigation " + id);
    }

    @Test
    void aFloodIsAnnouncedListedAndCaptured() {
        AtomicInteger sent = new AtomicInteger();
        await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofSeconds(60)).until(() -> {
            device.clock.set(TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
            return IntStream.range(0, 500).filter(one -> !device.passes(bareSyn(sent.incrementAndGet()))).count() > 0;
        });
        await().untilAsserted(() -> assertThat(node.notifications()).extracting(event -> event.path("event").asText())
            .contains("attack-started", "mitigation-installed"));
        JsonNode attacks = node.rpc("oko-anti-ddos:list-attacks", "{'address':'192.0.2.80'}");
        String id = attacks.path("attack").path(0).path("id").asText();
        assertThat(node.console("ddos:attacks", "web")).contains(id, ":512,");
        assertThat(node.rpc("oko-anti-ddos:list-attacks", "{'address':'192.0.3.80'}").path("total").asInt(-1)).isZero();
        assertThat(node.console("ddos:capture", id, folder.resolve("a.pcap").toString())).startsWith("Wrote");
        assertThat(node.rpc("oko-anti-ddos:get-attack-capture", "{'id':'" + id + "'}").path("pcap").asText())
            .isNotEmpty();

        Event alarm = node.events.raised().getFirst();
        assertThat(alarm.allFields()).containsEntry("vector", "syn").containsEntry("victim", "192.0.2.80")
            .containsEntry("attack-id", id);
        assertThat(alarm.figures().get("bits-per-second")).isPositive()
            .isEqualTo(alarm.figures().get("packets-per-second") * bareSyn(1).build().length * Byte.SIZE);
        assertThat(node.events.told.getFirst().allFields()).containsKeys("mitigation-id", "victim", "vector");
        assertThat(node.events.posted.get("anti-ddos/pager").getFirst()).matches("""
            \\{"id":"[-0-9a-f]{36}","event":"attack-started","time":"[-0-9T:.]+Z","service":"web","attack-id":"%s",\
            "mitigation-id":null,"message":"SYN flood on web at \\d+ packets a second or more"}""".formatted(id));
        cluster.put(CONFIG, "{}");
        await().until(() -> node.events.cleared.size() == 1);
        assertThat(node.events.cleared.getFirst().message()).startsWith("SYN flood on web is over: it peaked at");
        assertThat(node.events.posted).isEmpty();
    }

    @Test
    void badInputIsRefusedWithItsCause() {
        assertThatThrownBy(() -> cluster.put(CONFIG, "{'service':[{'name':'web'}]}"))
            .hasMessageContaining("one prefix");
        assertThatThrownBy(() -> node.rpc("oko-anti-ddos:approve-mitigation", "{'id':'x'}"))
            .hasMessageStartingWith("data-missing");
        assertThatThrownBy(() -> node.console("ddos:attacks", "wbe")).hasMessageContaining("no service 'wbe'");
        assertThatThrownBy(() -> node.console("ddos:add", "web")).hasMessageContaining("packets is required");
        assertThatThrownBy(() -> node.console("ddos:add", "--second", "1")).hasMessageContaining("no option --second");
        assertThatThrownBy(() -> node.console("ddos:add", "--seconds")).hasMessageContaining("needs a value");
        assertThatThrownBy(() -> node.console("ddos:status", "now")).hasMessageContaining("'now' is one too many");
        assertThat(node.console("ddos:add", "--help")).contains("Usage: ddos:add [options] <service> <packets>");
    }

    @Test
    void theTabKeyOffersCommandsOptionsAndNames() {
        assertThat(node.complete("ddos:add", "ddos:a")).containsExactly("ddos:add");
        assertThat(node.complete("ddos:add", "ddos:add --r")).containsExactly("--rate-limit");
        assertThat(node.complete("ddos:add", "ddos:add --seconds 5 w")).containsExactly("web");
        assertThat(node.complete("ddos:add", "ddos:status w")).isEmpty();
    }

    @Test
    void stoppingTakesBackAllButTheRules() {
        node.rpc("oko-anti-ddos:add-mitigation", "{'service':'web','signature':'4:64:0:0:512,0:::0'}");
        await().until(() -> !device.passes(bareSyn(1)));
        node.close();
        assertThat(device.passes(bareSyn(1))).isFalse();
        assertThat(device.subscriberCount()).isZero();
        assertThat(node.metrics()).isEmpty();
        assertThatThrownBy(() -> node.console("ddos:status")).hasMessageContaining("no command");
        assertThat(node.askAll("anti-ddos/status", new byte[0]).join().silent()).containsExactly("a");
    }
}
