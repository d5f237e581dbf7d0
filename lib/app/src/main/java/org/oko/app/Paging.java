package org.oko.app;

import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** The rows of a long answer that a caller wants. Each node gives its first {@link #end} rows, and the asker cuts. */
public record Paging(long offset, int limit) {
    public static final Paging ALL = new Paging(0, Integer.MAX_VALUE);

    public Paging {
        if (offset < 0 || limit < 1) {
            throw new IllegalArgumentException("a page needs an offset of at least 0 and at least 1 row, not offset "
                + offset + " and " + limit + " rows");
        }
    }

    /** From the leaves of an input, which may be absent. */
    public static Paging of(@Nullable Long offset, @Nullable Integer limit, int usualLimit) {
        return new Paging(offset == null ? 0 : offset, limit == null ? usualLimit : limit);
    }

    public int end() {
        return (int) Math.min(Integer.MAX_VALUE, offset + limit);
    }

    public <T> List<T> cut(List<T> rows) {
        return rows.stream().skip(offset).limit(limit).toList();
    }
}
