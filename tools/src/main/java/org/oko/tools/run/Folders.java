package org.oko.tools.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.oko.cli.Cleanup;

/** Whole-folder file operations. */
public final class Folders {
    private Folders() {
    }

    /** A new private folder that is deleted when this process exits. */
    public static Path temporary(String prefix) {
        try {
            Path folder = Files.createTempDirectory(prefix);
            Cleanup.afterAllOthers(() -> delete(folder));
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes a folder that only its owner can enter. */
    public static Path createPrivate(Path folder) throws IOException {
        return Files.setPosixFilePermissions(Files.createDirectories(folder),
            PosixFilePermissions.fromString("rwx------"));
    }

    public static void createParents(Path file) throws IOException {
        Files.createDirectories(file.toAbsolutePath().resolve("..").normalize());
    }

    /** Every regular file below a folder, sorted. */
    public static List<Path> files(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).sorted().toList();
        }
    }

    public static void delete(Path folder) {
        if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
