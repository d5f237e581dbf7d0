package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.oko.antiddos.core.detect.Reference.Example;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Tactic;
import org.oko.antiddos.core.model.Tactic.Sparing;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;

/**
 * Decides what to do about each flood in one stretch of a surge. The best evidence is whether the host answers.
 *
 * @param due the unsolicited packets of that stretch, which have had their time to be answered
 * @param lately all that was sampled since the surge began
 * @param before the honest packets from before it
 * @param isTwoWay whether the switches see both directions of a host
 */
record Verdicts(Packets due, double seconds, Packets lately, List<Example> before, Predicate<IpAddress> isTwoWay,
        Threshold threshold, long began) {
    /** First-timers are a small part of a flood. A larger answered part is the flood itself. */
    private static final double FEW = 0.1;
    private static final double MANY = 1.0 / 3;
    private static final int EXAMPLES = 16;
    private static final int SOURCES = 8;
    private static final int AMPLIFIED_BYTES = 200;
    /** Each real client sends again within this time, unless it only asks one question. */
    private static final long FOLLOW_UP_MS = 1000;
    /** A limit follows what the host manages to answer over this time. */
    private static final long MEASURE_MS = 1000;

    /** The rates from which packets are a flood, and the share of honest ones that a drop may hit. */
    record Threshold(double packets, double bits, double collateral) {
        /** 1 at the threshold. */
        double load(Packets sampled, double seconds) {
            double rate = sampled.weight() / seconds;
            return Math.max(rate / packets, rate * sampled.frameBytes() * Byte.SIZE / bits);
        }
    }

    /** A remedy with the samples of its flood. */
    record Found(Remedy remedy, Packets flood) {
    }

    /** What nobody answers, and what no older acquaintance explains. */
    Packets suspects() {
        return due.where(seen -> !seen.isAnswered() && !isExcused(seen));
    }

    private boolean isExcused(Seen seen) {
        Facts facts = seen.facts();
        if (facts.family() == Family.TCP) {
            return seen.isRepeating() && (facts.control() & Headers.SYN) == 0 && !isTwoWay.test(seen.host());
        }
        return facts.name().isEmpty() && seen.wasTalkingBefore(began);
    }

    /** The floods among these suspects that have at least a load. */
    List<Found> judge(Packets suspects, double leastLoad) {
        List<Found> found = new ArrayList<>();
        List<Seen> rest = new ArrayList<>(suspects.list());
        suspects.where(seen -> !seen.facts().name().isEmpty() && !seen.sample().outbound())
            .by(seen -> List.of(seen.host().isV4(), seen.facts().destinationPort())).values().forEach(queries ->
                Clusters.floodedZone(queries).ifPresent(zone -> {
                    Packets flood = queries.where(seen -> zone.matches(seen.facts()));
                    rest.removeAll(new HashSet<>(queries.list()));
                    if (threshold.load(flood, seconds) >= leastLoad) {
                        found.add(randomNames(zone, flood));
                    }
                }));
        Clusters.of(new Packets(rest).where(seen -> !seen.wasTalkingBefore(began))).stream()
            .filter(flood -> threshold.load(flood, seconds) >= leastLoad)
            .forEach(flood -> judge(flood).ifPresent(remedy -> found.add(new Found(remedy, flood))));
        return found;
    }

    private Found randomNames(Term.Zone zone, Packets flood) {
        Pattern place = Pattern.of(new Term.Of(Family.UDP), Clusters.around(Key.TO, flood),
            Term.Span.of(Key.PORT, flood.list().getFirst().facts().destinationPort()));
        List<List<String>> usual = before.stream().map(Example::facts).filter(place.with(zone)::matches)
            .map(Facts::name).toList();
        // As in a blocklist's zone. The spared names are then not the ones that clients will ask for.
        double collateral = usual.size() >= 2 * EXAMPLES && new HashSet<>(usual).size() >= (1 - FEW) * usual.size()
            ? (double) usual.size() / before.size() : 0;
        return new Found(Remedy.of(place.with(zone), 0, collateral, "ever new names are asked for" + (collateral > 0
            ? ", but honest clients do that here too, so they may be sent to TCP and are not dropped"
            : "; those that have had a real answer are spared"),
            tactic(answersAt(place) ? Sparing.ANSWERED : Sparing.HEARD, false, flood)), flood);
    }

    private Optional<Remedy> judge(Packets flood) {
        Pattern alike = Clusters.describe(flood);
        if (alike.isOutbound() && alike.prefix(Key.TO).filter(to -> to.length() >= (to.isV4() ? 24 : 48)).isEmpty()) {
            // A flood has a victim. This is a scan, or a server whose clients' packets take another path.
            return Optional.empty();
        }
        Pattern place = new Pattern(alike.terms().stream()
            .filter(term -> Set.of(Key.FAMILY, Key.TO, Key.PORT, Key.FLAGS).contains(term.key())).toList());
        boolean twoWay = flood.share(seen -> isTwoWay.test(seen.host())) > 0;
        boolean answersThere = answersAt(place);
        Narrowing everyone = honest(seen -> seen.isAnswered() || isExcused(seen) && (!twoWay || !answersThere));
        Optional<Pattern> safe = everyone.apply(alike, flood);
        if (safe.isPresent()) {
            return Optional.of(unanswered(safe.get(), everyone, flood, twoWay, answersThere));
        }
        double answered = due.matching(alike).share(Seen::isAnswered);
        Narrowing earlier = honest(seen -> seen.wasTalkingBefore(began));
        Optional<Pattern> unlike = answered >= FEW && isOneShot(alike) && before.stream().map(Example::facts)
            .filter(place::matches).count() >= EXAMPLES ? earlier.apply(alike, flood) : Optional.empty();
        if (unlike.isPresent()) {
            return Optional.of(Remedy.of(unlike.get(), 0, earlier.collateral(unlike.get()), "it is unlike the usual "
                + "packets, and its senders never go on after the answer", tactic(Sparing.KNOWN, false, flood)));
        }
        return alike(alike, flood, everyone.collateral(alike), place);
    }

    private Remedy unanswered(Pattern pattern, Narrowing honest, Packets flood, boolean twoWay, boolean answersThere) {
        Facts example = flood.list().getFirst().facts();
        boolean sure = twoWay || isEvident(pattern, flood);
        Sparing sparing = (example.family() == Family.TCP ? twoWay : answersThere) ? Sparing.ANSWERED : Sparing.HEARD;
        String reason = !sure ? "no answer of the host to anyone has been seen, so it may want this transfer"
            : (twoWay && !example.isEchoRequest() ? "nobody asked for it or answers it, and " : "")
                + (honest.honest().isEmpty() ? "no honest packets have been seen to compare it with"
                    : hits(honest.collateral(pattern)));
        return Remedy.of(pattern, 0, honest.collateral(pattern), reason, tactic(sparing, !sure, flood));
    }

    /** Nothing tells it from honest packets. Any limit costs first-timers, so it is for when the host cannot cope. */
    private Optional<Remedy> alike(Pattern pattern, Packets flood, double collateral, Pattern place) {
        boolean isEcho = flood.list().getFirst().facts().isEchoRequest();
        long end = due.list().getLast().time();
        if (end - began < MEASURE_MS + Seen.LEAD_MS) {
            return Optional.empty();
        }
        Packets measured = lately.matching(pattern)
            .where(seen -> seen.isCandidate() && seen.time() > end - MEASURE_MS && seen.time() <= end);
        double answered = measured.share(Seen::isAnswered);
        double rate = measured.weight() * 1000.0 / MEASURE_MS;
        if (isFailing(place, answered)) {
            // The limit and the retries together must leave room for the known clients.
            long limit = limit(answered >= FEW ? 0.7 * answered * rate : threshold.packets() / 4);
            return Optional.of(Remedy.of(pattern, limit, collateral, hits(collateral) + " and the host no longer "
                + "answers them all, so known clients are spared, and those who try again get a quarter more",
                tactic(Sparing.KNOWN, false, flood)));
        }
        if (answered >= MANY || !isEcho && !answersAt(place) && !isOneShot(pattern)) {
            return Optional.empty();
        }
        return Optional.of(Remedy.of(pattern, limit(threshold.packets() / 2), collateral, hits(collateral)
            + ", and nothing shows that the host fails, so a limit would only cost first-time clients",
            tactic(answersAt(place) ? Sparing.KNOWN : Sparing.HEARD, true, flood)));
    }

    /** Whether the host used to answer nearly all packets there, and now leaves many that are no different. */
    private boolean isFailing(Pattern place, double answered) {
        List<Example> usual = before.stream().filter(example -> !example.own() && place.matches(example.facts()))
            .toList();
        Packets known = lately.matching(place).where(seen -> seen.isCandidate() && seen.wasTalkingBefore(began)
            && seen.time() <= due.list().getLast().time());
        return usual.size() >= EXAMPLES && usual.stream().filter(Example::answered).count() >= 0.9 * usual.size()
            && (answered >= FEW && answered < 2 * MANY
                || known.size() >= SOURCES && known.share(Seen::isAnswered) < 2 * MANY);
    }

    /** Without the host's answers to go by, only what no honest sender does counts. */
    private boolean isEvident(Pattern pattern, Packets flood) {
        Facts example = flood.list().getFirst().facts();
        boolean many = flood.distinct(Facts::source) >= SOURCES;
        if (example.family() == Family.ICMP || example.family() == Family.TCP && !pattern.isOutbound()
                || flood.distinct(facts -> Arrays.hashCode(facts.payload())) == 1) {
            return true;
        }
        return many && (pattern.has(Key.SOURCE_PORT) && flood.frameBytes() >= AMPLIFIED_BYTES
            || example.name().isEmpty() && lately.matching(pattern).share(Seen::isRepeating) < MANY);
    }

    /** Whether its senders, by now, have each sent once. A resolver does that too. */
    private boolean isOneShot(Pattern pattern) {
        Packets alike = lately.matching(pattern);
        return due.list().getLast().time() - began >= FOLLOW_UP_MS
            && alike.share(seen -> !seen.facts().name().isEmpty()) < MANY
            && lately.matching(pattern.without(Key.LENGTH, Key.PAYLOAD, Key.TTL))
                .where(seen -> !seen.wasTalkingBefore(began) && seen.sample().standing() != Sample.Standing.STRANGER)
                .weight() < FEW * alike.weight();
    }

    private boolean answersAt(Pattern place) {
        return Stream.concat(before.stream(), lately.list().stream().map(Example::of))
            .anyMatch(example -> example.answered() && !example.own() && place.matches(example.facts()));
    }

    /** Those from before the surge, and those of it that pass a test. What the switch spares by itself is left out. */
    private Narrowing honest(Predicate<Seen> test) {
        return new Narrowing(Stream.concat(before.stream(), lately.where(test).list().stream().map(Example::of))
            .filter(example -> !example.own()).map(Example::facts).toList(), threshold.collateral());
    }

    private Tactic tactic(Sparing sparing, boolean advisory, Packets flood) {
        return new Tactic(sparing, advisory, began, (int) Math.round(flood.frameBytes()));
    }

    private static long limit(double rate) {
        return Math.clamp(Math.round(rate), 1, Remedy.MAX_RATE);
    }

    private static String hits(double collateral) {
        return String.format(Locale.ROOT, "it would hit %.2f%% of the honest packets", 100 * collateral);
    }
}
