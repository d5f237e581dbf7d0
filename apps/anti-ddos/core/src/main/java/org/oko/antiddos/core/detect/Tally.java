package org.oko.antiddos.core.detect;

import java.util.NavigableMap;
import java.util.TreeMap;

/** Packet counts by the millisecond, in any order of arrival. */
final class Tally {
    private final NavigableMap<Long, Long> counts = new TreeMap<>();

    void add(long time, long packets) {
        counts.merge(time, packets, Long::sum);
    }

    /** Packets a second over the span that ends at a time. */
    double rate(long until, long spanMs) {
        long sum = 0;
        for (long count : counts.subMap(until - spanMs, false, until, true).values()) {
            sum += count;
        }
        return sum * 1000.0 / spanMs;
    }

    void forget(long before) {
        counts.headMap(before).clear();
    }
}
