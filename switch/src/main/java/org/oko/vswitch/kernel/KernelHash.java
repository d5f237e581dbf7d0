package org.oko.vswitch.kernel;

import java.util.Optional;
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
    /** Ends the name of the pin of a map's queue of keys. */
    static final String KEYS_PIN = "-keys";

    private static final int SWEPT_AT_A_TIME = 4096;
    /** The most entries that one packet may search. */
    private static final int SEARCHED_WHOLE = 1024;

    private final LongSupplier clock;
    /** When programs may next search the whole map for room. */
    private final MapHandle nextSearch;
    /** For a large expiring map, its keys from the oldest, by which {@link ExpiryCode} finds what has expired. */
    private final Optional<MapHandle> keys;
    private int sweepCursor;

    KernelHash(MapDef def, Pins pins, String pin, LongSupplier clock) {
        super(def, pins.map(pin, def.name(), shapeOf(def)));
        this.clock = clock;
        boolean keysKnown = pins.find(pin + KEYS_PIN).isPresent();
        keys = keyQueueOf(def).map(shape -> pins.map(pin + KEYS_PIN, "oko_keys", shape));
        if (keys.isPresent() && !keysKnown) {
            for (int cursor = 0; cursor >= 0;) {
                cursor = handle().scan(cursor, Integer.MAX_VALUE, false, (key, value) -> note(key));
            }
        }
        nextSearch = MapHandle.create("oko_search", MapHandle.Shape.memory(Long.BYTES, 1));
    }

    /** There is room for as many keys of entries that have gone as of those that are there. */
    static Optional<MapHandle.Shape> keyQueueOf(MapDef def) {
        return def.type() != MapType.EXPIRING_HASH || def.maxEntries() <= SEARCHED_WHOLE ? Optional.empty()
            : Optional.of(new MapHandle.Shape(MapHandle.QUEUE, 0, def.keySize(), 2 * def.maxEntries(), 0));
    }

    Optional<MapHandle> keys() {
        return keys;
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
        if (write(key(key), value(value))) {
            return OK;
        }
        for (int cursor = expires() ? 0 : -1; cursor >= 0;) {
            cursor = sweep(cursor);
        }
        return write(key, value) ? OK : FULL;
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
        keys.ifPresent(MapHandle::close);
        super.close();
    }

    private boolean write(byte[] key, byte[] value) {
        if (keys.isPresent() && handle().update(key, value, MapHandle.ONLY_NEW) == 0) {
            note(key);
            return true;
        }
        return handle().update(key, value, 0) == 0;
    }

    /** A key that does not fit the queue is left to {@link #sweep}. */
    private void note(byte[] key) {
        keys.orElseThrow().update(new byte[0], key, 0);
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
