package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.tools.backup.Archive;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.cli.Main;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.vswitch.EmbeddedSwitch;

/**
 * Backup, restore, crashes and monitoring, all on the sample of stored data. The sample was written by release 1.0 and
 * must never be written again: a later release adds one of its own beside it.
 */
class StoredDataTest extends OperatorTestBase {
    private static final Path SAMPLE = Installation.root().resolve("system-tests/src/test/resources/backup-1.0.zip");
    private static final Path MONITORING = Installation.root().resolve("packaging/monitoring");

    @TempDir
    Path folder;

    @AfterEach
    void removeTheConfigOfEveryApp() {
        StoredConfig.replace(restconf, JsonNodeFactory.instance.objectNode());
    }

    private Child.Result oko(String... arguments) {
        StringWriter printed = new StringWriter();
        PrintWriter both = new PrintWriter(printed, true);
        int status = Main.run(both, both, Stream.concat(Stream.of(arguments),
            Stream.of("--state", controller.state().toString())).toArray(String[]::new));
        return new Child.Result(status, printed.toString());
    }

    private void succeed(String... arguments) {
        Child.Result result = oko(arguments);
        assertThat(result.status()).as(result.output()).isZero();
    }

    /** Every leaf with its path, sorted, because the datastore keeps no order in lists. */
    private static List<String> leaves(JsonNode node) {
        if (node.isValueNode()) {
            return List.of(node.asText());
        }
        return (node.isArray() ? node.valueStream().map(item -> leaves(item).toString())
            : node.propertyStream().map(member -> member.getKey() + leaves(member.getValue()))).sorted().toList();
    }

    private List<String> operatorsConfig() {
        return leaves(StoredConfig.read(restconf)
            .retain("oko:config", "oko-anti-ddos:anti-ddos", "oko-firewall:firewall", "oko-dapper:dapper"));
    }

    @Test
    void theSampleFromTheFirstReleaseRestoresAndSoDoesANewBackupOfIt() throws IOException {
        succeed("restore", SAMPLE.toString());
        EmbeddedSwitch device = connect(false);
        eventually(() -> !device.forwards(1, udp("172.16.0.14", 53)) && device.forwards(1, udp("172.16.0.15", 53)));
        assertHistoryOfTheSample();
        List<String> saved = operatorsConfig();
        String file = folder.resolve("backup.zip").toString();
        succeed("backup", file);

        forgetAllHistory();
        assertEventuallyLists("oko-anti-ddos:list-attacks", "{}", "total", "[0]");
        rpc("exempt-address", "{'prefix':'10.0.0.0/8','reason':'made after the backup'}");
        succeed("restore", file);

        assertThat(operatorsConfig()).hasSize(4).isEqualTo(saved);
        assertHistoryOfTheSample();
        forgetAllHistory();
    }

    private void assertHistoryOfTheSample() {
        assertEventuallyLists("oko-anti-ddos:list-attacks", "{}", "victim", "198.51.100.1");
        assertEventuallyLists("oko-firewall:search-denials", "{}", "source", "203.0.113.7");
        assertEventuallyLists("oko-dapper:list-flows", "{'from':'2026-01-01T00:00:00Z'}", "bytes", "300000");
    }

    private void assertEventuallyLists(String rpc, String input, String leaf, String value) {
        await().atMost(Duration.ofSeconds(60)).untilAsserted(() ->
            assertThat(restconf.tryRpc(rpc, json(input)).json().findValues(leaf).toString()).contains(value));
    }

    /** Other tests count attacks and flows, so they must not meet the sample's. */
    private void forgetAllHistory() throws IOException {
        for (String app : List.of("anti-ddos", "firewall", "dapper")) {
            Files.writeString(Files.createDirectories(folder.resolve("blank").resolve(app)).resolve("blank"), "");
        }
        Path file = folder.resolve("blank.zip");
        Archive.write(file, JsonNodeFactory.instance.objectNode(), folder.resolve("blank"), Instant.EPOCH);
        succeed("restore", file.toString());
    }

