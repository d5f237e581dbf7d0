package org.oko.plugin.odl.mdsal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;

/**
 * Disk space set aside for the journal. Controller 11.0.2 writes it through a mapping of a sparse file, so on a full
 * disk its writer dies of a bus error, and every later commit hangs. The reserve is given up a slice at a time, just
 * before a commit, so that whatever fills the disk cannot take it all.
 */
public final class JournalReserve {
    static final long SIZE = 32 << 20;
    /** Below this the disk counts as full. The largest commits that can be under way together fit in it. */
    static final long LOW = 16 << 20;
    static final int SLICE = 1 << 20;

    /** The bytes that can still be written. */
    public interface Space {
        long usable() throws IOException;
    }

    private final Path file;
    private final Space space;

    public JournalReserve(Path file, Space space) {
        this.file = file;
        this.space = space;
    }

    public boolean diskIsFull() {
        return usable() < LOW;
    }

    public long usable() {
        try {
            return space.usable();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Grows the reserve as far as the disk stays well clear of full. */
    public synchronized void refill() throws IOException {
        while (held() < SIZE && usable() >= 2 * LOW) {
            // Zeros take no room where the file system compresses.
            byte[] noise = new byte[SLICE];
            new SplittableRandom().nextBytes(noise);
            Files.write(file, noise, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
    }

    /** Frees a slice if there is not that much room already. Returns whether one small commit now fits. */
    public synchronized boolean makeRoom() throws IOException {
        long lacking = SLICE - usable();
        if (lacking > 0 && held() > 0) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.truncate(Math.max(0, channel.size() - lacking));
            }
        }
        return usable() >= SLICE / 2;
    }

    private long held() throws IOException {
        return Files.exists(file) ? Files.size(file) : 0;
    }
}
