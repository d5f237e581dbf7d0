package org.oko.vswitch.kernel;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.MapDef;
import org.oko.bpf.map.Bytes;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Words;

/** An array, read and written in place. Each aligned 8 bytes of a value change at once. */
final class KernelArray extends KernelMap {
    private final ByteBuffer memory;

    KernelArray(MapDef def, MapHandle handle) {
        super(def, handle);
        memory = handle.memory();
    }

    @Override
    public byte @Nullable [] lookup(byte[] key) {
        int index = index(key);
        return index < 0 ? null : read(index, false);
    }

    @Override
    public int update(byte[] key, byte[] value) {
        int index = index(key);
        byte[] padded = Arrays.copyOf(value(value), handle().stride());
        for (int at = 0; index >= 0 && at < padded.length; at += Long.BYTES) {
            Words.LONGS.setVolatile(memory, index * padded.length + at, Bytes.get(padded, at, Long.BYTES));
        }
        return index < 0 ? OUT_OF_RANGE : OK;
    }

    @Override
    public int size() {
        return def().maxEntries();
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        int end = (int) Math.min(size(), (long) cursor + limit);
        IntStream.range(cursor, end).forEach(index -> visitor.accept(MapHandle.ints(index, 0), read(index, false)));
        return end < size() ? end : -1;
    }

    /** Each word is swapped for zero, so no atomic addition is lost. */
    @Override
    public void drain(BiConsumer<byte[], byte[]> visitor) {
        IntStream.range(0, size()).forEach(index -> visitor.accept(MapHandle.ints(index, 0), read(index, true)));
    }

    private int index(byte[] key) {
        long index = Bytes.get(key(key), 0, Long.BYTES);
        return index < 0 || index >= size() ? -1 : (int) index;
    }

    private byte[] read(int index, boolean clear) {
        byte[] padded = new byte[handle().stride()];
        for (int at = 0; at < padded.length; at += Long.BYTES) {
            int offset = index * padded.length + at;
            Bytes.set(padded, at, Long.BYTES, clear ? (long) Words.LONGS.getAndSet(memory, offset, 0L)
                : (long) Words.LONGS.getVolatile(memory, offset));
        }
        return Arrays.copyOf(padded, def().valueSize());
    }
}
