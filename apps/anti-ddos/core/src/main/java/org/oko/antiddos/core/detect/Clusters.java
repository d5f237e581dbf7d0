package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Scope;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.packet.IpPrefix;

/** Divides suspects into floods, and says what each has in common. */
final class Clusters {
    /** So many samples agree on a byte by chance once in 2^88. */
    static final int MIN_SAMPLES = 12;
    private static final double LEAST_SHARE = 0.2;
    /** What a tool may vary divides a flood only to leave out bystanders. */
    private static final double MOST = 0.75;
    private static final int PAYLOAD_HEAD = 4;
    private static final int DOMAIN_LABELS = 2;

    /** Each value with at least the share becomes a flood of its own, and the others stay together. */
    private record Divider(Function<Facts, ?> value, double share) {
    }

    private static final List<Divider> DIVIDERS = List.of(
        new Divider(facts -> List.of(facts.source().isV4(), facts.family(), facts.isLaterFragment(), facts.isSyn()), 0),
        new Divider(Facts::protocol, LEAST_SHARE), new Divider(Facts::control, LEAST_SHARE),
        new Divider(Facts::destination, LEAST_SHARE), new Divider(Facts::sourcePort, LEAST_SHARE),
        new Divider(Facts::destinationPort, LEAST_SHARE), new Divider(Facts::source, MOST),
        new Divider(Clusters::payloadHead, MOST), new Divider(Facts::length, MOST));

    private Clusters() {
    }

    static List<Packets> of(Packets suspects) {
        List<Packets> groups = List.of(suspects);
        for (Divider divider : DIVIDERS) {
            groups = groups.stream().flatMap(group -> divide(group, divider)).toList();
        }
        return groups;
    }

    private static int payloadHead(Facts facts) {
        return facts.isLaterFragment() ? 0 : Arrays.hashCode(Arrays.copyOf(facts.payload(), PAYLOAD_HEAD));
    }

    private static Stream<Packets> divide(Packets group, Divider divider) {
        Map<?, Packets> common = group.by(seen -> divider.value().apply(seen.facts()));
        double least = divider.share() * group.weight();
        common.values().removeIf(part -> part.weight() < least || least > 0 && part.size() < MIN_SAMPLES);
        return Stream.concat(common.values().stream(),
            Stream.of(group.where(seen -> !common.containsKey(divider.value().apply(seen.facts())))))
            .filter(part -> part.size() >= MIN_SAMPLES);
    }

    /** The narrowest pattern of single values that all the packets fit. */
    static Pattern describe(Packets flood) {
        Seen first = flood.list().getFirst();
        Facts example = first.facts();
        Family family = example.family();
        List<Term> terms = new ArrayList<>(List.of(new Term.Of(family), around(Key.TO, flood)));
        if (first.sample().outbound()) {
            terms.add(new Term.Outbound());
        }
        if (first.sample().outbound() || flood.distinct(Facts::source) == 1) {
            terms.add(around(Key.FROM, flood));
        }
        if (family == Family.ICMP || family == Family.OTHER) {
            // With no port to go by, the length is what spares a ping or a keep-alive.
            terms.add(range(Key.LENGTH, withoutShortOnes(flood), 0xffff));
        }
        List<Key> numbers = new ArrayList<>(List.of(Key.LENGTH, Key.TTL));
        if (family == Family.OTHER) {
            numbers.add(Key.PROTOCOL);
        }
        if (example.isLaterFragment()) {
            terms.add(new Term.Fragment(true));
        } else {
            commonPayload(flood.map(Facts::payload), Facts.PAYLOAD_BYTES)
                .ifPresent(bytes -> terms.add(new Term.Payload(Key.PAYLOAD, bytes)));
            control(flood).ifPresent(terms::add);
            if (family == Family.TCP || family == Family.UDP) {
                numbers.addAll(List.of(Key.SOURCE_PORT, Key.PORT));
            }
        }
        numbers.stream().filter(key -> flood.distinct(facts -> Term.Span.read(key, facts)) == 1)
            .forEach(key -> terms.add(Term.Span.of(key, Term.Span.read(key, example))));
        return terms.stream().reduce(Pattern.of(), Pattern::with, (one, other) -> other);
    }

