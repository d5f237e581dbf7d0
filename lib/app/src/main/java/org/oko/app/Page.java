package org.oko.app;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * Some rows of an answer.
 *
 * @param total how many match, on all pages
 */
public record Page<T>(long total, List<T> rows) {
    public Page {
        rows = List.copyOf(rows);
    }

    public static <T> Page<T> of(List<T> all) {
        return new Page<>(all.size(), all);
    }

    /** The wanted rows out of the first rows of several nodes. Rows that the order does not part stay as they came. */
    public static <T> Page<T> merge(List<Page<T>> parts, Comparator<? super T> order, Paging paging) {
        return new Page<>(parts.stream().mapToLong(Page::total).sum(),
            paging.cut(parts.stream().flatMap(part -> part.rows.stream()).sorted(order).toList()));
    }

    public <R> Page<R> map(Function<T, R> convert) {
        return new Page<>(total, rows.stream().map(convert).toList());
    }

    /** Counts any number of rows, and holds little more than those that a page can need. */
    public static final class Builder<T> {
        private final List<T> rows = new ArrayList<>();
        private final Comparator<? super T> order;
        private final int most;
        private long total;

        public Builder(Comparator<? super T> order, Paging paging) {
            this.order = order;
            most = paging.end();
        }

        public void add(T row) {
            total++;
            rows.add(row);
            if (rows.size() / 2 > most) {
                trim();
            }
        }

        public Page<T> build() {
            trim();
            return new Page<>(total, rows);
        }

        private void trim() {
            rows.sort(order);
            rows.subList(Math.min(most, rows.size()), rows.size()).clear();
        }
    }
}
