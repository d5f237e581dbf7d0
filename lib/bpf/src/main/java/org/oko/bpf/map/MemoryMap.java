package org.oko.bpf.map;

import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import org.oko.bpf.MapDef;

/**
 * A map as the virtual machine sees it. All values lie in one array, so a program's pointer is an index into it. The
 * array may be replaced by a longer copy, but an index that was once valid stays in bounds, even after a delete.
 */
public abstract class MemoryMap {
    public static final int OK = 0;
    public static final int UNSUPPORTED = -2;
    public static final int FULL = -4;
    public static final int ABSENT = -4;
    public static final int OUT_OF_RANGE = -5;

    private final MapDef def;
    private byte[] values;

    MemoryMap(MapDef def, int initialBytes) {
        this.def = def;
        this.values = new byte[initialBytes];
    }

    public static MemoryMap create(MapDef def, LongSupplier clock) {
        return switch (def.type()) {
            case ARRAY -> new ArrayMap(def);
            case BLOOM_FILTER, COUNT_MIN -> new Sketch(def);
            case HASH -> new HashTable(def);
            case EXPIRING_HASH -> new ExpiringTable(def, clock);
            case QUEUE -> new RecordQueue(def);
            case PREFIX -> new PrefixMap(def);
        };
    }

    public final byte[] values() {
        return values;
    }

    /** The index of the key's value in {@link #values()}, or -1. */
    public abstract int find(byte[] key, int keyAt);

    public int put(byte[] key, int keyAt, byte[] value, int valueAt) {
        return UNSUPPORTED;
    }

    public int remove(byte[] key, int keyAt) {
        return UNSUPPORTED;
    }

    public int append(byte[] value, int valueAt) {
        return UNSUPPORTED;
    }

    public final MapDef def() {
        return def;
    }

    public abstract int size();

    public abstract void clear();

    /** Visits up to {@code limit} entries from a cursor, and returns the next cursor or -1. */
    public abstract int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor);

    final void growTo(int entries) {
        values = Arrays.copyOf(values, entries * def.valueSize());
    }

    final byte[] valueOf(int slot) {
        return Arrays.copyOfRange(values, slot * def.valueSize(), (slot + 1) * def.valueSize());
    }

    final void setValue(int slot, byte[] value, int valueAt) {
        System.arraycopy(value, valueAt, values, slot * def.valueSize(), def.valueSize());
    }

    /** A scan of a map whose entries fill the slots from 0 up. */
    final int scanDense(int cursor, int limit, IntFunction<byte[]> keyOf, BiConsumer<byte[], byte[]> visitor) {
        int end = (int) Math.min(size(), (long) cursor + limit);
        for (int slot = cursor; slot < end; slot++) {
            visitor.accept(keyOf.apply(slot), valueOf(slot));
        }
        return end < size() ? end : -1;
    }
}
