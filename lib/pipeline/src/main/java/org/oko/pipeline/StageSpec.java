package org.oko.pipeline;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Everything that one stage should hold. A packet enters at table 0, and a miss in any table passes it to the next
 * stage. The constructor refuses a spec that no switch could hold.
 */
public record StageSpec(List<ProgramInstance> instances, List<Rule> rules) {
    public static final StageSpec EMPTY = new StageSpec(List.of(), List.of());

    private record Slot(int table, int priority, Match match) { }

    public StageSpec {
        instances = List.copyOf(instances);
        rules = List.copyOf(rules);
        Set<String> names = new HashSet<>();
        for (ProgramInstance instance : instances) {
            if (!names.add(instance.name())) {
                throw new IllegalArgumentException("Two program instances are named '" + instance.name() + "'");
            }
        }
        Set<Slot> slots = new HashSet<>();
        for (Rule rule : rules) {
            if (rule.instance() != null && !names.contains(rule.instance())) {
                throw new IllegalArgumentException(
                    "Rule '" + rule.name() + "' names the unknown program instance '" + rule.instance() + "'");
            }
            if (!slots.add(new Slot(rule.table(), rule.priority(), rule.match()))) {
                throw new IllegalArgumentException("Rule '" + rule.name()
                    + "' has the table, priority and match of an earlier rule, so a switch would take them as one");
            }
        }
    }

    public boolean isEmpty() {
        return instances.isEmpty() && rules.isEmpty();
    }

    public Optional<ProgramInstance> instance(String name) {
        return instances.stream().filter(instance -> instance.name().equals(name)).findFirst();
    }
}
