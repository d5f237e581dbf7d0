package org.oko.antiddos.core.bgp;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Scope;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.p0f.OptionLayout;
import org.oko.p0f.Signature;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;

/** What BGP FlowSpec (RFC 8955 and 8956) can say of a remedy. It knows no TTL, payload, names or known clients. */
public final class FlowSpec {
    private static final int TCP_HEADER = 20;

    private FlowSpec() {
    }

    /** The nearest pattern that FlowSpec can express, with a destination if the remedy or its service has one. */
    public static Pattern of(Remedy remedy, Service service) {
        Pattern pattern = remedy.isP0f() ? Pattern.of(new Term.Of(Family.TCP), new Term.Flags(Headers.SYN))
            : remedy.packets().without(Key.TTL, Key.PAYLOAD, Key.NOT_PAYLOAD, Key.ZONE, Key.IDLE);
        List<IpPrefix> places = remedy.scope().prefixes().isEmpty() && service.prefixes().size() == 1
            ? service.prefixes() : remedy.scope().destinations();
        if (places.stream().map(IpPrefix::isV4).distinct().count() != 1) {
            return pattern;
        }
        IpPrefix to = places.stream().reduce(Scope::around).orElseThrow();
        pattern = pattern.with(new Term.Prefix(Key.TO, to));
        List<Integer> ports = remedy.scope().ports().isEmpty() && pattern.family().isPresent()
            && !pattern.has(Key.FRAGMENT) ? service.ports() : remedy.scope().ports();
        if (ports.size() == 1) {
            pattern = pattern.with(Term.Span.of(Key.PORT, ports.getFirst()));
        }
        return remedy.isP0f() ? synLength(Signature.parse(remedy.signature()), to).map(pattern::with).orElse(pattern)
            : pattern;
    }

    /** The length is all that is left of p0f's option layout. */
    private static Optional<Term> synLength(Signature signature, IpPrefix to) {
        List<Integer> sizes = signature.layout().kinds().stream()
            .map(kind -> kind == OptionLayout.EOL ? 1 : OptionLayout.fixedSize(kind)).toList();
        int length = (to.isV4() ? 20 : 40) + signature.ipOptions() + TCP_HEADER + signature.layout().padding()
            + sizes.stream().mapToInt(size -> size).sum();
        return sizes.contains(0) || signature.payload() != 0 ? Optional.empty()
            : Optional.of(Term.Span.of(Key.LENGTH, length));
    }

    /** As a router matches it: SYNs are packets like any other there. */
    public static boolean hits(Pattern rule, Facts packet) {
        return rule.terms().stream().allMatch(term -> term.matches(packet))
            && !(packet.isLaterFragment() && rule.needsTransport());
    }

    /** Whether it would drop all that a port gets, all its SYNs, or all ICMP, whatever the samples say. */
    public static boolean closesPort(Pattern rule) {
        return rule.family().filter(family -> family == Family.OTHER).isEmpty()
            && Stream.of(Key.SOURCE_PORT, Key.FROM, Key.LENGTH, Key.FRAGMENT, Key.TYPE).noneMatch(rule::has)
            && (rule.takesSyns() || !rule.has(Key.FLAGS));
    }
}
