package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.oko.antiddos.core.model.Scope;
import org.oko.p0f.Signature;
import org.oko.p0f.Ttl;
import org.oko.p0f.Window;
import org.oko.packet.IpPrefix;

/**
 * Finds a few signatures that cover a flood. Samples are grouped by what p0f cannot leave open. In each group, a field
 * with a handful of values gives a signature for each, and a field with many becomes a wildcard.
 */
final class Synthesis {
    /** Fewer samples than this prove nothing. */
    static final int MIN_SAMPLES = 4;
    private static final int MAX_VALUES = 4;
    private static final int MAX_SIGNATURES_OF_A_SHAPE = 6;
    /** Odd values in up to this share of a group are bystanders, and no reason for a wildcard. */
    private static final double STRAY_SHARE = 0.25;
    private static final double LEAST_SHARE = 0.2;

    private record Trait(Function<Syn, Integer> value, UnaryOperator<Signature> open) {
    }

    private static final List<Trait> TRAITS = List.of(
        new Trait(syn -> syn.print().window(), signature -> signature.withWindow(Window.ANY)),
        new Trait(syn -> syn.print().mss(), signature -> signature.withMss(Signature.ANY)),
        new Trait(syn -> syn.print().scale(), signature -> signature.withScale(Signature.ANY)));

    private Synthesis() {
    }

    static List<Signature> cover(Syns flood) {
        List<Signature> signatures = new ArrayList<>();
        flood.by(syn -> shapeOf(syn.likeness())).forEach((shape, group) -> {
            if (group.size() >= MIN_SAMPLES) {
                List<Signature> found = split(group, 0, UnaryOperator.identity());
                signatures.addAll(found.size() <= MAX_SIGNATURES_OF_A_SHAPE ? found
                    : List.of(shape.withTtl(ttlOf(group))));
            }
        });
        return signatures;
    }

    /**
     * Where a flood of one IP version goes: a few addresses and ports, or else the prefix around them and any port. One
     * with less than the given weight may just have customers.
     */
    static Scope scopeOf(Syns flood, double leastWeight) {
        double least = Math.max(leastWeight, LEAST_SHARE * flood.weight());
        List<IpPrefix> hosts = fewValues(flood, least, syn -> IpPrefix.host(syn.destination()));
        List<IpPrefix> prefixes = !hosts.isEmpty() ? hosts : flood.list().stream()
            .map(syn -> IpPrefix.host(syn.destination())).reduce(Scope::around).stream().toList();
        return new Scope(prefixes.stream().map(IpPrefix::toString).toList(), fewValues(flood, least, Syn::port));
    }

    /** Empty if most of the flood has values that are each too rare to tell from a bystander's. */
    private static <T> List<T> fewValues(Syns flood, double least, Function<Syn, T> value) {
        Map<T, Syns> common = flood.by(value);
        common.values().removeIf(part -> part.size() < MIN_SAMPLES || part.weight() < least);
        return flood.share(syn -> !common.containsKey(value.apply(syn))) > 0.5 ? List.of()
            : List.copyOf(common.keySet());
    }

    private static Signature shapeOf(Signature signature) {
        Signature shape = signature.withTtl(Ttl.atMost(255));
        for (Trait trait : TRAITS) {
            shape = trait.open().apply(shape);
        }
        return shape;
    }

    private static List<Signature> split(Syns group, int depth, Function<Signature, Signature> wildcards) {
        if (depth == TRAITS.size()) {
            return List.of(wildcards.apply(group.list().getFirst().likeness()).withTtl(ttlOf(group)));
        }
        Trait trait = TRAITS.get(depth);
        var byValue = group.by(trait.value());
        List<Syns> common = byValue.values().stream().filter(part -> part.size() >= MIN_SAMPLES)
            .sorted(Comparator.comparingInt(Syns::size).reversed()).limit(MAX_VALUES).toList();
        int strays = group.size() - common.stream().mapToInt(Syns::size).sum();
        if (byValue.size() > MAX_VALUES && strays > STRAY_SHARE * group.size()) {
            return split(group, depth + 1, wildcards.andThen(trait.open()));
        }
        return common.stream().flatMap(part -> split(part, depth + 1, wildcards).stream()).toList();
    }

    /** One initial TTL if that explains every sample. Else the TTL is random, and a few samples do not bound it. */
    private static Ttl ttlOf(Syns group) {
        IntSummaryStatistics seen = group.list().stream().mapToInt(syn -> syn.print().ttl()).summaryStatistics();
        Ttl usual = Ttl.guess(seen.getMax());
        if (usual.kind() == Ttl.Kind.INITIAL && usual.matches(seen.getMin())) {
            return usual;
        }
        return seen.getMin() == seen.getMax() ? Ttl.initial(seen.getMax()) : Ttl.atMost(255);
    }
}
