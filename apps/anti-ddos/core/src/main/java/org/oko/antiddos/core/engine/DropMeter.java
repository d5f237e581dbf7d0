package org.oko.antiddos.core.engine;

import java.util.HashMap;
import java.util.Map;

/** Adds up a counter that each switch keeps, and that starts again when a switch or its program does. */
final class DropMeter {
    /** How long the reports that were held up in a gap may take to arrive. */
    private static final long CATCH_UP_MS = 1000;

    private final Map<String, Long> readings = new HashMap<>();
    private long total;
    private long measuredTotal;
    private long measuredAt;
    private long lastTotal;
    private long lastChange;
    private long caughtUpAt;
    private double rate;

    DropMeter(long since) {
        measuredAt = since;
        lastChange = since;
    }

    void read(String source, long count) {
        Long before = readings.put(source, count);
        total += before == null || count < before ? count : count - before;
    }

    /**
     * Updates the rate. Drops are spread over the time since the last ones, so that the first readings after an outage
     * are no spike, and a stray packet now and then is no flood.
     */
    void measure(long now, long shortestSpanMs) {
        if (total == lastTotal) {
            rate = 0;
            return;
        }
        if (now - lastChange > 2 * shortestSpanMs) {
            measuredTotal = lastTotal;
            measuredAt = lastChange;
            caughtUpAt = now + CATCH_UP_MS;
        }
        rate = (total - measuredTotal) * 1000.0 / Math.max(shortestSpanMs, now - measuredAt);
        if (now >= caughtUpAt) {
            measuredTotal = total;
            measuredAt = now;
        }
        lastTotal = total;
        lastChange = now;
    }

    long total() {
        return total;
    }

    /** Packets a second. */
    double rate() {
        return rate;
    }
}
