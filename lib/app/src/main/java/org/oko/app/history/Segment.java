package org.oko.app.history;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.MVStoreException;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;
import org.h2.mvstore.type.StringDataType;
import org.h2.store.fs.FilePath;

/** One file of the history: records in the order of their ends, and an index by id. */
final class Segment<T> implements AutoCloseable {
    /** A record's key is its time in milliseconds, followed by this many bits of a counter. */
    private static final int COUNTER_BITS = 20;
    private static final long LATEST_MILLIS = (Long.MAX_VALUE >> COUNTER_BITS) - 1;
    private static final String LONGEST_SPAN = "longest-span";
    private static final int CACHE_MEGABYTES = 4;

    private final RecordFormat<T> format;
    private final MVStore store;
    private final MVMap<Long, byte[]> records;
    private final MVMap<String, Long> index;
    private final MVMap<String, Long> facts;
    private long counter;

    Segment(Path file, RecordFormat<T> format, boolean writable) {
        this.format = format;
        // Through FilePath: H2's classes deadlock if MVStore starts to load them while AAA's JDBC connection does.
        MVStore.Builder builder = new MVStore.Builder().fileName(FilePath.get(file.toString()).toString())
            .autoCommitDisabled().compress().cacheSize(CACHE_MEGABYTES);
        store = (writable ? builder : builder.readOnly()).open();
        try {
            records = store.openMap("chunks", new MVMap.Builder<Long, byte[]>().keyType(LongDataType.INSTANCE)
                .valueType(ByteArrayDataType.INSTANCE));
            index = numbers("index");
            facts = numbers("facts");
            store.commit();
        } catch (MVStoreException e) {
            store.closeImmediately();
            throw e;
        }
    }

    private MVMap<String, Long> numbers(String name) {
        return store.openMap(name,
            new MVMap.Builder<String, Long>().keyType(StringDataType.INSTANCE).valueType(LongDataType.INSTANCE));
    }

    /** Takes records until they fill about that many bytes, and commits them. */
    void append(Iterator<T> batch, int bytes) {
        long longest = facts.getOrDefault(LONGEST_SPAN, 0L);
        for (int written = 0; written < bytes && batch.hasNext();) {
            T record = batch.next();
            long end = format.endMillis(record);
            long key = firstKey(end) + counter++ % (1 << COUNTER_BITS);
            byte[] stored = format.write(record);
            format.id(record).ifPresent(id -> index(id, key));
            records.put(key, stored);
            longest = Math.max(longest, end - format.startMillis(record));
            written += stored.length;
        }
        facts.put(LONGEST_SPAN, longest);
        store.commit();
    }

    private void index(long id, long key) {
        if (format.supersedes()) {
            for (Cursor<String, Long> earlier = entriesOf(id); earlier.hasNext();) {
                records.remove(index.remove(earlier.next()));
            }
        }
        index.put(hex(id) + hex(key), key);
    }

    /** Visits, newest first, the records that overlap the period. Returns false if the visitor said stop. */
    boolean search(Period period, Predicate<ByteBuffer> wanted, Predicate<T> visitor) {
        long latestEnd = Math.min(period.toMillis(), LATEST_MILLIS) + facts.getOrDefault(LONGEST_SPAN, 0L);
        Cursor<Long, byte[]> cursor = records.cursor(firstKey(latestEnd + 1), firstKey(period.fromMillis()), true);
        while (cursor.hasNext()) {
            cursor.next();
            if (decode(cursor.getValue(), wanted::test)) {
                T record = decode(cursor.getValue(), format::read);
                if (period.overlaps(format.startMillis(record), format.endMillis(record)) && !visitor.test(record)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Visits the records with an id, oldest first. */
    void read(long id, Consumer<T> visitor) {
        for (Cursor<String, Long> cursor = entriesOf(id); cursor.hasNext();) {
            cursor.next();
            visitor.accept(decode(records.get(cursor.getValue()), format::read));
        }
    }

    private Cursor<String, Long> entriesOf(long id) {
        return index.cursor(hex(id), hex(id) + hex(-1), false);
    }

    /** The store checks its own structure, but not the bytes of a value. */
    private static <R> R decode(byte[] stored, Function<ByteBuffer, R> reader) {
        try {
            return reader.apply(ByteBuffer.wrap(stored));
        } catch (RuntimeException e) {
            throw DataUtils.newMVStoreException(DataUtils.ERROR_FILE_CORRUPT, "A record is malformed: {0}", e);
        }
    }

    private static long firstKey(long millis) {
        return Math.clamp(millis, 0, LATEST_MILLIS) << COUNTER_BITS;
    }

    private static String hex(long number) {
        return HexFormat.of().toHexDigits(number);
    }

    @Override
    public void close() {
        store.close();
    }
}
