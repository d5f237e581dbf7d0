package org.oko.tenants.api;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A token bucket for each tenant, on this node. */
final class Allowance {
    private final Duration depth;
    private final LongSupplier clock;
    /** When each tenant's bucket is full again. */
    private final Map<String, Long> fullAt = new HashMap<>();

    /** A bucket holds what comes in during that time. The clock is a monotonic one, in nanoseconds. */
    Allowance(Duration depth, LongSupplier clock) {
        this.depth = depth;
        this.clock = clock;
    }

    /** Takes up to that many, and returns how many there were. With {@code whole} it takes all or none. */
    synchronized long take(String tenant, long wanted, double perSecond, boolean whole) {
        long now = clock.getAsLong();
        fullAt.values().removeIf(time -> time - now <= 0);
        long from = fullAt.getOrDefault(tenant, now);
        long taken = Math.min(wanted, (long) ((depth.toNanos() - (from - now)) * perSecond / 1e9));
        if (taken <= 0 || whole && taken < wanted) {
            return 0;
        }
        fullAt.put(tenant, from + (long) (taken * 1e9 / perSecond));
        return taken;
    }
}
