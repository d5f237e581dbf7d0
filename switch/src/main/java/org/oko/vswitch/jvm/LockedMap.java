package org.oko.vswitch.jvm;

import java.util.concurrent.locks.Lock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfMap;
import org.oko.bpf.MapDef;

/** The agent's view of a map: each call falls between two batches of packets. */
record LockedMap(BpfMap map, Lock lock) implements BpfMap {
    @Override
    public MapDef def() {
        return map.def();
    }

    @Override
    public byte @Nullable [] lookup(byte[] key) {
        return locked(() -> map.lookup(key));
    }

    @Override
    public int update(byte[] key, byte[] value) {
        return locked(() -> map.update(key, value));
    }

    @Override
    public int delete(byte[] key) {
        return locked(() -> map.delete(key));
    }

    @Override
    public int add(byte[] value) {
        return locked(() -> map.add(value));
    }

    @Override
    public int size() {
        return locked(map::size);
    }

    @Override
    public void clear() {
        locked(() -> {
            map.clear();
            return map;
        });
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        return locked(() -> map.scan(cursor, limit, visitor));
    }

    @Override
    public void drain(BiConsumer<byte[], byte[]> visitor) {
        locked(() -> {
            map.drain(visitor);
            return map;
        });
    }

    private <T> T locked(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
