package org.oko.bpf.map;

import java.util.Arrays;
import java.util.function.BiConsumer;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;

/**
 * A Bloom filter of {@code maxEntries} bytes, or a count-min sketch with {@code maxEntries} counters for each hash
 * function. A lookup leaves its answer in the one value, where the next lookup overwrites it.
 */
final class Sketch extends MemoryMap {
    private final boolean bloom;
    private final int width;
    private final int[] cells;

    Sketch(MapDef def) {
        super(def, def.resultSize());
        bloom = def.type() == MapType.BLOOM_FILTER;
        width = bloom ? def.maxEntries() * Byte.SIZE : def.maxEntries();
        cells = new int[bloom ? Math.ceilDiv(def.maxEntries(), Integer.BYTES) : width * def.hashFunctions()];
    }

    @Override
    public int find(byte[] item, int itemAt) {
        long hash = Lookup3.hash(item, itemAt, def().valueSize());
        long least = Long.MAX_VALUE;
        for (int row = 0; row < def().hashFunctions(); row++) {
            int column = Integer.remainderUnsigned(Lookup3.column(hash, row), width);
            int cell = bloom ? cells[column >>> 5] >>> column & 1 : cells[row * width + column];
            least = Math.min(least, Integer.toUnsignedLong(cell));
        }
        Arrays.fill(values(), (byte) 0);
        Bytes.set(values(), 0, Integer.BYTES, least);
        return 0;
    }

    @Override
    public int append(byte[] item, int itemAt) {
        long hash = Lookup3.hash(item, itemAt, def().valueSize());
        for (int row = 0; row < def().hashFunctions(); row++) {
            int column = Integer.remainderUnsigned(Lookup3.column(hash, row), width);
            if (bloom) {
                cells[column >>> 5] |= 1 << column;
            } else {
                cells[row * width + column]++;
            }
        }
        return OK;
    }

    @Override
    public int size() {
        return 0;
    }

    @Override
    public void clear() {
        Arrays.fill(cells, 0);
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return -1;
    }
}
