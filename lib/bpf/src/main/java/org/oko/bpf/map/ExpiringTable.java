package org.oko.bpf.map;

import java.util.function.LongSupplier;
import org.oko.bpf.MapDef;

/**
 * A hash table whose values start with a deadline. Programs move deadlines without telling the map, so expired entries
 * can only be found by looking: a few on each insert that needs room, and more if the table is full, but never so many
 * that one packet holds up the others.
 */
final class ExpiringTable extends HashTable {
    private static final int SLOTS_AN_INSERT = 64;
    private static final int SLOTS_WHEN_FULL = 4096;
    private static final long FULL_SWEEP_NANOS = 4_000_000;

    private final LongSupplier clock;
    private int hand;
    private long lastFullSweep = -FULL_SWEEP_NANOS;

    ExpiringTable(MapDef def, LongSupplier clock) {
        super(def);
        this.clock = clock;
    }

    @Override
    boolean alive(int slot) {
        return aliveAt(slot, clock.getAsLong());
    }

    @Override
    void reclaim(boolean full) {
        long now = clock.getAsLong();
        int before = super.size();
        sweep(Math.min(before, SLOTS_AN_INSERT), now);
        if (full && super.size() == before && Math.abs(now - lastFullSweep) >= FULL_SWEEP_NANOS) {
            lastFullSweep = now;
            sweep(Math.min(before, SLOTS_WHEN_FULL), now);
        }
    }

    @Override
    public int size() {
        sweep(super.size(), clock.getAsLong());
        return super.size();
    }

    private void sweep(int entries, long now) {
        for (int i = 0; i < entries; i++) {
            int slot = nextOccupied(hand);
            if (slot < 0) {
                slot = nextOccupied(0);
            }
            if (!aliveAt(slot, now)) {
                release(slot);
            }
            hand = slot + 1;
        }
    }

    private boolean aliveAt(int slot, long now) {
        return Long.compareUnsigned((long) Bytes.LONGS.get(values(), slot * def().valueSize()), now) > 0;
    }
}
