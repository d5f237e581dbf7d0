package org.oko.firewall.core.stage;

import java.util.Map;

/** What follows from the size of a zone's connection table. See eviction.h and pick_up.h. */
record TableSizes(int connections) {
    /** As {@code QUEUE_SLACK} in eviction.h. */
    private static final int QUEUE_SLACK = 256;
    /** A switch allocates the queue and the stack at once, and this keeps each to 20 MB. */
    private static final int MAX_KEYS = 1 << 19;

    int queueLength() {
        return Math.min(connections / 4, MAX_KEYS);
    }

    int stackDepth() {
        return Math.min(connections - queueLength(), MAX_KEYS);
    }

    int pickUpBudget() {
        return Math.max(16, connections / 256);
    }

    Map<String, Integer> byMap() {
        return Map.of(Programs.CONNECTIONS, connections, "newcomers", queueLength() + QUEUE_SLACK,
            "elders", stackDepth());
    }
}
