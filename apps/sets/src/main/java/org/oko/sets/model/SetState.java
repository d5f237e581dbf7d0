package org.oko.sets.model;

import java.time.Instant;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** A row of {@code sets-state}. */
public record SetState(String name, Status status, @Nullable Integer prefixes, List<String> origin,
        @Nullable Instant lastRefresh, @Nullable Instant lastChange, @Nullable String lastError, List<String> warning,
        List<String> usedBy) {
    public enum Status { READY, STALE, HELD, DELETED, MISSING }
}
