package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.ExampleApp;
import org.oko.systemtests.OkoCommand;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.vswitch.EmbeddedSwitch;

/** A fourth app, which nothing in the distribution knows of. */
class ExampleAppTest {
    private static final String CONFIG = "oko-blocklist:blocklist";

    @TempDir
    Path folder;

    private static byte[] from(String source) {
        return PacketBuilder.udp(source, 4000, source.contains(":") ? "fd00::2" : "192.0.2.80", 53).build();
    }

    private void assertItsConfigLivesInAFolder(Controller controller) throws IOException {
        String state = "--state=" + controller.state();
        OkoCommand.succeed("export", folder.toString(), state);
        Path file = folder.resolve("oko-blocklist.yaml");
        assertThat(file).hasContent("oko-blocklist:blocklist:\n  source:\n    - 198.51.100.7\n    - 2001:db8::1\n");

        Files.writeString(file, "    - 2001:DB8::1\n    - 192.0.2.1\n", StandardOpenOption.APPEND);
        assertThat(List.of(OkoCommand.run("apply", folder.toString(), state),
                OkoCommand.run("check", folder.toString(), "--app", ExampleApp.jar().toString())))
            .allSatisfy(result -> assertThat(result.output()).contains(file + ":5: an address is listed twice"));
    }

    @Test
    void itBuildsElsewhereInstallsLiveAndHasAStageAQueryACommandAndAMetric() throws IOException {
        String repository = ExampleApp.repository();
        Controller controller = SharedController.get();
        Restconf restconf = controller.restconf();
        try (EmbeddedSwitch vswitch = EmbeddedSwitch.builder(0xb10c).controller(controller.okoPort()).start()) {
            controller.console("feature:repo-add " + repository + "; feature:install " + ExampleApp.FEATURE);
            try {
                eventually().ignoreExceptions().untilAsserted(() -> {
                    Restconf.Answer twice = restconf.send("PUT", "/rests/data/" + CONFIG,
                        "{\"blocklist\": {\"source\": [\"2001:db8::1\", \"2001:DB8::1\"]}}");
                    assertThat(twice.body()).contains("listed twice");
                });
                restconf.put(CONFIG, "{\"blocklist\": {\"source\": [\"198.51.100.7\", \"2001:db8::1\"]}}");
                eventually(() -> vswitch.forwards(1, from("198.51.100.8"))
                    && !vswitch.forwards(1, from("2001:db8::1")));
                for (int packet = 0; packet < 3; packet++) {
                    assertThat(vswitch.forwards(1, from("198.51.100.7"))).isFalse();
                }

                String here = "{\"switch\": \"openflow:" + 0xb10c + "\"}";
                eventually().untilAsserted(() -> assertThat(restconf.rpc("oko-blocklist:list-hits", here).path("hit"))
                    .extracting(hit -> hit.path("source").asText() + " " + hit.path("packets").asText())
                    .hasSize(2).contains("198.51.100.7 3"));
                assertThat(controller.console("blocklist:hits")).containsPattern("198.51.100.7 +\\| 3");
                assertThat(restconf.send("GET", "/metrics/", "").body())
                    .containsPattern("oko_blocklist_switches [1-9]");
                assertThat(restconf.rpc("oko:get-pipelines", here).findParent("app-stage").path("effect").asText())
                    .isEqualTo("rules");

                restconf.rpc("oko:bypass-stage", "{\"app-stage\": \"blocklist\", \"reason\": \"test\"}");
                eventually(() -> vswitch.forwards(1, from("198.51.100.7")));
                restconf.rpc("oko:bypass-stage",
                    "{\"app-stage\": \"blocklist\", \"reason\": \"test\", \"lift\": true}");
                eventually(() -> !vswitch.forwards(1, from("198.51.100.7")));
                assertItsConfigLivesInAFolder(controller);
                restconf.delete(CONFIG);
                eventually(() -> vswitch.forwards(1, from("198.51.100.7")));
            } finally {
                controller.console("feature:uninstall " + ExampleApp.FEATURE + "; feature:repo-remove " + repository);
            }
        }
    }
}
