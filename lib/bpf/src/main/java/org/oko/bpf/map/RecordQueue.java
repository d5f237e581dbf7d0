package org.oko.bpf.map;

import java.util.function.BiConsumer;
import org.oko.bpf.MapDef;

/** Records in the order of their arrival. Only the control plane reads them. */
final class RecordQueue extends MemoryMap {
    private int count;

    RecordQueue(MapDef def) {
        super(def, 0);
    }

    @Override
    public int find(byte[] key, int keyAt) {
        return -1;
    }

    @Override
    public int append(byte[] value, int valueAt) {
        if (count == def().maxEntries()) {
            return FULL;
        }
        if (count * def().valueSize() == values().length) {
            growTo(Math.min(def().maxEntries(), count * 2 + 16));
        }
        setValue(count++, value, valueAt);
        return OK;
    }

    @Override
    public int size() {
        return count;
    }

    @Override
    public void clear() {
        count = 0;
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return scanDense(cursor, limit, slot -> new byte[0], visitor);
    }
}
