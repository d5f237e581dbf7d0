package org.oko.app.history;

import java.time.Instant;
import org.eclipse.jdt.annotation.Nullable;

/** A stretch of time in milliseconds since the epoch, both ends included. */
public record Period(long fromMillis, long toMillis) {
    public static final Period ALWAYS = new Period(0, Long.MAX_VALUE);

    public Period {
        if (fromMillis > toMillis) {
            throw new IllegalArgumentException("'from' is after 'to'");
        }
    }

    /** An end that is null is open. */
    public static Period between(@Nullable Instant from, @Nullable Instant to) {
        return new Period(from == null ? 0 : from.toEpochMilli(), to == null ? Long.MAX_VALUE : to.toEpochMilli());
    }

    public boolean overlaps(long startMillis, long endMillis) {
        return startMillis <= toMillis && endMillis >= fromMillis;
    }
}
