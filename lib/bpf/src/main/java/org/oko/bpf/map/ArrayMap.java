package org.oko.bpf.map;

import java.util.Arrays;
import java.util.function.BiConsumer;
import org.oko.bpf.MapDef;

/** Values under 64-bit indexes. Every entry exists, and starts as zeros. */
final class ArrayMap extends MemoryMap {
    ArrayMap(MapDef def) {
        super(def, def.maxEntries() * def.valueSize());
    }

    @Override
    public int find(byte[] key, int keyAt) {
        long index = (long) Bytes.LONGS.get(key, keyAt);
        return index < 0 || index >= size() ? -1 : (int) index * def().valueSize();
    }

    @Override
    public int put(byte[] key, int keyAt, byte[] value, int valueAt) {
        int at = find(key, keyAt);
        if (at < 0) {
            return OUT_OF_RANGE;
        }
        System.arraycopy(value, valueAt, values(), at, def().valueSize());
        return OK;
    }

    @Override
    public int size() {
        return def().maxEntries();
    }

    @Override
    public void clear() {
        Arrays.fill(values(), (byte) 0);
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return scanDense(cursor, limit, slot -> {
            byte[] key = new byte[Long.BYTES];
            Bytes.set(key, 0, Long.BYTES, slot);
            return key;
        }, visitor);
    }
}
