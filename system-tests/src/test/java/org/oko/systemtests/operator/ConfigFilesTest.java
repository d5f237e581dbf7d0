package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.DocRunner;
import org.oko.systemtests.OkoCommand;
import org.oko.tools.backup.Archive;
import org.oko.tools.backup.StoredConfig;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Secrets;

/** Folders and large backups on the real datastore and RESTCONF. The module {@code check} has the many small cases. */
class ConfigFilesTest extends OperatorTestBase {
    private static final Path SAMPLE = Installation.root().resolve("system-tests/src/test/resources/backup-1.0.zip");

    @TempDir
    Path folder;

    @AfterEach
    void empty() {
        StoredConfig.replace(restconf, JsonNodeFactory.instance.objectNode());
    }

    private String oko(Object... arguments) {
        return OkoCommand.succeed(Stream.concat(Stream.of(arguments), Stream.of("--state", controller.state()))
            .map(Object::toString).toArray(String[]::new));
    }

    private Map<Path, String> export(String name) throws IOException {
        oko("export", folder.resolve(name));
        Map<Path, String> files = new TreeMap<>();
        for (Path file : Folders.files(folder.resolve(name))) {
            files.put(folder.resolve(name).relativize(file), Files.readString(file));
        }
        return files;
    }

    private static Stream<String> addresses(int seed, int count) {
        return new Random(seed).ints(0, 1 << 28).distinct().limit(count)
            .mapToObj(bits ->
                16 + (bits >> 24) + "." + (bits >> 16 & 255) + "." + (bits >> 8 & 255) + "." + (bits & 255));
    }

    private static String policy(int seed) {
        return json("{'name':'large','address-set':[{'name':'s','prefix':[%s]}]}",
            addresses(seed, 70_000).collect(Collectors.joining("','", "'", "'")));
    }

    @Test
    void thePageRunsAndAnUnconfirmedApplyIsRolledBack() throws IOException {
        DocRunner.run(controller, "docs/config-files.md", Map.of("TMPDIR", folder.toString(),
            "OKO_ANTI_DDOS_WEBHOOK_OPS_URL", controller.settings().httpUrl() + "/hook"), commands -> { });
        Map<Path, String> before = export("site");
        Files.delete(folder.resolve("site/oko-firewall.yaml"));

        assertThat(oko("apply", folder.resolve("site"), "--confirm-within", 1)).contains("Made 1 change.");

        eventually(() -> restconf.get("oko-config:trial").isMissingNode());
        assertThat(export("site")).isEqualTo(before);
    }

    @Test
    void exportApplyToAnEmptyControllerAndExportAgainGiveTheSameFilesAndSoDoesABackup() throws IOException {
        oko("restore", "--config-only", SAMPLE);
        restconf.rpc("oko-firewall:commit-policy", "{\"policy\": [" + policy(1) + "]}");
        restconf.rpc("oko-sets:upload-set", JsonNodeFactory.instance.objectNode().put("name", "bad").put("list",
            addresses(2, 100_000).collect(Collectors.joining("\n")).getBytes(StandardCharsets.UTF_8)).toString());
        Map<Path, String> first = export("first");
        oko("backup", folder.resolve("backup.zip"));
        assertThat(first).hasSize(7);
        assertThat(first.get(Path.of("oko-firewall.yaml")).lines().count()).isGreaterThan(70_000);

        empty();
        assertThat(export("none")).hasSize(1);
        OkoCommand.succeed("apply", folder.resolve("first").toString(), "--url", controller.settings().httpUrl(),
            "--password-file", controller.secrets().folder().resolve("admin.password").toString());
        assertThat(export("second")).isEqualTo(first);

        empty();
        oko("restore", "--config-only", folder.resolve("backup.zip"));
        assertThat(export("third")).isEqualTo(first);
    }

    @Test
    void aReleasedBackupWhoseOldRevisionsAreLargeRestoresAgainAndAgain() throws IOException {
        for (int round = 0; round < 2; round++) {
            ObjectNode config;
            try (Archive sample = Archive.open(SAMPLE)) {
                config = sample.config();
            }
            ArrayNode revisions = config.withArray("/oko-firewall:firewall-history/policy").addObject()
                .put("name", "large").putArray("revision");
            for (int number = 1; number <= 2; number++) {
                ByteArrayOutputStream document = new ByteArrayOutputStream();
                try (GZIPOutputStream out = new GZIPOutputStream(document)) {
                    out.write(policy(10 * round + number).getBytes(StandardCharsets.UTF_8));
                }
                assertThat(document.size()).isGreaterThan(240 << 10);
                revisions.addObject().put("number", number).put("time", "2026-01-01T00:00:00Z").put("comment", "")
                    .put("document", document.toByteArray());
            }
            Archive.write(folder.resolve("old.zip"), config, folder.resolve("no-history"), Instant.EPOCH);

            oko("restore", folder.resolve("old.zip"));

            assertThat(StoredConfig.read(restconf).findValuesAsText("document"))
                .containsAll(revisions.findValuesAsText("document"));
        }
    }

    @Test
    void aViewerMayCallNoneOfTheRpcs() {
        Restconf viewer = restconf.as(Secrets.VIEWER, controller.secrets().password(Secrets.VIEWER));
        assertThat(List.of("send-part", "fetch-part", "export-config", "apply-config", "confirm-config", "dump-config",
            "restore-config")).allMatch(rpc -> viewer.tryRpc("oko-config:" + rpc, "{}").status() == 403);
    }
}