    /** Leaves out a few packets that are less than half as long as all the others. */
    private static Packets withoutShortOnes(Packets flood) {
        List<Integer> lengths = flood.map(Facts::length).stream().sorted().toList();
        int least = IntStream.rangeClosed(1, lengths.size() / 8).filter(at -> lengths.get(at) > 2 * lengths.get(at - 1))
            .map(lengths::get).max().orElse(0);
        return flood.where(seen -> seen.facts().length() >= least);
    }

    /** With a margin for the values that no sample happened to have. */
    static Term range(Key key, Packets flood, int most) {
        IntSummaryStatistics seen = flood.map(facts -> Term.Span.read(key, facts)).stream().mapToInt(value -> value)
            .summaryStatistics();
        int margin = Math.ceilDiv(6 * (seen.getMax() - seen.getMin()), flood.size());
        return new Term.Span(key, Math.max(0, seen.getMin() - margin), Math.min(most, seen.getMax() + margin));
    }

    private static Optional<Term> control(Packets flood) {
        Facts example = flood.list().getFirst().facts();
        if (example.family() == Family.TCP && (example.isSyn()
                || flood.distinct(facts -> facts.control() & Term.Flags.MASK) == 1)) {
            return Optional.of(new Term.Flags(example.control() & Term.Flags.MASK));
        }
        if (example.family() == Family.ICMP && flood.distinct(facts -> facts.control() >> Byte.SIZE) == 1) {
            return Optional.of(new Term.Type(example.control() >> Byte.SIZE,
                flood.distinct(Facts::control) == 1 ? example.control() & 0xff : -1));
        }
        return Optional.empty();
    }

    static Term.Prefix around(Key key, Packets flood) {
        return new Term.Prefix(key, flood.map(facts -> IpPrefix.host(key == Key.TO ? facts.destination()
            : facts.source())).stream().reduce(Scope::around).orElseThrow());
    }

    /** The bytes among the first so many that all the payloads have alike, as the text of a term. */
    static Optional<String> commonPayload(List<byte[]> payloads, int most) {
        StringBuilder text = new StringBuilder();
        int size = payloads.stream().mapToInt(payload -> payload.length).reduce(most, Math::min);
        for (int index = 0; index < size; index++) {
            int at = index;
            byte value = payloads.getFirst()[at];
            text.append(payloads.stream().allMatch(payload -> payload[at] == value) ? HexFormat.of().toHexDigits(value)
                : Term.Payload.ANY);
        }
        return Optional.of(text.toString().replaceFirst("(xx)+$", "")).filter(bytes -> !bytes.isEmpty());
    }

    /** The deepest zone under which most of the queries ask for names that no other of them has. */
    static Optional<Term.Zone> floodedZone(Packets queries) {
        Map<List<String>, Packets> byName = queries.by(seen -> seen.facts().name());
        Packets novel = queries.where(seen -> byName.get(seen.facts().name()).size() == 1);
        Optional<Term.Zone> found = Optional.empty();
        for (int depth = 1; novel.weight() >= queries.weight() / 2; depth++) {
            Map.Entry<List<String>, Packets> top = largestZone(novel, depth).orElse(null);
            double share = top == null ? 0 : (double) top.getValue().weight() / novel.weight();
            if (top == null || share < LEAST_SHARE) {
                break;
            }
            // Several domains can be found in turn. Any other zone must hold most of the names.
            if (share >= MOST || depth == DOMAIN_LABELS) {
                found = Optional.of(new Term.Zone(top.getKey()));
            }
        }
        return found;
    }

    private static Optional<Map.Entry<List<String>, Packets>> largestZone(Packets queries, int labels) {
        return queries.where(seen -> seen.facts().name().size() > labels)
            .by(seen -> List.copyOf(seen.facts().name().reversed().subList(0, labels).reversed())).entrySet().stream()
            .max(Comparator.comparingLong(zone -> zone.getValue().weight()))
            .filter(zone -> zone.getValue().size() >= MIN_SAMPLES)
            .filter(zone -> zone.getKey().stream().allMatch(Term.Zone::isLabel));
    }
}
