package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.oko.p0f.Signature;

/** A selection of sampled SYNs, counted by weight. */
record Syns(List<Syn> list) {
    Syns where(Predicate<Syn> test) {
        List<Syn> kept = new ArrayList<>();
        for (Syn syn : list) {
            if (test.test(syn)) {
                kept.add(syn);
            }
        }
        return new Syns(kept);
    }

    Syns matching(Signature signature) {
        return where(syn -> signature.matches(syn.print()));
    }

    <K> Map<K, Syns> by(Function<Syn, K> key) {
        Map<K, Syns> groups = new LinkedHashMap<>();
        for (Syn syn : list) {
            groups.computeIfAbsent(key.apply(syn), absent -> new Syns(new ArrayList<>())).list.add(syn);
        }
        return groups;
    }

    int size() {
        return list.size();
    }

    long weight() {
        long sum = 0;
        for (Syn syn : list) {
            sum += syn.weight();
        }
        return sum;
    }

    /** From 0 to 1, and 0 of nothing. */
    double share(Predicate<Syn> test) {
        return list.isEmpty() ? 0 : (double) where(test).weight() / weight();
    }
}
