package org.oko.pipeline;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.oko.packet.PrefixTable;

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
        requireOneVersionOfSharedPrefixes(instances);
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

    /** The contents of an instance's prefix map: its own, or those of an instance with which it shares the map. */
    public PrefixTable prefixes(ProgramInstance instance, String map) {
        String shared = instance.sharedMaps().get(map);
        if (shared == null || instance.prefixes().containsKey(map)) {
            return instance.prefixes().getOrDefault(map, PrefixTable.EMPTY);
        }
        return instances.stream().flatMap(other -> other.prefixes().entrySet().stream()
                .filter(given -> shared.equals(other.sharedMaps().get(given.getKey()))))
            .map(Map.Entry::getValue).findFirst().orElse(PrefixTable.EMPTY);
    }

    private static void requireOneVersionOfSharedPrefixes(List<ProgramInstance> instances) {
        Map<String, PrefixTable> given = new HashMap<>();
        for (ProgramInstance instance : instances) {
            instance.prefixes().forEach((map, table) -> {
                String shared = instance.sharedMaps().get(map);
                if (shared != null && !given.computeIfAbsent(shared, name -> table).equals(table)) {
                    throw new IllegalArgumentException("Program instance '" + instance.name()
                        + "' gives the shared map '" + shared + "' other prefixes than it has been given already");
                }
            });
        }
    }
}
