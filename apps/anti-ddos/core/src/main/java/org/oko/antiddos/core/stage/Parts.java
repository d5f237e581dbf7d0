package org.oko.antiddos.core.stage;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageSpec;

/** The programs and rules of a stage, as they are gathered. Services ask for some alike, and the first wins. */
final class Parts {
    private record Place(int table, int priority, Match match) {
    }

    private final Map<String, ProgramInstance> instances = new LinkedHashMap<>();
    private final Map<Place, Rule> rules = new LinkedHashMap<>();

    void add(ProgramInstance instance) {
        instances.putIfAbsent(instance.name(), instance);
    }

    void add(Rule rule) {
        rules.putIfAbsent(new Place(rule.table(), rule.priority(), rule.match()), rule);
    }

    /** Adds the instance, and begins a rule of its name that runs it. */
    Rule.Builder running(ProgramInstance instance) {
        add(instance);
        return Rule.named(instance.name()).program(instance.name());
    }

    boolean hasRule(int table, Match within) {
        return rules.keySet().stream().anyMatch(place -> place.table() == table && within.covers(place.match()));
    }

    StageSpec spec() {
        return new StageSpec(List.copyOf(instances.values()), List.copyOf(rules.values()));
    }
}
