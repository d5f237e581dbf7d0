package org.oko.systemtests.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.DocRunner;
import org.oko.systemtests.SharedController;
import org.oko.tools.cli.Main;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Secrets;

class ReportTest {
    private final Controller controller = SharedController.get();

    @TempDir
    Path folder;

    private String report(Instant from, String... addresses) throws IOException {
        Path page = folder.resolve("report.html");
        Path password = Files.writeString(folder.resolve("password"), controller.secrets().password(Secrets.VIEWER));
        StringWriter said = new StringWriter();
        int status = Main.run(new PrintWriter(said), new PrintWriter(said), Stream.concat(Stream.of("report", "--url",
            controller.settings().httpUrl(), "--user", Secrets.VIEWER, "--password-file", password.toString(), "-o",
            page.toString(), "--from", from.toString(), "--address"), Stream.of(addresses)).toArray(String[]::new));
        assertThat(status).as(said.toString()).isZero();
        return Files.readString(page);
    }

    @Test
    void aViewerGetsTheSlowConnectionsAttacksAndDenialsOfOneCustomerAndWhatIsNotCovered() throws IOException {
        Instant start = Instant.now();
        try (Scene scene = new Scene(controller)) {
            scene.start();
            await().atMost(Duration.ofMinutes(2)).pollInterval(Duration.ofSeconds(1)).untilAsserted(() ->
                assertThat(report(start, "10.77.0.2", "10.77.0.80")).contains("The network held it back",
                    "<rect class=\"sender\"", "1 attack was recorded", "SYN flood", "No filter was put in force",
                    "tcp port 23", "rule &lt;b id=markup&gt;ssh", "10.77.0.2 is not being watched for attacks",
                    "Attacks on 10.77.0.80 are reported, but not stopped").doesNotContain("2001:db8:77", "<b ",
                    "No switch is connected", "No connected switch"));

            controller.restconf().rpc("oko:bypass-stage", "{\"stage\": \"firewall\", \"reason\": \"a test\"}");
            controller.restconf().rpc("oko:exempt-address", "{\"prefix\": \"10.77.9.9\", \"reason\": \"a test\"}");
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> assertThat(report(start, "10.77.9.0/24"))
                .contains("No connection was recorded", "No attack was recorded", "no denied packet",
                    "Packets skip firewall now, on every switch", "is exempt now from all",
                    "Packets skipped firewall on " + scene.switchId()));
            assertThat(report(start, "10.77.0.80")).doesNotContain("10.77.9.9");

            DocRunner.run(controller, "docs/reports.md", Map.of("TMPDIR", folder.toString()), commands -> { });
        }
    }
}
