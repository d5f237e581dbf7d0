package org.oko.app.stage;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;

/**
 * Narrows rules to the packets that come from a set or go to one. Where the switch has prefix maps, that takes one rule
 * and a small program whatever the set's size. Elsewhere it takes a rule for each prefix. A use of a set
 * must always come with the same prefixes.
 */
public final class SetRules {
    /** How many rules one of these makes in all, for a switch without prefix maps. */
    public static final int MAX_RULES = 10_000;

    private final boolean prefixMaps;
    private final String namePrefix;
    private final Map<String, ProgramInstance> instances = new LinkedHashMap<>();
    private int made;

    /** The names of the instances and of their shared maps begin with {@code namePrefix}. */
    public SetRules(boolean prefixMaps, String namePrefix) {
        this.prefixMaps = prefixMaps;
        this.namePrefix = namePrefix;
    }

    /**
     * What stands for a rule that has no program of its own. A side that is null may be any address.
     *
     * @throws IllegalArgumentException if that takes too many rules; nothing is then counted or kept
     */
    public List<Rule> narrow(Rule rule, @Nullable SetMembers source, @Nullable SetMembers destination) {
        if (source == null && destination == null) {
            return List.of(rule);
        }
        if (prefixMaps) {
            return List.of(copy(rule, rule.match(), instance(source, destination)));
        }
        long needed = (long) size(source) * size(destination);
        if (made + needed > MAX_RULES) {
            throw new IllegalArgumentException(Stream.of(source, destination).filter(Objects::nonNull)
                .map(set -> "the set '" + set.use().name() + "'").collect(Collectors.joining(" with ")) + " takes "
                + needed + " rules on a switch without prefix maps, and there is room for " + (MAX_RULES - made));
        }
        List<Match> matches = spread(spread(List.of(rule.match()), source, Match::source), destination,
            Match::destination);
        made += matches.size();
        return matches.stream().map(match -> copy(rule, match, null)).toList();
    }

    /** The programs that the rules so far name. */
    public List<ProgramInstance> instances() {
        return List.copyOf(instances.values());
    }

    private String instance(@Nullable SetMembers source, @Nullable SetMembers destination) {
        String from = source == null ? "" : "from:" + source.use();
        String to = destination == null ? "" : "to:" + destination.use();
        String name = namePrefix + from + (from.isEmpty() || to.isEmpty() ? "" : ",") + to;
        instances.computeIfAbsent(name, absent -> bind(bind(ProgramInstance.of(name,
                SetProgram.of(source != null, destination != null).elf()),
            SetProgram.SOURCES, source), SetProgram.DESTINATIONS, destination));
        return name;
    }

    private ProgramInstance bind(ProgramInstance instance, String map, @Nullable SetMembers set) {
        return set == null ? instance
            : instance.sharing(map, namePrefix + "set:" + set.use()).withPrefixes(map, set.prefixes());
    }

    private static List<Match> spread(List<Match> matches, @Nullable SetMembers set,
            BiFunction<Match, IpPrefix, Match> side) {
        if (set == null || matches.isEmpty()) {
            return matches;
        }
        List<Match> narrowed = new ArrayList<>();
        set.prefixes().stream().forEach(prefix -> matches.stream()
            .filter(match -> match.overlaps(side.apply(Match.ANY, prefix)))
            .forEach(match -> narrowed.add(side.apply(match, prefix))));
        return narrowed;
    }

    private static int size(@Nullable SetMembers set) {
        return set == null ? 1 : Math.max(1, set.prefixes().size());
    }

    private static Rule copy(Rule rule, Match match, @Nullable String instance) {
        return new Rule(rule.name(), rule.table(), rule.priority(), match, instance, rule.actions(), rule.next(),
            rule.expiry());
    }
}
