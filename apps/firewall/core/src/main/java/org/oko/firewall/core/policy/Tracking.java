package org.oko.firewall.core.policy;

import java.util.Map;

/** How connections are followed. Timeouts are in seconds. */
public record Tracking(boolean loose, int pickUpSeconds, int maxPercentPerAddress, boolean fragments,
        boolean extensionHeaders, int denialsLoggedPerSecond, int rejectsPerSecond, int sharedPerSecond,
        Map<Timeout, Integer> timeouts) {
    public Tracking {
        timeouts = Map.copyOf(timeouts);
    }
}
