package org.oko.dapper.core.query;

import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Times in classes that are 4% wide, so that percentiles can be summed over flows and nodes. */
public record Histogram(SortedMap<Integer, Long> counts) {
    private static final double LOG_WIDTH = Math.log(1.04);

    Histogram() {
        this(new TreeMap<>());
    }

    void add(long micros, long count) {
        counts.merge((int) Math.round(Math.log(Math.max(1, micros)) / LOG_WIDTH), count, Long::sum);
    }

    void add(Histogram other) {
        other.counts.forEach((rank, count) -> counts.merge(rank, count, Long::sum));
    }

    public long size() {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The least time in microseconds that so many percent do not exceed, or 0 if there is none. */
    public long percentile(int percent) {
        long left = Math.ceilDiv(size() * percent, 100);
        for (Map.Entry<Integer, Long> entry : counts.entrySet()) {
            left -= entry.getValue();
            if (left <= 0) {
                return Math.round(Math.exp(entry.getKey() * LOG_WIDTH));
            }
        }
        return 0;
    }
}
