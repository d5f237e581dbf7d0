package org.oko.dapper.core.query;

import java.util.Comparator;
import org.oko.dapper.core.diagnosis.Summary;

/** Asks for the first {@code count} flows in an order. Ties go by id, so that pages do not overlap. */
public record Query(Filter filter, Sort sort, boolean ascending, int count) {
    public Comparator<Summary> order() {
        Comparator<Summary> byKey = Comparator.comparingLong(sort::key);
        return (ascending ? byKey : byKey.reversed()).thenComparingLong(Summary::id);
    }
}
