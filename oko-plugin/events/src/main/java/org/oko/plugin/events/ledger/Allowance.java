package org.oko.plugin.events.ledger;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.oko.plugin.api.Event;

/** A token bucket for each kind, so that a flood of one kind neither fills the sinks nor silences the others. */
final class Allowance {
    static final int BURST = 200;
    static final long REFILL_MS = 500;
    static final long SUMMARY_MS = 10_000;

    private final Map<String, Bucket> buckets = new TreeMap<>();

    private static final class Bucket {
        /** When the bucket is full again. */
        private long fullAt;
        private long suppressed;
        private long firstSuppressed;
    }

    boolean take(Event.Kind kind, long now) {
        Bucket bucket = of(kind);
        // The upper bound is for a clock that was set back.
        bucket.fullAt = Math.clamp(bucket.fullAt, now, now + BURST * REFILL_MS);
        if (bucket.fullAt + REFILL_MS > now + BURST * REFILL_MS) {
            return false;
        }
        bucket.fullAt += REFILL_MS;
        return true;
    }

    void suppressed(Event.Kind kind, long now) {
        Bucket bucket = of(kind);
        if (bucket.suppressed++ == 0) {
            bucket.firstSuppressed = now;
        }
    }

    /** Says how many events were left out, at most once in {@link #SUMMARY_MS} for each kind. */
    List<Event> summaries(long now) {
        List<Event> due = new ArrayList<>();
        buckets.forEach((kind, bucket) -> {
            if (bucket.suppressed > 0 && Math.abs(now - bucket.firstSuppressed) >= SUMMARY_MS) {
                due.add(Dispatcher.SUPPRESSED.about("of", kind).with("events", bucket.suppressed)
                    .saying("At least " + bucket.suppressed + " events of the kind " + kind
                        + " came too fast, and were not sent"));
                bucket.suppressed = 0;
            }
        });
        return due;
    }

    private Bucket of(Event.Kind kind) {
        return buckets.computeIfAbsent(kind.name(), absent -> new Bucket());
    }
}
