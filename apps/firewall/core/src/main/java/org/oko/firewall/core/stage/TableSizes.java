package org.oko.firewall.core.stage;

import java.util.Map;

/** What follows from the size of a zone's connection table. See eviction.h, pick_up.h, meter.c and seats.h. */
record TableSizes(int connections, boolean hasSeats, boolean hasCopies) {
    /** As {@code QUEUE_SLACK} in eviction.h. */
    private static final int QUEUE_SLACK = 256;
    /** A switch allocates the queue and the stack at once, and this keeps each to 20 MB. */
    private static final int MAX_KEYS = 1 << 19;
    private static final int MIN_ROWS = 1024;
    private static final int MAX_ROWS = 1 << 18;

    int queueLength() {
        return Math.min(connections / 4, MAX_KEYS);
    }

    int stackDepth() {
        return Math.min(connections - queueLength(), MAX_KEYS);
    }

    int pickUpBudget() {
        return Math.max(16, connections / 256);
    }

    int sourceRows() {
        return Math.clamp(connections / 4, MIN_ROWS, MAX_ROWS);
    }

    int seatRows() {
        return hasSeats ? Math.clamp(connections / 2, MIN_ROWS, MAX_ROWS) : 1;
    }

    Map<String, Integer> byMap() {
        return Map.of(Programs.CONNECTIONS, connections, "newcomers", queueLength() + QUEUE_SLACK,
            "elders", stackDepth(), "source_rows", sourceRows(), "seat_rows", seatRows(),
            Programs.TCP_COPIES, hasCopies ? connections : 1, Programs.FLOW_COPIES, hasCopies ? connections / 2 : 1);
    }
}
