package org.oko.tenants.views;

import java.time.Instant;
import org.eclipse.jdt.annotation.Nullable;

/** The input of each view. */
public record Search(String tenant, @Nullable Instant from, @Nullable Instant to, int limit) {
    public Search {
        if (from != null && to != null && from.isAfter(to)) {
            throw new IllegalArgumentException("'from' is after 'to'");
        }
    }
}
