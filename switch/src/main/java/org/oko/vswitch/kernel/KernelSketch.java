package org.oko.vswitch.kernel;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.map.Lookup3;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Words;

/** A Bloom filter or a count-min sketch: 32-bit cells in one block, laid out as in the other datapath. */
final class KernelSketch extends KernelMap {
    private final ByteBuffer cells;

    KernelSketch(MapDef def, MapHandle handle) {
        super(def, handle);
        cells = handle.memory();
    }

    static boolean isBloom(MapDef def) {
        return def.type() == MapType.BLOOM_FILTER;
    }

    /** The number of bits in a Bloom filter, or of cells in a sketch's row. */
    static int width(MapDef def) {
        return isBloom(def) ? def.maxEntries() * Byte.SIZE : def.maxEntries();
    }

    static int bytes(MapDef def) {
        return isBloom(def) ? def.maxEntries() + 3 & ~3 : def.maxEntries() * def.hashFunctions() * Integer.BYTES;
    }

    @Override
    public byte[] lookup(byte[] key) {
        long least = Long.MAX_VALUE;
        for (int row = 0; row < def().hashFunctions(); row++) {
            int column = column(key(key), row);
            int cell = (int) Words.INTS.getVolatile(cells, offset(row, column));
            least = Math.min(least, isBloom(def()) ? cell >>> column & 1 : Integer.toUnsignedLong(cell));
        }
        return Arrays.copyOf(MapHandle.ints((int) least), def().resultSize());
    }

    @Override
    public int add(byte[] value) {
        for (int row = 0; row < def().hashFunctions(); row++) {
            int column = column(value(value), row);
            if (isBloom(def())) {
                Words.INTS.getAndBitwiseOr(cells, offset(row, column), 1 << column);
            } else {
                Words.INTS.getAndAdd(cells, offset(row, column), 1);
            }
        }
        return OK;
    }

    @Override
    public int size() {
        return 0;
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return -1;
    }

    @Override
    public void drain(BiConsumer<byte[], byte[]> visitor) {
        for (int at = 0; at < cells.limit(); at += Integer.BYTES) {
            cells.putInt(at, 0);
        }
    }

    private int column(byte[] item, int row) {
        return Integer.remainderUnsigned(Lookup3.column(Lookup3.hash(item, 0, item.length), row), width(def()));
    }

    private int offset(int row, int column) {
        return (isBloom(def()) ? column >>> 5 : row * width(def()) + column) * Integer.BYTES;
    }
}
