package org.oko.dapper.core.history;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.h2.mvstore.type.LongDataType;
import org.h2.mvstore.type.StringDataType;
import org.h2.store.fs.FilePath;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.query.Filter;

/** One file of the history: chunks in the order of their last sample, and an index by flow. */
final class Segment implements AutoCloseable {
    /** A chunk's key is its time in milliseconds, followed by this many bits of a counter. */
    private static final int COUNTER_BITS = 20;
    private static final long LATEST_MILLIS = (Long.MAX_VALUE >> COUNTER_BITS) - 1;
    private static final String LONGEST_SPAN = "longest-span";
    private static final int CACHE_MEGABYTES = 4;

    private final MVStore store;
    private final MVMap<Long, byte[]> chunks;
    private final MVMap<String, Long> index;
    private final MVMap<String, Long> facts;
    private long counter;

    Segment(Path file, boolean writable) {
        // Through FilePath: H2's classes deadlock if MVStore starts to load them while AAA's JDBC connection does.
        MVStore.Builder builder = new MVStore.Builder().fileName(FilePath.get(file.toString()).toString())
            .autoCommitDisabled().compress().cacheSize(CACHE_MEGABYTES);
        store = (writable ? builder : builder.readOnly()).open();
        chunks = store.openMap("chunks", new MVMap.Builder<Long, byte[]>().keyType(LongDataType.INSTANCE)
            .valueType(ByteArrayDataType.INSTANCE));
        index = numbers("index");
        facts = numbers("facts");
        store.commit();
    }

    private MVMap<String, Long> numbers(String name) {
        return store.openMap(name,
            new MVMap.Builder<String, Long>().keyType(StringDataType.INSTANCE).valueType(LongDataType.INSTANCE));
    }

    void append(List<Detail> batch) {
        long longest = facts.getOrDefault(LONGEST_SPAN, 0L);
        for (Detail chunk : batch) {
            long end = chunk.samples().getLast().endMillis();
            long key = firstKey(end) + counter++ % (1 << COUNTER_BITS);
            chunks.put(key, Chunks.write(chunk));
            index.put(hex(chunk.summary().id()) + hex(key), key);
            longest = Math.max(longest, end - chunk.samples().getFirst().startMillis());
        }
        facts.put(LONGEST_SPAN, longest);
        store.commit();
    }

    /** Visits, newest first, the chunks that may lie in the period. Returns false if the visitor said stop. */
    boolean search(Filter.Period period, Predicate<Ends> wanted, Predicate<Detail> visitor) {
        long latestEnd = Math.min(period.toMillis(), LATEST_MILLIS) + facts.getOrDefault(LONGEST_SPAN, 0L);
        Cursor<Long, byte[]> cursor = chunks.cursor(firstKey(latestEnd + 1), firstKey(period.fromMillis()), true);
        while (cursor.hasNext()) {
            cursor.next();
            ByteBuffer bytes = ByteBuffer.wrap(cursor.getValue());
            Ends ends = Chunks.readEnds(bytes);
            if (wanted.test(ends) && !visitor.test(Chunks.readRest(ends, bytes))) {
                return false;
            }
        }
        return true;
    }

    /** Visits the chunks of one flow, oldest first. */
    void read(long id, Consumer<Detail> visitor) {
        Cursor<String, Long> cursor = index.cursor(hex(id), hex(id) + hex(-1), false);
        while (cursor.hasNext()) {
            cursor.next();
            ByteBuffer bytes = ByteBuffer.wrap(chunks.get(cursor.getValue()));
            visitor.accept(Chunks.readRest(Chunks.readEnds(bytes), bytes));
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
