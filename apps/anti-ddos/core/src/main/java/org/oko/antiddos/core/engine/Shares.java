package org.oko.antiddos.core.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Anatomy;

/** The values of one field that most of a flood's sampled packets have. */
final class Shares {
    private static final int KEPT = 512;
    private static final int SHOWN = 10;

    private final Map<String, Double> weights = new HashMap<>();
    private final List<Anatomy.Share> earlier;
    private double total;

    /** The earlier ones stand until there are samples. */
    Shares(List<Anatomy.Share> earlier) {
        this.earlier = earlier;
    }

    /** A packet without the field counts towards the whole. */
    void add(@Nullable Object value, double weight) {
        total += weight;
        if (value != null && (weights.size() < KEPT || weights.containsKey(value.toString()))) {
            weights.merge(value.toString(), weight, Double::sum);
        }
    }

    List<Anatomy.Share> top() {
        return total == 0 ? earlier : weights.entrySet().stream()
            .sorted(Map.Entry.<String, Double>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
            .limit(SHOWN)
            .map(one -> new Anatomy.Share(one.getKey(), one.getValue() / total)).toList();
    }
}
