package org.oko.sets.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** The container {@code sets-ledger}. */
public record Ledger(@JsonProperty("feed") List<Row> feeds) {
    public static final Ledger EMPTY = new Ledger(List.of());

    /** What one feed gave: the last good list, and a later one that waits for the operator. */
    public record Row(String name, @Nullable Stored accepted, @Nullable Instant changed, @Nullable Stored held,
            @Nullable String heldBecause) {
        public static String holding(@Nullable String why) {
            return why + "; it is held back until accept-feed";
        }
    }

    /** A feed that has given nothing has an empty row. */
    public Row row(String name) {
        return feeds.stream().filter(row -> row.name.equals(name)).findAny()
            .orElseGet(() -> new Row(name, null, null, null, null));
    }
}
