package org.oko.plugin.admin.config;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.UUID;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Parcel;
import org.slf4j.LoggerFactory;

/** Parcels on their way in or out, as private temporary files, since the body of one request is bounded. */
final class Transfers implements AutoCloseable {
    private static final int PART_BYTES = 4 << 20;
    private static final long MAX_BYTES = 4L << 30;
    private static final int AT_ONCE = 16;
    private static final Duration IDLE = Duration.ofMinutes(10);

    /** The input of {@code send-part} and of {@code fetch-part}. */
    record Part(@Nullable String transfer, long offset, byte @Nullable [] data) {
    }

    record Fetched(byte[] data, boolean last) {
    }

    interface Filler {
        void fill(Parcel.Writer parcel) throws IOException;
    }

    interface User<T> {
        T use(Parcel parcel) throws IOException;
    }

    private final Cache<String, Path> files = CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(AT_ONCE)
        .expireAfterAccess(IDLE).<String, Path>removalListener(removal -> {
            if (removal.wasEvicted()) {
                delete(removal.getValue());
            }
        }).build();

    /** Returns the transfer's name. */
    String receive(Part part) {
        try {
            String name = part.transfer() == null ? keep(create()) : part.transfer();
            Path file = known(files.getIfPresent(name));
            byte[] data = part.data() == null ? new byte[0] : part.data();
            if (part.offset() != Files.size(file)) {
                throw new IllegalArgumentException("the next part starts at " + Files.size(file));
            }
            if (part.offset() + data.length > MAX_BYTES) {
                throw new IllegalArgumentException("a transfer has at most " + (MAX_BYTES >> 30) + " GiB");
            }
            Files.write(file, data, StandardOpenOption.APPEND);
            return name;
        } catch (IOException e) {
            throw new UncheckedIOException("the controller cannot keep what was sent: " + e.getMessage(), e);
        }
    }

    Fetched send(Part part) {
        String name = String.valueOf(part.transfer());
        Path file = known(files.getIfPresent(name));
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(Math.min(part.offset(), Files.size(file)));
            byte[] data = in.readNBytes(PART_BYTES);
            boolean last = in.read() < 0;
            if (last) {
                delete(files.asMap().remove(name));
            }
            return new Fetched(data, last);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes a parcel that waits to be fetched, and returns its name. */
    String offer(Filler filler) {
        Path file = null;
        try {
            file = create();
            try (Parcel.Writer parcel = new Parcel.Writer(file)) {
                filler.fill(parcel);
            }
            String name = keep(file);
            file = null;
            return name;
        } catch (IOException e) {
            throw new UncheckedIOException("the controller cannot pack its config: " + e.getMessage(), e);
        } finally {
            delete(file);
        }
    }

    /** Uses up a parcel that was sent. */
    <T> T take(String name, User<T> user) {
        Path file = known(files.asMap().remove(String.valueOf(name)));
        try (Parcel parcel = new Parcel(file)) {
            return user.use(parcel);
        } catch (IOException e) {
            throw new IllegalArgumentException("what was sent cannot be used: " + e.getMessage(), e);
        } finally {
            delete(file);
        }
    }

    void dropIdle() {
        files.cleanUp();
    }

    private static Path create() throws IOException {
        return Files.createTempFile("oko-transfer", ".zip");
    }

    private String keep(Path file) {
        String name = UUID.randomUUID().toString();
        files.put(name, file);
        return name;
    }

    private static Path known(@Nullable Path file) {
        if (file == null) {
            throw new NoSuchElementException("this node has no such transfer: it has expired, or was made on another "
                + "node. Try again, with the address of one node");
        }
        return file;
    }

    private static void delete(@Nullable Path file) {
        try {
            if (file != null) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Transfers.class).warn("{} was not deleted", file, e);
        }
    }

    @Override
    public void close() {
        files.asMap().values().forEach(Transfers::delete);
        files.invalidateAll();
    }
}
