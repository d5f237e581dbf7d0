package org.oko.vswitch.kernel;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.map.Bytes;
import org.oko.vswitch.kernel.sys.MapHandle;

/** A hash map. In an expiring one the entries past their deadlines are still there, and everybody looks past them. */
final class KernelHash extends KernelMap {
    private static final int SWEPT_AT_A_TIME = 4096;

    private final LongSupplier clock;
    /** When programs may next search the whole map for room. */
    private final MapHandle nextSearch;
    private int sweepCursor;

    KernelHash(MapDef def, MapHandle handle, LongSupplier clock) {
        super(def, handle);
        this.clock = clock;
        nextSearch = MapHandle.create("oko_search", MapHandle.Shape.memory(Long.BYTES, 1));
    }

    MapHandle nextSearch() {
        return nextSearch;
    }

    @Override
    public byte @Nullable [] lookup(byte[] key) {
        byte[] value = handle().lookup(key(key));
        return value != null && alive(value) ? value : null;
    }

    @Override
    public int update(byte[] key, byte[] value) {
        if (handle().update(key(key), value(value), 0) == 0) {
            return OK;
        }
        for (int cursor = expires() ? 0 : -1; cursor >= 0;) {
            cursor = sweep(cursor);
        }
        return handle().update(key, value, 0) == 0 ? OK : FULL;
    }

    @Override
    public int delete(byte[] key) {
        byte[] value = handle().take(key(key));
        return value != null && alive(value) ? OK : ABSENT;
    }

    @Override
    public int size() {
        AtomicInteger count = new AtomicInteger();
        forEach((key, value) -> count.incrementAndGet());
        return count.get();
    }

    @Override
    public int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        AtomicInteger seen = new AtomicInteger();
        int next = cursor;
        do {
            next = handle().scan(next, limit - seen.get(), false, living(visitor.andThen((key, value) ->
                seen.incrementAndGet())));
        } while (next >= 0 && seen.get() <= limit / 2 && seen.get() < limit);
        return next;
    }

    @Override
    public void drain(BiConsumer<byte[], byte[]> visitor) {
        for (int cursor = 0; cursor >= 0;) {
            cursor = handle().scan(cursor, Integer.MAX_VALUE, true, living(visitor));
        }
    }

    /** Frees the expired entries in the next part of the map, so that packets seldom have to. */
    void sweep() {
        if (expires()) {
            sweepCursor = Math.max(0, sweep(sweepCursor));
        }
    }

    @Override
    public void close() {
        nextSearch.close();
        super.close();
    }

    private int sweep(int cursor) {
        return handle().scan(cursor, SWEPT_AT_A_TIME, false, (key, seen) -> {
            if (!alive(seen) && lookup(key) == null) {
                byte[] taken = handle().take(key);
                // A packet may have made the entry anew in the instant since the lookup.
                if (taken != null && alive(taken)) {
                    handle().update(key, taken, MapHandle.ONLY_NEW);
                }
            }
        });
    }

    private BiConsumer<byte[], byte[]> living(BiConsumer<byte[], byte[]> visitor) {
        return (key, value) -> {
            if (alive(value)) {
                visitor.accept(key, value);
            }
        };
    }

    private boolean expires() {
        return def().type() == MapType.EXPIRING_HASH;
    }

    private boolean alive(byte[] value) {
        return !expires() || Long.compareUnsigned(Bytes.get(value, 0, Long.BYTES), clock.getAsLong()) > 0;
    }
}
