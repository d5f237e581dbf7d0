package org.oko.plugin.events.ledger;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Tells a switch that is gone from one that is on its way to another node, or back to one that has just started. */
final class Absences {
    static final long AWAY_MS = 15_000;
    /** How long switches get to find their place after a node has come or gone. */
    static final long SETTLE_MS = 90_000;

    private final Map<String, Long> missingSince = new HashMap<>();
    private Set<String> nodes = Set.of();
    private long settledAt;

    /** Notes which of the expected switches no node has now. */
    void observe(Set<String> expected, Census census, long now) {
        if (!census.complete() || !census.nodes().equals(nodes)) {
            nodes = census.nodes();
            settledAt = now + SETTLE_MS;
        }
        missingSince.keySet().removeIf(id -> !expected.contains(id) || census.switches().contains(id));
        expected.stream().filter(id -> !census.switches().contains(id))
            .forEach(id -> missingSince.putIfAbsent(id, now));
    }

    boolean isGone(String id, long now) {
        return now >= settledAt && now - missingSince.getOrDefault(id, now) >= AWAY_MS;
    }
}
