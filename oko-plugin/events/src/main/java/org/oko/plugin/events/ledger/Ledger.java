package org.oko.plugin.events.ledger;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.oko.plugin.api.Event;

/**
 * What the sinks have been told. Every node holds a copy, in memory and on its disk, so any can go on sending.
 *
 * @param recent the oldest first
 * @param switches the Oko switches that ought to be connected
 * @param taken for each node, the last of its steps that is accounted for
 */
public record Ledger(Version version, List<Alarm> alarms, List<Notice> recent, Set<String> switches,
        Map<String, Report.Position> taken) {
    public static final Ledger EMPTY = new Ledger(new Version(0, 0, ""), List.of(), List.of(), Set.of(), Map.of());

    /** Of two copies the later one wins, and after a partition that of the majority. */
    public record Version(long majorityChanges, long changes, String author) {
        private static final Comparator<Version> ORDER = Comparator.comparingLong(Version::majorityChanges)
            .thenComparingLong(Version::changes).thenComparing(Version::author);

        public boolean isAfter(Version other) {
            return ORDER.compare(this, other) > 0;
        }

        Version next(boolean majority, String by) {
            return new Version(majorityChanges + (majority ? 1 : 0), changes + 1, by);
        }
    }

    /**
     * An alarm that stands.
     *
     * @param updated when the event was last replaced by a newer one
     * @param confirmed whether some node has it raised now
     */
    public record Alarm(Event event, String node, long since, long updated, boolean confirmed) {
    }

    public Ledger {
        if (version == null || alarms == null || recent == null || switches == null || taken == null) {
            throw new IllegalArgumentException("a part of the ledger is missing");
        }
    }
}
