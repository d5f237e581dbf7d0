package org.oko.antiddos.core.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;

/** Joins the reports of several cluster members. */
final class Reports {
    private Reports() {
    }

    /** The earlier of two times, where 0 is "not yet". */
    static long earliest(long one, long other) {
        return one == 0 || other == 0 ? Math.max(one, other) : Math.min(one, other);
    }

    static <T> List<T> join(List<T> one, List<T> other, Function<T, String> id, BinaryOperator<T> merge) {
        Map<String, T> joined = new LinkedHashMap<>();
        Stream.concat(one.stream(), other.stream()).forEach(item -> joined.merge(id.apply(item), item, merge));
        return List.copyOf(joined.values());
    }

    static List<String> union(List<String> one, List<String> other) {
        return Stream.concat(one.stream(), other.stream()).distinct().toList();
    }

    static List<MitigationReport> joinMitigations(List<MitigationReport> one, List<MitigationReport> other) {
        return join(one, other, report -> report.mitigation().id(), MitigationReport::merge);
    }
}
