package org.oko.antiddos.core.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/**
 * The part of a service that a mitigation covers.
 *
 * @param prefixes destinations; empty for all
 * @param ports destination ports; empty for all
 */
public record Scope(List<String> prefixes, List<Integer> ports) {
    public static final Scope ALL = new Scope(List.of(), List.of());
    /** Of prefixes, and of ports. Each pair costs a rule. */
    public static final int MAX = 8;

    public Scope {
        prefixes = fewest(prefixes.stream().map(IpPrefix::parse).toList()).stream().map(IpPrefix::toString).toList();
        ports = ports.stream().distinct().count() > MAX ? List.of() : ports.stream().distinct().sorted().toList();
    }

    /** The longest prefix that holds both, which are of one IP version. */
    public static IpPrefix around(IpPrefix one, IpPrefix other) {
        IpPrefix both = one;
        while (!both.contains(other)) {
            both = new IpPrefix(both.address(), both.length() - 1);
        }
        return both;
    }

    public List<IpPrefix> destinations() {
        return prefixes.stream().map(IpPrefix::parse).toList();
    }

    /** Tests a destination and its port. */
    public BiPredicate<IpAddress, Integer> matcher() {
        List<IpPrefix> destinations = destinations();
        return (address, port) -> (ports.isEmpty() || ports.contains(port))
            && (destinations.isEmpty() || destinations.stream().anyMatch(prefix -> prefix.contains(address)));
    }

    public Scope union(Scope other) {
        return new Scope(either(prefixes, other.prefixes), either(ports, other.ports));
    }

    /** Such as {@code " to 192.0.2.10/32 port 80"}, and nothing for a whole service. */
    public String describe() {
        return (prefixes.isEmpty() ? "" : " to " + String.join(", ", prefixes))
            + (ports.isEmpty() ? "" : " port " + String.join(", ", ports.stream().map(String::valueOf).toList()));
    }

    private static <T> List<T> either(List<T> one, List<T> other) {
        return one.isEmpty() || other.isEmpty() ? List.of() : Stream.concat(one.stream(), other.stream()).toList();
    }

    /** Joins the nearest neighbours until few enough are left. */
    private static List<IpPrefix> fewest(List<IpPrefix> prefixes) {
        List<IpPrefix> left = new ArrayList<>(prefixes.stream().distinct().sorted().toList());
        left.removeIf(inner -> prefixes.stream().anyMatch(outer -> !outer.equals(inner) && outer.contains(inner)));
        if (left.size() <= MAX) {
            return left;
        }
        left.add(IntStream.range(1, left.size()).filter(at -> left.get(at - 1).isV4() == left.get(at).isV4())
            .mapToObj(at -> around(left.get(at - 1), left.get(at)))
            .max(Comparator.comparingInt(IpPrefix::mappedLength)).orElseThrow());
        return fewest(left);
    }
}
