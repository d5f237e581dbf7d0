package org.oko.dapper.core.history;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.h2.mvstore.MVStoreException;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.query.Filter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Samples on disk, in files named after the time at which they were begun. Room is made by deleting the oldest file,
 * which frees exactly its size and needs no compaction. For one thread at a time.
 */
public final class History implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(History.class);
    private static final String SUFFIX = ".mv.db";
    /** Each file holds about this part of the allowed size and age. */
    private static final int PARTS = 8;
    /** Samples in one write: few enough for the smallest allowed history to stay in bounds. */
    private static final int SAMPLES_A_WRITE = 2000;

    private final Path folder;
    private final NavigableSet<Long> starts = new TreeSet<>();
    // The newest file, once this process has written. An earlier process's file is never written again.
    private @Nullable Segment current;

    public History(Path folder) {
        this.folder = folder;
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                files.map(file -> file.toFile().getName()).filter(name -> name.matches("\\d{1,18}\\.mv\\.db"))
                    .forEach(name -> starts.add(Long.parseLong(name.replace(SUFFIX, ""))));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Stores chunks, each with at least one sample, and enforces the retention even if there are none. */
    public void append(List<Detail> chunks, long nowMillis, Retention retention) throws IOException {
        int from = 0;
        do {
            int to = from;
            for (int samples = 0; to < chunks.size() && samples < SAMPLES_A_WRITE; to++) {
                samples += chunks.get(to).samples().size() + 4;
            }
            if (current != null && (size(starts.last()) >= retention.bytes() / PARTS
                    || nowMillis - starts.last() >= retention.age().toMillis() / PARTS)) {
                close();
            }
            if (to > from) {
                write(chunks.subList(from, to), nowMillis);
            }
            trim(nowMillis, retention);
            from = to;
        } while (from < chunks.size());
    }

    private void write(List<Detail> chunks, long nowMillis) throws IOException {
        try {
            if (current == null) {
                long start = starts.isEmpty() ? nowMillis : Math.max(nowMillis, starts.last() + 1);
                Files.createDirectories(folder);
                starts.add(start);
                current = new Segment(file(start), true);
            }
            current.append(chunks);
        } catch (MVStoreException e) {
            // A store that failed has closed itself. The next write begins a new file.
            current = null;
            throw new IOException("cannot write to " + folder + ": " + e.getMessage(), e);
        }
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

    public long bytes() {
        return starts.stream().mapToLong(this::size).sum();
    }

    /** Visits chunks, newest first, until the visitor says stop. Returns whether all were visited. */
    public boolean search(Filter.Period period, Predicate<Ends> wanted, Predicate<Detail> visitor) {
        return starts.descendingSet().stream()
            .allMatch(start -> inspect(start, segment -> segment.search(period, wanted, visitor)));
    }

    /** Visits the chunks of one flow, oldest first. */
    public void read(long id, Consumer<Detail> visitor) {
        for (long start : starts) {
            inspect(start, segment -> {
                segment.read(id, visitor);
                return true;
            });
        }
    }

    private boolean inspect(long start, Predicate<Segment> reader) {
        if (current != null && start == starts.last()) {
            return reader.test(current);
        }
        if (size(start) == 0) {
            return true;
        }
        try (Segment segment = new Segment(file(start), false)) {
            return reader.test(segment);
        } catch (MVStoreException | IllegalArgumentException e) {
            LOG.warn("Passing over the unreadable history file {}: {}", file(start), e.getMessage());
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
    public void close() {
        Segment open = current;
        current = null;
        if (open != null) {
            open.close();
        }
    }
}
