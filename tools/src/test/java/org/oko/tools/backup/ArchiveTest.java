package org.oko.tools.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.cli.BadInputException;

class ArchiveTest {
    private final ObjectNode config = JsonNodeFactory.instance.objectNode();
    private final byte[] history = new byte[3000];

    @TempDir
    Path folder;
    private Path file;

    @BeforeEach
    void write() throws IOException {
        config.putObject("oko:config").put("note", "caf\u00e9");
        new Random(1).nextBytes(history);
        Files.write(Files.createDirectories(folder.resolve("data/dapper")).resolve("flows.mv.db"), history);
        file = folder.resolve("backup.zip");
        Archive.write(file, config, folder.resolve("data"), Instant.EPOCH);
    }

    private void assertWhole(Archive archive) throws IOException {
        assertThat(archive.config()).isEqualTo(config);
        archive.extractHistory("dapper", folder.resolve("out"));
        assertThat(folder.resolve("out/flows.mv.db")).hasBinaryContent(history);
    }

    @Test
    void whatIsWrittenComesBackAndOnlyItsOwnerCanReadIt() throws IOException {
        try (Archive archive = Archive.open(file)) {
            assertThat(archive.historyFolders()).containsExactly("dapper");
            assertWhole(archive);
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file))).isEqualTo("rw-------");
    }

    @Test
    void aFlippedBitInTheHistoryOrACutOffFileIsRefused() throws IOException {
        byte[] good = Files.readAllBytes(file);
        Random random = new Random(2);
        for (int round = 0; round < 40; round++) {
            byte[] bad = round % 2 == 0 ? Arrays.copyOf(good, random.nextInt(good.length - 1) + 1) : good.clone();
            bad[Math.min(bad.length - 1, 600 + random.nextInt(2000))] ^= 4;
            Path damaged = Files.write(folder.resolve("damaged" + round), bad);
            assertThatThrownBy(() -> Archive.open(damaged)).isInstanceOf(BadInputException.class)
                .hasMessageContaining("not a usable backup");
        }
    }

    @ParameterizedTest
    @CsvSource({"3, history/dapper/a, format is 3", "1, history/dapper/../../a, not a plain file name"})
    void aLaterFormatAndPathsThatLeaveTheFolderAreRefused(int format, String entry, String cause) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(file))) {
            for (String name : List.of("manifest.json", "config.json", entry)) {
                out.putNextEntry(new ZipEntry(name));
                out.write(("{\"format\":" + format + "}").getBytes(StandardCharsets.UTF_8));
            }
        }
        assertThatThrownBy(() -> Archive.open(file)).isInstanceOf(BadInputException.class).hasMessageContaining(cause);
    }
}
