package org.oko.app.history;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStoreException;
import org.oko.packet.IpPrefix;

/**
 * Records on disk, in files named after the time at which they were begun. Room is made by deleting the oldest file,
 * which frees exactly its size and needs no compaction. A damaged file is set aside, and costs only its own records.
 * A file reuses no space for 45 seconds, so a backup may copy it while it is in use.
 */
public final class History<T> implements AutoCloseable {
    private static final String SUFFIX = ".mv.db";
    /** Each file holds about this part of the allowed size and age. */
    private static final int PARTS = 8;
    /** Few enough for the smallest allowed history to stay in bounds. */
    private static final int BYTES_A_WRITE = 48 << 10;
    private static final int ADOPTED_BYTES_A_WRITE = 1 << 20;

    private final Path folder;
    private final RecordFormat<T> format;
    private final NavigableSet<Long> starts = new TreeSet<>();
    // The newest file, once this process has written. An earlier process's file is never written again.
    private @Nullable Segment<T> current;

    public History(Path folder, RecordFormat<T> format) {
        this.folder = folder;
        this.format = format;
        namesIn(folder).filter(name -> name.matches("\\d{1,18}\\.mv\\.db"))
            .forEach(name -> starts.add(Long.parseLong(name.replace(SUFFIX, ""))));
    }

    static Stream<String> namesIn(Path folder) {
        return Stream.ofNullable(folder.toFile().list()).flatMap(Stream::of);
    }

    /** Stores the records, and enforces the retention even if there are none. */
    public synchronized void append(List<T> records, long nowMillis, Retention retention) throws IOException {
        Iterator<T> left = records.iterator();
        do {
            if (current != null && (size(starts.last()) >= retention.bytes() / PARTS
                    || nowMillis - starts.last() >= retention.age().toMillis() / PARTS)) {
                close();
            }
            if (left.hasNext()) {
                write(left, nowMillis);
            }
            trim(nowMillis, retention);
        } while (left.hasNext());
    }

    /**
     * Takes over the records of a store of another format, before the first {@link #append}. Adopting the same store
     * again replaces them, so the caller may delete it afterwards and need not fear a crash in between.
     */
    public synchronized void adopt(Path store, Iterator<T> records) throws IOException {
        long start = Files.getLastModifiedTime(store).toMillis();
        Files.createDirectories(folder);
        Files.deleteIfExists(file(start));
        starts.add(start);
        try (Segment<T> segment = new Segment<>(file(start), format, true)) {
            while (records.hasNext()) {
                segment.append(records, ADOPTED_BYTES_A_WRITE);
            }
        } catch (MVStoreException e) {
            throw unwritable(e);
        }
    }

    private void write(Iterator<T> records, long nowMillis) throws IOException {
        try {
            if (current == null) {
                long start = starts.isEmpty() ? nowMillis : Math.max(nowMillis, starts.last() + 1);
                Files.createDirectories(folder);
                starts.add(start);
                current = new Segment<>(file(start), format, true);
            }
            current.append(records, BYTES_A_WRITE);
        } catch (MVStoreException e) {
            // A store that failed has closed itself. The next write begins a new file.
            current = null;
            throw unwritable(e);
        }
    }

    private IOException unwritable(MVStoreException cause) {
        return new IOException("cannot write to " + folder + ": " + cause.getMessage(), cause);
    }

    private void trim(long nowMillis, Retention retention) throws IOException {
        long age = retention.age().toMillis();
        for (long bytes = bytes(); starts.size() > (current == null ? 0 : 1);) {
            long oldest = starts.first();
            if (bytes <= retention.bytes() && oldest + age / PARTS + age > nowMillis) {
                return;
            }
            bytes -= size(oldest);
            Files.deleteIfExists(file(oldest));
            starts.remove(oldest);
        }
    }

    public synchronized long bytes() {
        return starts.stream().mapToLong(this::size).sum();
    }

    /** The time before which records may have been deleted for their age, or to make room. */
    public synchronized long keptSince(long nowMillis, Retention retention) {
        long byAge = nowMillis - retention.age().toMillis() - retention.age().toMillis() / PARTS;
        return bytes() > retention.bytes() - 2 * retention.bytes() / PARTS ? Math.max(byAge, starts.first()) : byAge;
    }

    /** Visits the records of a period, and of an address unless that is null. The newest file comes first. */
    public void search(Period period, @Nullable IpPrefix address, Consumer<T> visitor) {
        scan(period, stored -> true, record -> {
            if (address == null || format.concerns(record, address)) {
                visitor.accept(record);
            }
            return true;
        });
    }

    /**
     * As {@link #search}, for a caller that can pass over a record by its first bytes, or may want to stop.
     *
     * @return whether the visitor went on to the end
     */
    public synchronized boolean scan(Period period, Predicate<ByteBuffer> wanted, Predicate<T> visitor) {
        return List.copyOf(starts.descendingSet()).stream()
            .allMatch(start -> inspect(start, segment -> segment.search(period, wanted, visitor)));
    }

    /** Visits the records with an id, oldest first. */
    public synchronized void read(long id, Consumer<T> visitor) {
        for (long start : List.copyOf(starts)) {
            inspect(start, segment -> {
                segment.read(id, visitor);
                return true;
            });
        }
    }

    private boolean inspect(long start, Predicate<Segment<T>> reader) {
        if (current != null && start == starts.last()) {
            return reader.test(current);
        }
        if (size(start) == 0) {
            return true;
        }
        try (Segment<T> segment = new Segment<>(file(start), format, false)) {
            return reader.test(segment);
        } catch (MVStoreException e) {
            if (e.getErrorCode() == DataUtils.ERROR_FILE_LOCKED || e.getCause() instanceof ClosedChannelException) {
                throw new IllegalStateException(file(start) + " cannot be read now: " + e.getMessage(), e);
            }
            starts.remove(start);
            Damage.setAside(file(start), e);
            return true;
        }
    }

    private Path file(long start) {
        return folder.resolve(start + SUFFIX);
    }

    private long size(long start) {
        return file(start).toFile().length();
    }

    @Override
    public synchronized void close() {
        Segment<T> open = current;
        current = null;
        if (open != null) {
            open.close();
        }
    }
}
