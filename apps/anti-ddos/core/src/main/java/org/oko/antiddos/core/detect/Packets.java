package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Pattern;

/** A selection of sampled packets, counted by weight. */
record Packets(List<Seen> list) {
    Packets where(Predicate<Seen> test) {
        return new Packets(list.stream().filter(test).toList());
    }

    Packets matching(Pattern pattern) {
        return where(seen -> pattern.matches(seen.facts()));
    }

    <K> Map<K, Packets> by(Function<Seen, K> key) {
        Map<K, Packets> groups = new LinkedHashMap<>();
        list.forEach(seen -> groups.computeIfAbsent(key.apply(seen), absent -> new Packets(new ArrayList<>())).list
            .add(seen));
        return groups;
    }

    <T> List<T> map(Function<Facts, T> fact) {
        return list.stream().map(Seen::facts).map(fact).toList();
    }

    long distinct(Function<Facts, ?> fact) {
        return map(fact).stream().distinct().count();
    }

    int size() {
        return list.size();
    }

    long weight() {
        return list.stream().mapToLong(seen -> seen.sample().weight()).sum();
    }

    /** The mean, or 0 of nothing. */
    double frameBytes() {
        return list.stream().mapToDouble(seen -> (double) seen.sample().weight() * seen.sample().wireBytes()).sum()
            / Math.max(1, weight());
    }

    /** From 0 to 1, and 0 of nothing. */
    double share(Predicate<Seen> test) {
        return list.isEmpty() ? 0 : (double) where(test).weight() / weight();
    }
}
