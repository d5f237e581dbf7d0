package org.oko.antiddos.core.pattern;

import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.app.Names;
import org.oko.packet.IpPrefix;

/**
 * A signature of any packets, such as {@code udp source-port=123 to=192.0.2.10 length=468}. All its terms must hold.
 * It matches a SYN only if its flags say so, and a later fragment only if it asks nothing of the transport.
 */
public record Pattern(List<Term> terms) {
    private static final Set<Key> OF_TRANSPORT = EnumSet.of(Key.FLAGS, Key.TYPE, Key.SOURCE_PORT, Key.PORT, Key.PAYLOAD,
        Key.NOT_PAYLOAD, Key.ZONE);

    public Pattern {
        terms = terms.stream().sorted(Comparator.comparing(Term::key)).toList();
    }

    public static Pattern of(Term... terms) {
        return new Pattern(List.of(terms));
    }

    /** Throws an {@link IllegalArgumentException} that names the word at fault. */
    public static Pattern parse(String text) {
        return PatternParser.parse(text);
    }

    /** Whether a signature's text is meant as a pattern. Both forms may have colons, but only it has these keys. */
    public static boolean isPattern(String signature) {
        return !signature.contains(":") || signature.matches("(?is).*\\b(from|to|payload)\\W*=.*");
    }

    public Optional<Term> term(Key key) {
        return terms.stream().filter(term -> term.key() == key).findAny();
    }

    public boolean has(Key key) {
        return term(key).isPresent();
    }

    public Optional<Family> family() {
        return term(Key.FAMILY).map(term -> ((Term.Of) term).family());
    }

    public Optional<IpPrefix> prefix(Key key) {
        return term(key).map(term -> ((Term.Prefix) term).prefix());
    }

    /** The one number that a term allows. */
    public Optional<Integer> only(Key key) {
        return term(key).map(Term.Span.class::cast).filter(span -> span.low() == span.high()).map(Term.Span::low);
    }

    /** In place of any term with its key. */
    public Pattern with(Term term) {
        return new Pattern(Stream.concat(terms.stream().filter(old -> old.key() != term.key()), Stream.of(term))
            .toList());
    }

    public Pattern without(Key... keys) {
        return new Pattern(terms.stream().filter(term -> !List.of(keys).contains(term.key())).toList());
    }

    /** Whether it can match a packet to one of the ports. None stands for all packets. */
    public boolean reaches(List<Integer> ports) {
        return ports.isEmpty() || family().filter(family -> family == Family.ICMP || family == Family.OTHER).isEmpty()
            && terms.stream().noneMatch(term -> term instanceof Term.Span(Key key, int low, int high) && key == Key.PORT
                && ports.stream().noneMatch(port -> port >= low && port <= high));
    }

    public boolean isOutbound() {
        return has(Key.OUTBOUND);
    }

    public boolean takesSyns() {
        return term(Key.FLAGS).filter(flags -> ((Term.Flags) flags).isSyn()).isPresent();
    }

    public boolean needsTransport() {
        return terms.stream().anyMatch(term -> OF_TRANSPORT.contains(term.key()));
    }

    public boolean matches(Facts packet) {
        for (Term term : terms) {
            if (!term.matches(packet)) {
                return false;
            }
        }
        return !(packet.isSyn() && !takesSyns()) && !(packet.isLaterFragment() && needsTransport());
    }

    @Override
    public String toString() {
        return terms.stream().map(term -> term.key() == Key.OUTBOUND || term.key() == Key.FAMILY ? term.value()
            : Names.of(term.key()) + "=" + term.value()).collect(Collectors.joining(" "));
    }
}
