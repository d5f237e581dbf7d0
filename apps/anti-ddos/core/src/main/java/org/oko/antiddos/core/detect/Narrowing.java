package org.oko.antiddos.core.detect;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;

/**
 * Narrows a flood's pattern until it spares the honest packets.
 *
 * @param bound the share of them that it may hit
 */
record Narrowing(List<Facts> honest, double bound) {
    /** A range or a start that fewer packets share may be chance. */
    private static final int EXAMPLES = 8;
    private static final int START_BYTES = 4;

    double collateral(Pattern pattern) {
        return honest.isEmpty() ? 0 : (double) hits(pattern).size() / honest.size();
    }

    /** Empty if nothing tells the flood from them. */
    Optional<Pattern> apply(Pattern widest, Packets flood) {
        List<Function<Pattern, Optional<? extends Term>>> steps = List.of(
            pattern -> Optional.of(Clusters.range(Key.LENGTH, flood, 0xffff)), pattern -> otherStart(pattern, flood),
            pattern -> Optional.of(Clusters.range(Key.TTL, flood, 0xff)),
            pattern -> Optional.of(Clusters.around(Key.FROM, flood)), pattern -> longerOnes(pattern, flood));
        Pattern pattern = widest;
        for (var step : steps) {
            Pattern before = pattern;
            if (collateral(before) <= bound) {
                break;
            }
            // A term that spares only a few has spared them by chance.
            pattern = step.apply(before).map(before::with)
                .filter(narrower -> 2 * hits(narrower).size() <= hits(before).size()).orElse(before);
        }
        return collateral(pattern) <= bound ? Optional.of(pattern) : Optional.empty();
    }

    private List<Facts> hits(Pattern pattern) {
        return honest.stream().filter(pattern::matches).toList();
    }

    /** Junk lacks the bytes with which all of a protocol's packets start. */
    private Optional<Term> otherStart(Pattern pattern, Packets flood) {
        List<Facts> hit = hits(pattern);
        if (hit.size() < EXAMPLES || pattern.has(Key.FRAGMENT)) {
            return Optional.empty();
        }
        return Clusters.commonPayload(hit.stream().map(Facts::payload).toList(), START_BYTES)
            .<Term>map(start -> new Term.Payload(Key.NOT_PAYLOAD, start))
            .filter(term -> flood.share(seen -> term.matches(seen.facts())) > 0.9);
    }

    /** The last resort stops only a part of the flood, but the part with most of its bits. */
    private Optional<Term> longerOnes(Pattern pattern, Packets flood) {
        List<Facts> hit = hits(pattern);
        Term longer = new Term.Span(Key.LENGTH,
            Math.min(0xffff, hit.stream().mapToInt(Facts::length).max().orElse(0) * 3 / 2), 0xffff);
        return Optional.of(longer).filter(term -> hit.size() >= 4 * EXAMPLES
            && flood.share(seen -> term.matches(seen.facts())) > 0.5);
    }
}
