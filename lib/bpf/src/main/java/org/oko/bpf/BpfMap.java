package org.oko.bpf;

import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.map.MemoryMap;
import org.oko.bpf.map.PrefixMap;

/**
 * A map, as the control plane sees it. It is not thread-safe: its owner keeps these calls apart from each other and
 * from runs of the programs that use it. Keys and values of the wrong size throw a {@link BpfException}.
 */
public interface BpfMap {
    int OK = MemoryMap.OK;
    /** The type of map has no such operation. */
    int UNSUPPORTED = MemoryMap.UNSUPPORTED;
    int FULL = MemoryMap.FULL;
    int ABSENT = MemoryMap.ABSENT;
    /** The index is past the end of an array. */
    int OUT_OF_RANGE = MemoryMap.OUT_OF_RANGE;

    /** A map of the virtual machine, behind the checks and copies that the control plane needs. */
    record InMemory(MemoryMap memory) implements BpfMap {
        @Override
        public MapDef def() {
            return memory.def();
        }

        @Override
        public byte @Nullable [] lookup(byte[] key) {
            int at = memory.find(def().requireSize("key", key, def().lookupSize()), 0);
            return at < 0 ? null : Arrays.copyOfRange(memory.values(), at, at + def().resultSize());
        }

        @Override
        public int update(byte[] key, byte[] value) {
            return memory.put(def().requireSize("key", key, def().keySize()), 0,
                def().requireSize("value", value, def().valueSize()), 0);
        }

        @Override
        public int delete(byte[] key) {
            return memory.remove(def().requireSize("key", key, def().keySize()), 0);
        }

        @Override
        public int add(byte[] value) {
            return memory.append(def().requireSize("value", value, def().valueSize()), 0);
        }

        @Override
        public int size() {
            return memory.size();
        }

        @Override
        public void clear() {
            memory.clear();
        }

        @Override
        public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
            return memory.scan(cursor, limit, visitor);
        }

        /** Of a prefix map only. */
        public Prefixes prefixes() {
            return ((PrefixMap) memory).prefixes();
        }

        /** Gives a prefix map new contents. */
        public void fill(Prefixes contents) {
            ((PrefixMap) memory).fill(contents);
        }
    }

    /** Makes an empty map. The clock, in nanoseconds, is the one that programs see. */
    static BpfMap create(MapDef def, LongSupplier clock) {
        return new InMemory(MemoryMap.create(def, clock));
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
