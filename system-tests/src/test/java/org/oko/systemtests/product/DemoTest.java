package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.SharedController;
import org.oko.tools.build.Packages;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

class DemoTest {
    private static final Duration LIMIT = Duration.ofMinutes(10);
    private static final String ADDRESS = SharedController.spareAddress(101);

    @TempDir
    Path folder;

    @Test
    void inTheLabAFloodIsStoppedAndAnInterruptLeavesNothingBehind() throws IOException {
        SharedController.assumeRoot();
        try (Child demo = demo(Installation.oko("demo", "--json")).awaitOutput("Ctrl-C", LIMIT)) {
            assertWholeScene(report(demo.output()));
            List<ProcessHandle> started = ProcessHandle.of(demo.pid()).orElseThrow().descendants().toList();
            String namespaces = "oko-" + demo.pid() + "-";
            assertThat(started).hasSizeGreaterThan(3);
            assertThat(Child.check("ip", "netns").lines().filter(line -> line.startsWith(namespaces))).hasSize(4)
                .allSatisfy(line -> assertThat(Child.check("ip", "-n", line.split(" ")[0], "route", "show", "table",
                    "all")).doesNotContain("default"));

            ProcessHandle.of(demo.pid()).orElseThrow().destroy();
            demo.finish(LIMIT);
            // A process that has ended but has not been reaped has no command.
            assertThat(started).noneMatch(process -> process.isAlive() && process.info().command().isPresent());
            assertThat(Child.check("ip", "netns")).doesNotContain(namespaces);
        }
    }

    @Test
    void theArchiveHoldsWhatItsManualLinksToAndRunsTheDemoOfflineForAnOrdinaryUser() throws IOException {
        SharedController.assumeRoot();
        Child.check("tar", "xzf", Packages.archive(folder).toString(), "-C", folder.toString());
        ManualLinks.assertAllLeadSomewhere(folder.resolve("oko"));
        Child.Result result = demo(List.of("unshare", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh",
            "unshare", "--map-user=1000", "--map-group=1000", "env", "HOME=" + folder,
            "JAVA_HOME=" + System.getProperty("java.home"), folder + "/oko/oko", "demo", "--exit", "--json"))
            .finish(LIMIT);
        assertThat(result.status()).as(result.output()).isZero();
        assertWholeScene(report(result.output()));
    }

    @Test
    void aLowThresholdStopsARealScan() throws IOException {
        Path capture = SharedController.capture("ndpi-synscan.pcap");
        Path out = folder.resolve("out.pcap");
        Child.Result result = demo(Installation.oko("demo", "--exit", "--json", "--pcap", capture.toString(),
            "--threshold", "20", "--out", out.toString())).finish(LIMIT);
        JsonNode report = report(result.output());
        assertThat(report.path("attack_dropped").asLong()).isGreaterThan(report.path("attack_sent").asLong() / 2);
        assertThat(report.path("legit_dropped").asLong()).isZero();
        assertThat(frames(capture) - frames(out)).isEqualTo(report.path("attack_dropped").asLong());
    }

    @Test
    void itRunsOnUpstreamOko() throws IOException {
        SharedController.assumeUpstream();
        JsonNode report = report(demo(Installation.oko("demo", "--exit", "--json", "--switch", "upstream"))
            .finish(LIMIT).output());
        assertThat(report.path("attack_dropped").asLong()).as(report.toString()).isBetween(10_000L, 19_999L);
        assertThat(report.path("mitigation_ms").asDouble()).as(report.toString()).isPositive();
        assertThat(report.path("legit_dropped").asLong()).as(report.toString()).isZero();
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        try (var taken = new ServerSocket(8181, 1, InetAddress.getByName(ADDRESS))) {
            Child.Result result = demo(Installation.oko("demo", "--exit")).finish(LIMIT);
            assertThat(result.status()).isEqualTo(1);
            assertThat(result.output()).contains("port " + taken.getLocalPort() + " of " + ADDRESS);
        }
    }

    private static void assertWholeScene(JsonNode report) {
        assertThat(report.path("signatures")).as(report.toString()).isNotEmpty();
        assertThat(report.path("attack_sent").asLong()).isEqualTo(20_000);
        assertThat(report.path("attack_dropped").asLong()).as(report.toString()).isBetween(10_000L, 19_999L);
        assertThat(report.path("drops_reported_by_switch").asLong()).as(report.toString()).isGreaterThan(10_000);
        assertThat(report.path("legit_sent").asLong()).isGreaterThan(70);
        assertThat(report.path("legit_dropped").asLong()).as(report.toString()).isZero();
        assertThat(report.path("firewall_denied").asLong()).isPositive();
        assertThat(List.of("slow_sender_limit", "lossy_path_limit", "slow_reader_limit"))
            .map(field -> report.path(field).asText()).containsExactly("sender", "network", "receiver");
    }

    private static Child demo(List<String> command) {
        var full = new ArrayList<>(List.of("env", "OKO_ADDRESS=" + ADDRESS));
        full.addAll(command);
        return Child.start(full);
    }

    private static JsonNode report(String output) throws IOException {
        List<String> reports = output.lines().filter(line -> line.startsWith("{")).toList();
        assertThat(reports).as(output).hasSize(1);
        return new ObjectMapper().readTree(reports.getFirst());
    }

    private static long frames(Path capture) {
        return Child.check("tshark", "-r", capture.toString(), "-T", "fields", "-e", "frame.number").lines()
            .filter(line -> line.matches("\\d+")).count();
    }
}
