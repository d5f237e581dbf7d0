package org.oko.bpf.map;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.BiConsumer;
import org.oko.bpf.MapDef;

/** A chained hash table whose entries never move from their slots, so pointers and scan cursors stay valid. */
class HashTable extends MemoryMap {
    private static final int NONE = -1;
    private static final int FIRST_CAPACITY = 16;
    /** Packets choose the keys, so their senders must not be able to predict the buckets. */
    private static final SecureRandom SECRETS = new SecureRandom();

    private final long secret = SECRETS.nextLong();
    private final int keySize;
    private final BitSet occupied = new BitSet();
    private byte[] keys = new byte[0];
    private int[] hashes = new int[0];
    /** The next slot in the same bucket, or in the list of free slots. */
    private int[] next = new int[0];
    private int[] buckets = {NONE};
    private int free = NONE;
    /** Slots from here up have not been used since the table was last empty. */
    private int used;
    private int count;
    /** Only keeps the compiler from removing the reads of {@link #prefetchValue}. */
    private int prefetched;

    HashTable(MapDef def) {
        super(def, 0);
        keySize = def.keySize();
    }

    /** Whether an occupied slot counts as an entry. */
    boolean alive(int slot) {
        return true;
    }

    /** Called before an insert that finds no free slot; {@code full} says that the table cannot grow either. */
    void reclaim(boolean full) {
        // Entries of a plain table leave only when they are deleted.
    }

    @Override
    public final int find(byte[] key, int keyAt) {
        int hash = hash(key, keyAt);
        prefetchValue(buckets[hash & buckets.length - 1]);
        int slot = slotOf(key, keyAt, hash);
        return slot == NONE || !alive(slot) ? -1 : slot * def().valueSize();
    }

    /** Java has no prefetch. Plain reads make the value's cache misses overlap the key's instead of following them. */
    private void prefetchValue(int slot) {
        if (slot != NONE) {
            int size = def().valueSize();
            byte[] values = values();
            int at = slot * size;
            prefetched += values[at] + values[at + size / 2] + values[at + size - 1];
        }
    }

    @Override
    public final int put(byte[] key, int keyAt, byte[] value, int valueAt) {
        int hash = hash(key, keyAt);
        int slot = slotOf(key, keyAt, hash);
        if (slot == NONE) {
            slot = allocate();
            if (slot == NONE) {
                return FULL;
            }
            System.arraycopy(key, keyAt, keys, slot * keySize, keySize);
            hashes[slot] = hash;
            link(slot);
            occupied.set(slot);
            count++;
        }
        setValue(slot, value, valueAt);
        return OK;
    }

    @Override
    public final int remove(byte[] key, int keyAt) {
        int slot = slotOf(key, keyAt, hash(key, keyAt));
        if (slot == NONE) {
            return ABSENT;
        }
        int result = alive(slot) ? OK : ABSENT;
        release(slot);
        return result;
    }

    @Override
    public int size() {
        return count;
    }

    @Override
    public final void clear() {
        Arrays.fill(buckets, NONE);
        occupied.clear();
        free = NONE;
        used = 0;
        count = 0;
    }

    @Override
    public final int scan(int cursor, int limit, BiConsumer<byte[], byte[]> visitor) {
        int slot = occupied.nextSetBit(cursor);
        for (int visited = 0; slot >= 0 && visited < limit; slot = occupied.nextSetBit(slot + 1)) {
            if (alive(slot)) {
                visitor.accept(Arrays.copyOfRange(keys, slot * keySize, (slot + 1) * keySize), valueOf(slot));
                visited++;
            }
        }
        return slot;
    }

    /** The first occupied slot from the given one up, or -1. */
    final int nextOccupied(int from) {
        return occupied.nextSetBit(from);
    }

    final void release(int slot) {
        int bucket = hashes[slot] & buckets.length - 1;
        if (buckets[bucket] == slot) {
            buckets[bucket] = next[slot];
        } else {
            int before = buckets[bucket];
            while (next[before] != slot) {
                before = next[before];
            }
            next[before] = next[slot];
        }
        next[slot] = free;
        free = slot;
        occupied.clear(slot);
        count--;
    }

    private int allocate() {
        if (free == NONE && used == next.length) {
            reclaim(used == def().maxEntries());
        }
        if (free != NONE) {
            int slot = free;
            free = next[slot];
            return slot;
        }
        if (used == def().maxEntries()) {
            return NONE;
        }
        if (used == next.length) {
            grow();
        }
        return used++;
    }

    private void grow() {
        int capacity = Math.min(def().maxEntries(), Math.max(FIRST_CAPACITY, used * 2));
        growTo(capacity);
        keys = Arrays.copyOf(keys, capacity * keySize);
        hashes = Arrays.copyOf(hashes, capacity);
        next = Arrays.copyOf(next, capacity);
        buckets = new int[Integer.highestOneBit(capacity) * 2];
        Arrays.fill(buckets, NONE);
        for (int slot = 0; slot < used; slot++) {
            link(slot);
        }
    }

    private void link(int slot) {
        int bucket = hashes[slot] & buckets.length - 1;
        next[slot] = buckets[bucket];
        buckets[bucket] = slot;
    }

    private int slotOf(byte[] key, int keyAt, int hash) {
        int slot = buckets[hash & buckets.length - 1];
        while (slot != NONE && (hashes[slot] != hash
                || !Arrays.equals(keys, slot * keySize, (slot + 1) * keySize, key, keyAt, keyAt + keySize))) {
            slot = next[slot];
        }
        return slot;
    }

    private int hash(byte[] key, int keyAt) {
        long state = secret;
        int whole = keySize & -Long.BYTES;
        for (int at = 0; at < whole; at += Long.BYTES) {
            state = fold(state ^ (long) Bytes.LONGS.get(key, keyAt + at));
        }
        long tail = 0;
        for (int at = whole; at < keySize; at++) {
            tail = tail << 8 | key[keyAt + at] & 0xff;
        }
        return (int) fold(fold(state ^ tail));
    }

    private static long fold(long value) {
        long odd = 0x9e37_79b9_7f4a_7c15L;
        return value * odd ^ Math.multiplyHigh(value, odd);
    }
}
