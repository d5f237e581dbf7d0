package org.oko.bpf.map;

import java.util.function.BiConsumer;
import org.oko.bpf.MapDef;
import org.oko.bpf.Prefixes;

/**
 * A longest-prefix map, as programs see it. Whoever fills it keeps its contents, and lists them. A lookup leaves its
 * answer in the one value, where the next lookup overwrites it.
 */
public final class PrefixMap extends MemoryMap {
    private Prefixes prefixes = Prefixes.NONE;

    PrefixMap(MapDef def) {
        super(def, def.resultSize());
    }

    public Prefixes prefixes() {
        return prefixes;
    }

    public void fill(Prefixes contents) {
        prefixes = contents;
    }

    @Override
    public int find(byte[] key, int keyAt) {
        int value = prefixes.valueOf(Long.reverseBytes((long) Bytes.LONGS.get(key, keyAt)),
            Long.reverseBytes((long) Bytes.LONGS.get(key, keyAt + Long.BYTES)));
        Bytes.INTS.set(values(), 0, value);
        return value == 0 ? -1 : 0;
    }

    @Override
    public int size() {
        return 0;
    }

    @Override
    public void clear() {
        prefixes = Prefixes.NONE;
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return -1;
    }
}
