package org.oko.vswitch.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.MapDef;
import org.oko.vswitch.kernel.sys.MapHandle;

/** A queue. The kernel's can be read only by emptying it, so records that a dump has shown wait here for a drain. */
final class KernelQueue extends KernelMap {
    private static final byte[] NO_KEY = {};

    private final List<byte[]> shown = new ArrayList<>();

    KernelQueue(MapDef def, MapHandle handle) {
        super(def, handle);
    }

    @Override
    public byte @Nullable [] lookup(byte[] key) {
        key(key);
        return null;
    }

    @Override
    public int add(byte[] value) {
        return handle().update(NO_KEY, value(value), 0) == 0 ? OK : FULL;
    }

    @Override
    public int size() {
        while (shown.size() < def().maxEntries()) {
            byte[] record = handle().take(NO_KEY);
            if (record == null) {
                break;
            }
            shown.add(record);
        }
        return shown.size();
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        int end = (int) Math.min(size(), (long) cursor + limit);
        IntStream.range(cursor, end).forEach(index -> visitor.accept(NO_KEY, shown.get(index).clone()));
        return end < shown.size() ? end : -1;
    }

    /** One round for the records that were waiting here, and one for those in the kernel behind them. */
    @Override
    public void drain(BiConsumer<byte[], byte[]> visitor) {
        for (int round = shown.isEmpty() ? 1 : 0; round < 2; round++) {
            forEach(visitor);
            shown.clear();
        }
    }
}
