package org.oko.antiddos.core.bgp;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.EscalationPolicy;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.app.Names;
import org.oko.packet.IpPrefix;

/**
 * One route, in the words of GoBGP's command {@code global rib}.
 *
 * @param prefix what names the route, in an announcement and in its withdrawal
 * @param mitigations the ids of those that ask for it
 */
public record Route(String family, List<String> prefix, List<String> attributes, List<String> mitigations) {
    /** The routes that the policy allows, each once. */
    public static List<Route> of(Collection<Mitigation> mitigations, EscalationPolicy policy) {
        Map<List<String>, Route> routes = new LinkedHashMap<>();
        for (Mitigation mitigation : mitigations) {
            Escalation escalation = mitigation.escalation();
            if (escalation != null && policy.allows(escalation)) {
                Route route = of(escalation, mitigation.id(), policy.community());
                routes.merge(route.prefix, route, (one, same) -> new Route(one.family, one.prefix, one.attributes,
                    Stream.concat(one.mitigations.stream(), same.mitigations.stream()).toList()));
            }
        }
        return List.copyOf(routes.values());
    }

    private static Route of(Escalation escalation, String id, String community) {
        Pattern pattern = Pattern.parse(escalation.signature());
        IpPrefix to = pattern.prefix(Key.TO).orElseThrow();
        String family = to.isV4() ? "ipv4" : "ipv6";
        if (escalation.method() == Escalation.Method.BLACKHOLE) {
            return new Route(family, List.of(to.toString()), List.of("community", community + ",no-export"),
                List.of(id));
        }
        List<String> match = Stream.concat(Stream.of("match"),
            pattern.terms().stream().flatMap(term -> words(term, pattern, to.isV4()).stream())).toList();
        return new Route(family + "-flowspec", match, List.of("then", "discard"), List.of(id));
    }

    private static List<String> words(Term term, Pattern pattern, boolean four) {
        return switch (term) {
            case Term.Of(Family family) -> switch (family) {
                case TCP -> List.of("protocol", "==6");
                case UDP -> List.of("protocol", "==17");
                case ICMP -> List.of("protocol", four ? "==1" : "==58");
                case OTHER -> pattern.has(Key.PROTOCOL) ? List.of()
                    : List.of("protocol", "!=1", "&!=6", "&!=17", "&!=58");
            };
            case Term.Prefix(Key key, IpPrefix prefix) ->
                List.of(key == Key.TO ? "destination" : "source", prefix.toString());
            case Term.Span(Key key, int low, int high) -> {
                String name = key == Key.PORT ? "destination-port" : key == Key.LENGTH ? "packet-length"
                    : Names.of(key);
                yield low == high ? List.of(name, "==" + low) : List.of(name, ">=" + low, "&<=" + high);
            }
            case Term.Fragment(boolean onlyLater) -> onlyLater ? List.of("fragment", "=is-fragment")
                : List.of("fragment", "=is-fragment", "=first-fragment");
            case Term.Flags(int bits) when bits == 0 -> List.of("tcp-flags", "!" + letters(~bits));
            case Term.Flags(int bits) when bits == Term.Flags.MASK -> List.of("tcp-flags", "=" + letters(bits));
            case Term.Flags(int bits) -> List.of("tcp-flags", "=" + letters(bits), "&!" + letters(~bits));
            case Term.Type(int type, int code) -> code < 0 ? List.of("icmp-type", "==" + type)
                : List.of("icmp-type", "==" + type, "icmp-code", "==" + code);
            default -> throw new IllegalArgumentException("FlowSpec cannot say " + Pattern.of(term));
        };
    }

    private static String letters(int bits) {
        return IntStream.range(0, Term.Flags.NAMES.size()).filter(bit -> (bits >> bit & 1) != 0)
            .mapToObj(bit -> "FSRPAU".substring(bit, bit + 1)).collect(Collectors.joining());
    }
}
