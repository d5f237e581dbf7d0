package org.oko.bpf;

import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.map.MemoryMap;

/**
 * A map, as the control plane sees it. It is not thread-safe: its owner keeps these calls apart from each other and
 * from runs of the programs that use it. Keys and values of the wrong size throw a {@link BpfException}.
 */
public interface BpfMap {
    int OK = 0;
    /** The type of map has no such operation. */
    int UNSUPPORTED = -2;
    int FULL = -4;
    int ABSENT = -4;
    /** The index is past the end of an array. */
    int OUT_OF_RANGE = -5;

    /** Makes an empty map. The clock, in nanoseconds, is the one that programs see. */
    static BpfMap create(MapDef def, LongSupplier clock) {
        return MemoryMap.create(def, clock);
    }

    MapDef def();

    /** A copy of the value. A sketch takes an item and answers with a little-endian 32-bit number. */
    byte @Nullable [] lookup(byte[] key);

    int update(byte[] key, byte[] value);

    int delete(byte[] key);

    /** Adds an item to a sketch or a record to a queue. */
    int add(byte[] value);

    /** The number of entries that a dump would give. */
    int size();

    /** Removes every entry; an array goes back to zeros. */
    void clear();

    /**
     * Visits up to {@code limit} entries, with copies of key and value. An entry that stays in the map from the first
     * call to the last is visited once.
     *
     * @param cursor 0, or what the last call returned
     * @return the cursor to go on from, or -1 at the end
     */
    int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor);

    default boolean dumpable() {
        return !def().type().isSketch();
    }

    default void forEach(BiConsumer<byte[], byte[]> visitor) {
        scan(0, Integer.MAX_VALUE, visitor);
    }

    default void drain(BiConsumer<byte[], byte[]> visitor) {
        forEach(visitor);
        clear();
    }
}
