package org.oko.antiddos.core.engine;

import java.util.HashMap;
import java.util.Map;

/** Adds up a counter that each switch keeps, and that starts again when a switch or its program does. */
final class DropMeter {
    private final Map<String, Long> readings = new HashMap<>();
    private long total;
    private long measuredTotal;
    private long measuredAt;
    private double rate;

    DropMeter(long since) {
        measuredAt = since;
    }

    void read(String source, long count) {
        Long before = readings.put(source, count);
        total += before == null || count < before ? count : count - before;
    }

    /**
     * Updates the rate. Drops are spread over the time since the last ones, so that the first reading after an outage
     * is no spike, and a stray packet now and then is no flood.
     */
    void measure(long now, long shortestSpanMs) {
        if (total == measuredTotal) {
            rate = 0;
            return;
        }
        rate = (total - measuredTotal) * 1000.0 / Math.max(shortestSpanMs, now - measuredAt);
        measuredTotal = total;
        measuredAt = now;
    }

    long total() {
        return total;
    }

    /** Packets a second. */
    double rate() {
        return rate;
    }
}
