package org.oko.bpf;

import java.util.Locale;

/** The kinds of map, in the order of their ids. */
public enum MapType {
    ARRAY, BLOOM_FILTER, COUNT_MIN, HASH, EXPIRING_HASH, QUEUE, PREFIX;

    public static MapType of(int id) {
        if (id < 1 || id > values().length) {
            throw new BpfException("unknown map type " + id + ": expected 1 to " + values().length);
        }
        return values()[id - 1];
    }

    public int id() {
        return ordinal() + 1;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether the map keeps only hashes of its items, so that they cannot be listed. */
    public boolean isSketch() {
        return this == BLOOM_FILTER || this == COUNT_MIN;
    }
}
