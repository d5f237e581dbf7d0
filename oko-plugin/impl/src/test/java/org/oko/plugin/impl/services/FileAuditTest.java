package org.oko.plugin.impl.services;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileAuditTest {
    private static final InstantSource NOON = InstantSource.fixed(Instant.parse("2026-01-02T12:00:00.123456Z"));

    @Test
    void aUsersTextCannotForgeALine(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("audit/audit.log");
        FileAudit audit = new FileAudit(file, 1 << 20, NOON);

        audit.record("ad\tmin", "bypass\nforged é");
        audit.record("withdrew");

        assertThat(Files.readAllLines(file)).containsExactly(
            "2026-01-02T12:00:00.123Z\tad\\u0009min\tbypass\\u000aforged é",
            "2026-01-02T12:00:00.123Z\tcontroller\twithdrew");
    }

    @Test
    void tenantsLinesPushOutNoneOfTheOperators(@TempDir Path folder) {
        FileAudit audit = new FileAudit(folder.resolve("audit.log"), 1, NOON);
        audit.record("admin", "bypass");

        for (int change = 1; change <= 9; change++) {
            audit.ofTenants().record("alice", "change " + change);
        }

        assertThat(folder.resolve("audit.log")).content().endsWith("bypass\n");
        assertThat(folder.resolve("tenants.log")).content().endsWith("change 9\n");
    }

    @Test
    void onlyTheNewestFilesAreKept(@TempDir Path folder) {
        FileAudit audit = new FileAudit(folder.resolve("audit.log"), 1, NOON);

        for (int change = 1; change <= 9; change++) {
            audit.record("change " + change);
        }

        assertThat(folder.toFile().list()).hasSize(FileAudit.KEPT_FILES);
        assertThat(folder.resolve("audit.log")).content().endsWith("change 9\n");
        assertThat(folder.resolve("audit.log.4")).content().endsWith("change 5\n");
    }
}