    @Test
    void aBackupWithOneBadModuleChangesNone() throws IOException {
        ObjectNode config;
        try (Archive sample = Archive.open(SAMPLE)) {
            config = sample.config();
        }
        config.withObjectProperty("oko:config").remove("program");
        Path file = folder.resolve("bad.zip");
        Archive.write(file, config, folder.resolve("no-history"), Instant.EPOCH);
        rpc("exempt-address", "{'prefix':'10.0.0.0/8','reason':'must stay'}");
        List<String> before = operatorsConfig();

        Child.Result result = oko("restore", file.toString());

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.output()).contains("nothing has changed", "to be in the library");
        assertThat(operatorsConfig()).isEqualTo(before);
    }

    @Test
    void killingTheControllerRightAfterA2xxLosesNothingThatItAccepted() {
        succeed("restore", "--config-only", SAMPLE.toString());
        EmbeddedSwitch device = connect(false);
        load("count", example("count"));
        deploy("count", device.id(), UDP);
        List<String> apps = operatorsConfig().stream().filter(module -> !module.startsWith("oko:")).toList();
        List<String> accepted = new CopyOnWriteArrayList<>();
        AtomicInteger next = new AtomicInteger();

        // Several writers, so that the kill comes right after one answer and in the middle of other commits.
        try (ExecutorService writers = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 4).forEach(writer -> writers.submit(() -> {
                for (int host = next.incrementAndGet(); host < 200; host = next.incrementAndGet()) {
                    String source = "source=10.8.0." + host;
                    restconf.put("oko:config/deployment=edge-acl/instance=main/map=acl/entry="
                        + source.replace("=", "%3D"),
                        json("{'oko:entry':[{'key':'%s','value':'decision=DENY'}]}", source));
                    accepted.add(source);
                    if (host == 40) {
                        controller.karaf().kill();
                    }
                }
            }));
        }
        assertThat(controller.karaf().running()).isFalse();
        controller.start();

        assertThat(restconf.get("oko:config/deployment=edge-acl").findValuesAsText("key")).containsAll(accepted);
        assertThat(operatorsConfig()).containsAll(apps);
        eventually(() -> restconf.get("oko:state/deployment=count").findValuesAsText("status").contains("active")
            && !device.forwards(1, udp("10.8.0.40", 53)));
    }

    @Test
    void eachAcceptedChangeIsFollowedByTheBarrier() {
        restconf.delete("oko-journal:journal");
        assertThat(restconf.get("oko-journal:journal").findPath("barrier").asBoolean()).isTrue();
    }

    @Test
    void theAlertsAndTheDashboardUseOnlyMetricsAndLabelsThatAreExported() throws IOException {
        succeed("restore", "--config-only", SAMPLE.toString());
        // A sink has series of its own. This one takes a kind that the test does not cause.
        restconf.put("oko-events:events", """
            {"oko-events:events": {"sink": [{"name": "idle", "type": "syslog", "url": "udp://127.0.0.1:9",
              "kind": ["disk-full"]}]}}""");
        connect(false);
        String queries = Files.readString(MONITORING.resolve("alerts.yml")) + String.join("\n", new ObjectMapper()
            .readTree(MONITORING.resolve("grafana-dashboard.json").toFile()).findValuesAsText("expr"));
        List<Pattern> series = Pattern.compile("(oko_\\w+)(?:\\{(\\w+=\"[\\w-]+\")})?").matcher(queries).results()
            .map(use -> Pattern.compile("(?m)^" + use.group(1) + (use.group(2) == null ? "[ {]"
                : "\\{.*" + use.group(2)))).toList();
        assertThat(series).hasSizeGreaterThan(20);

        await().atMost(Duration.ofSeconds(60)).untilAsserted(() -> {
            String exported = restconf.send("GET", "/metrics/", "").body();
            assertThat(series.stream().filter(one -> !one.matcher(exported).find())).isEmpty();
        });
    }
}
