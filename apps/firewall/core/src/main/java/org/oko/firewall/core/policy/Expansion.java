package org.oko.firewall.core.policy;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;

/** Writes the sets of rules out as boxes, one for each prefix, and says beforehand how many that would be. */
final class Expansion {
    /** A set's addresses of one IP version, which are kept so that they are counted once. */
    private record Part(SetName set, IpPrefix family) {
    }

    private final Map<SetName, PrefixSet> sets;
    private final Map<Part, PrefixSet> parts = new HashMap<>();

    Expansion(Map<SetName, PrefixSet> sets) {
        this.sets = sets;
    }

    Ace of(Ace ace) {
        Ends ends = ace.ends();
        return ends.isAny() ? ace : new Ace(ace.name(), ace.handling(), ace.zone(), ace.ingressPort(),
            ace.boxes().stream().flatMap(box -> pairs(ace, box) == 0 ? Stream.empty()
                : prefixes(ends.source(), box.source()).flatMap(source ->
                    prefixes(ends.destination(), box.destination()).map(destination ->
                        new Box(source, destination, box.protocol(), box.first(), box.second())))).toList(), Ends.ANY,
            ace.traits());
    }

    long boxes(Ace ace) {
        return ace.boxes().stream().mapToLong(box -> pairs(ace, box)).sum();
    }

    long matches(Ace ace) {
        // In floating point, so that a product too large for a long becomes the largest one.
        return (long) (ace.boxes().stream().mapToDouble(box -> (double) pairs(ace, box) * box.masks()).sum()
            * ace.traits().masks());
    }

    /** The prefixes at one end of a box, made as they are asked for. */
    Stream<IpPrefix> prefixes(@Nullable SetName set, IpPrefix end) {
        return set == null ? Stream.of(end) : part(set, end).stream();
    }

    private long pairs(Ace ace, Box box) {
        return count(ace.ends().source(), box.source()) * count(ace.ends().destination(), box.destination());
    }

    private long count(@Nullable SetName set, IpPrefix end) {
        return set == null ? 1 : part(set, end).size();
    }

    private PrefixSet part(SetName set, IpPrefix family) {
        return parts.computeIfAbsent(new Part(set, family),
            part -> family.isV4() ? sets.get(set).ipv4() : sets.get(set).ipv6());
    }
}
