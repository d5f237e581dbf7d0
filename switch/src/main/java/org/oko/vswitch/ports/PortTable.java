package org.oko.vswitch.ports;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.store.SavedTable;

/**
 * Which interfaces are wanted, and the number that each name has. The names that the switch was started with are
 * numbered from 1. Any other keeps the number that it first got, across restarts, until numbers run out.
 */
final class PortTable {
    private static final String ADDED = "added/";
    private static final String REMOVED = "removed/";

    private final List<Selector> given;
    private final int maxPorts;
    private final SavedTable saved;
    private final Set<Selector> added = new LinkedHashSet<>();
    private final Set<Selector> removed = new LinkedHashSet<>();
    /** The name that has been away for longest comes first. */
    private final SequencedMap<String, Integer> numbers = new LinkedHashMap<>();
    private final Set<String> known = new HashSet<>();

    PortTable(List<String> interfaces, int maxPorts, @Nullable Path state) throws IOException {
        this.maxPorts = maxPorts;
        given = interfaces.stream().map(Selector::new).toList();
        saved = new SavedTable(state, "ports");
        List<String> names = given.stream().filter(selector -> !selector.isPattern()).map(Selector::text).toList();
        saved.entries().forEach((key, value) -> {
            if (key.startsWith(ADDED)) {
                added.add(new Selector(key.substring(ADDED.length())));
            } else if (key.startsWith(REMOVED)) {
                removed.add(new Selector(key.substring(REMOVED.length())));
            } else {
                known.add(key);
                int number = Integer.parseInt(value);
                if (number > names.size() && number <= maxPorts) {
                    numbers.put(key, number);
                }
            }
        });
        names.forEach(name -> numbers.put(name, names.indexOf(name) + 1));
    }

    /** Leaves only what the switch was started with. */
    void forgetOrders() {
        added.clear();
        removed.clear();
    }

    /** The interfaces that are wanted by name, whether or not they are there. */
    List<String> names() {
        return selectors().filter(selector -> !selector.isPattern()).map(Selector::text).toList();
    }

    /** Those of the start's names and patterns that an order has taken back. */
    Stream<Selector> withdrawn() {
        return given.stream().filter(removed::contains);
    }

    boolean wants(String name) {
        return removed.stream().noneMatch(selector -> selector.text().equals(name))
            && selectors().anyMatch(selector -> selector.matches(name));
    }

    /** Whether an earlier start had this port, so that its name is no typing mistake. */
    boolean isKnown(String name) {
        return known.contains(name);
    }

    void add(Selector selector) {
        removed.remove(selector);
        if (!given.contains(selector)) {
            added.add(selector);
        }
    }

    /** False if it names nothing that is wanted. */
    boolean remove(Selector selector) {
        boolean found = added.remove(selector);
        boolean left = selector.isPattern() ? selectors().anyMatch(selector::equals) : wants(selector.text());
        return left && removed.add(selector) || found;
    }

    OptionalInt numberOf(String name) {
        return numbers.containsKey(name) ? OptionalInt.of(numbers.get(name)) : OptionalInt.empty();
    }

    /** Rules may still name a number whose port has gone, so one that has been used is given out last. */
    OptionalInt assign(String name, Predicate<String> present) {
        if (!numbers.containsKey(name)) {
            Set<Integer> used = Set.copyOf(numbers.values());
            IntStream.rangeClosed(1, maxPorts).filter(number -> !used.contains(number)).boxed().findFirst()
                .or(() -> numbers.keySet().stream().filter(other -> !present.test(other) && !isNamed(other)).findFirst()
                    .map(numbers::remove))
                .ifPresent(number -> numbers.put(name, number));
        }
        return numberOf(name);
    }

    void left(String name) {
        numbers.putLast(name, numbers.get(name));
    }

    void save() {
        Map<String, String> entries = new LinkedHashMap<>();
        added.forEach(selector -> entries.put(ADDED + selector, ""));
        removed.forEach(selector -> entries.put(REMOVED + selector, ""));
        numbers.forEach((name, number) -> entries.put(name, number.toString()));
        saved.replace(entries);
    }

    private boolean isNamed(String name) {
        return Stream.concat(given.stream(), added.stream()).anyMatch(selector -> selector.text().equals(name));
    }

    private Stream<Selector> selectors() {
        return Stream.concat(given.stream(), added.stream()).filter(selector -> !removed.contains(selector));
    }
}
