package org.oko.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** Folders that are slow to fill, kept between runs beside the fetched JDK and Maven. */
public final class Cache {
    /** Fills an empty folder. */
    @FunctionalInterface
    public interface Filler {
        void fill(Path folder) throws IOException;
    }

    private Cache() {
    }

    /** The folder of that name, filled by one process only, and again if that was interrupted. */
    public static Path folder(String name, Filler filler) {
        Path home = Installation.environment("OKO_CACHE").map(Path::of).orElse(Path.of(
            Installation.environment("XDG_CACHE_HOME").orElse(System.getProperty("user.home") + "/.cache"), "oko"));
        Path folder = home.resolve(name).toAbsolutePath();
        Path complete = folder.resolve(".complete");
        synchronized (Cache.class) {
            try (var lock = FileChannel.open(Files.createDirectories(home).resolve(name + ".lock"),
                    StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.exists(complete)) {
                    Folders.delete(folder);
                    filler.fill(Files.createDirectories(folder));
                    Files.createFile(complete);
                }
                return folder;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
