package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Tactic;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.packet.IpAddress;

/** Watches one direction of one service for floods of any packets but inbound SYNs, which have {@link SynWatch}. */
public final class FloodWatch {
    private static final long SHORTEST_SPAN_MS = 250;
    private static final long LONGEST_SPAN_MS = 2500;
    private static final int PACKETS_IN_A_SPAN = 40;
    /** How long a protected host has to answer, and how long a remote one. */
    private static final long NEAR_GRACE_MS = 120;
    private static final long FAR_GRACE_MS = 700;
    private static final long KEEP_MS = 4000;
    private static final int MAX_KEPT = 20_000;
    private static final long LAG_MS = 250;
    /** A surge that gave no remedy is judged again after a tenth of its age, and this at most. */
    private static final long LONGEST_PAUSE_MS = 500;
    private static final long MEMORY_SECONDS = 600;
    private static final double LEAST_LOAD = 1.0 / 8;
    /** The rest of a flood that is being dropped counts from a far lower rate. */
    private static final double LEAST_LOAD_OF_A_VARIANT = 1.0 / 200;
    private static final int MISJUDGED_CLIENTS = 3;
    /** What {@code patterns.c} lets a known client send. */
    private static final int KNOWN_CLIENT_RATE = 2000;

    private final long grace;
    private final TrafficMeter meter;
    private final Packets recent = new Packets(new ArrayList<>());
    private final Map<Long, Long> answeredAt = new HashMap<>();
    private final Reference reference = new Reference();
    private final Tally packets = new Tally();
    private final Tally bytes = new Tally();
    private List<Pattern> covering = List.of();
    private List<Pattern> advised = List.of();
    private List<Pattern> dropping = List.of();
    private double normalPackets;
    private double normalBits;
    private long newest;
    private long judgedAt;
    private long surgeSince;
    private long lastSurge;

    /** A remedy, with the samples of its flood and their packets a second. */
    public record Finding(Remedy remedy, List<Sample> samples, double rate) {
    }

    FloodWatch(boolean outbound, TrafficMeter meter) {
        grace = outbound ? FAR_GRACE_MS : NEAR_GRACE_MS;
        this.meter = meter;
    }

    void add(Seen seen) {
        Sample sample = seen.sample();
        newest = Math.max(newest, sample.time());
        if (matchesAny(covering, seen)) {
            seen.cover();
        }
        if (seen.isCandidate() && !seen.isCovered()) {
            packets.add(sample.time(), sample.volume());
            bytes.add(sample.time(), sample.volume() * sample.wireBytes());
        }
        if (recent.size() < MAX_KEPT) {
            recent.list().add(seen);
        }
    }

    /** The news may overtake its sample, since each direction has a queue of its own. */
    public void answered(long flow, long now) {
        answeredAt.put(flow, now);
    }

    /** Says which packets have been dealt with. Advice covers nothing: a better remedy may yet be found. */
    public void cover(List<Remedy> remedies) {
        covering = patterns(remedies, remedy -> !remedy.tactic().advisory());
        advised = patterns(remedies, remedy -> remedy.tactic().advisory());
        dropping = patterns(remedies, remedy -> !remedy.tactic().advisory() && remedy.drops()).stream()
            .map(pattern -> pattern.without(Key.LENGTH, Key.TTL, Key.PAYLOAD)).toList();
        recent.where(seen -> matchesAny(covering, seen)).list().forEach(Seen::cover);
    }

    private static List<Pattern> patterns(List<Remedy> remedies, Predicate<Remedy> which) {
        return remedies.stream().filter(which).flatMap(remedy -> remedy.pattern().stream()).toList();
    }

    private static boolean matchesAny(List<Pattern> patterns, Seen seen) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(seen.facts()));
    }

    /** Packets a second. It rises above the least with what the service usually leaves unanswered. */
    public double threshold(Thresholds thresholds, long least) {
        return Math.max(least, thresholds.surgeFactor() * normalPackets);
    }

    /**
     * The floods that no mitigation covers yet. Time is told by the samples, so that news which is on its way to a busy
     * controller is never missed.
     *
     * @param elsewhere suspect packets a second on the switches of other cluster members
     */
    public List<Finding> detect(Thresholds thresholds, long least, double elsewhere) {
        double whole = threshold(thresholds, least);
        var threshold = new Verdicts.Threshold(Math.max(whole - elsewhere, whole / 8),
            Math.max(thresholds.floodBits(), thresholds.surgeFactor() * normalBits), thresholds.maxCollateral());
        long span = Math.clamp((long) (1000 * PACKETS_IN_A_SPAN / threshold.packets()), SHORTEST_SPAN_MS,
            LONGEST_SPAN_MS);
        if (packets.rate(newest, span) >= threshold.packets()
                || bytes.rate(newest, span) * Byte.SIZE >= threshold.bits()) {
            surgeSince = isSurging(newest) ? surgeSince : newest - span;
            lastSurge = newest;
        }
        boolean surging = isSurging(newest);
        if (!surging && dropping.isEmpty()
                || newest <= judgedAt + (surging ? Math.min(LONGEST_PAUSE_MS, (newest - surgeSince - span) / 10)
                    : LONGEST_PAUSE_MS)) {
            return List.of();
        }
        judgedAt = newest;
        takeNews();
        List<Finding> found = surging ? judgeSurge(verdicts(span, threshold)) : List.of();
        if (found.isEmpty() && !dropping.isEmpty()) {
            Verdicts verdicts = verdicts(LONGEST_SPAN_MS, threshold);
            found = findings(verdicts, verdicts.judge(verdicts.suspects().where(seen -> matchesAny(dropping, seen)
                && meter.isTwoWay(seen.host()) && !seen.facts().isEchoRequest()), LEAST_LOAD_OF_A_VARIANT).stream()
                .filter(variant -> variant.remedy().drops() && !variant.remedy().tactic().advisory()).toList());
        }
        return found;
    }

    private List<Finding> judgeSurge(Verdicts verdicts) {
        Verdicts.Threshold threshold = verdicts.threshold();
        Packets suspects = verdicts.suspects();
        double needed = covering.isEmpty() ? 0.75 : 2 * LEAST_LOAD;
        if (threshold.load(suspects, verdicts.seconds()) >= needed) {
            return findings(verdicts, verdicts.judge(suspects, LEAST_LOAD));
        }
        // Too few go unanswered. The host may be answering a flood.
        Packets answered = verdicts.due()
            .where(seen -> seen.facts().family() == Family.UDP && !seen.sample().outbound());
        return threshold.load(answered, verdicts.seconds()) < needed ? List.of() : findings(verdicts,
            verdicts.judge(answered, 4 * LEAST_LOAD).stream().filter(found -> !found.remedy().tactic().advisory()
                && found.remedy().tactic().sparing() == Tactic.Sparing.KNOWN).toList());
    }

    private List<Finding> findings(Verdicts verdicts, List<Verdicts.Found> found) {
        return found.stream().filter(one -> !one.remedy().tactic().advisory()
                || one.flood().share(seen -> matchesAny(advised, seen)) < 0.5)
            .map(one -> new Finding(one.remedy(), one.flood().list().stream().map(Seen::sample).toList(),
                one.flood().weight() / verdicts.seconds())).toList();
    }

    private Verdicts verdicts(long span, Verdicts.Threshold threshold) {
        long end = newest - grace;
        long calm = surgeSince - Seen.LEAD_MS;
        Packets due = recent.where(seen -> seen.isCandidate() && !seen.isCovered())
            .where(seen -> seen.time() > end - span && seen.time() <= end);
        Packets lately = recent.where(seen -> seen.time() >= calm);
        List<Reference.Example> before = honest(seen -> seen.time() < calm && isUsual(seen)).toList();
        long most = KNOWN_CLIENT_RATE * span / 1000;
        due.where(seen -> !seen.isAnswered() && !seen.sample().outbound() && seen.wasTalkingBefore(surgeSince))
            .by(Seen::remote).forEach((remote, sent) -> {
                if (sent.weight() > most && unexplained(remote, sent, before).weight() > most) {
                    lately.where(seen -> !seen.isAnswered() && seen.remote().equals(remote)).list()
                        .forEach(Seen::estrange);
                }
            });
        return new Verdicts(due, span / 1000.0, lately, before, meter::isTwoWay, threshold, surgeSince);
    }

    /** What an old acquaintance sends that is neither its usual stream nor its half of a tunnel. */
    private Packets unexplained(IpAddress remote, Packets sent, List<Reference.Example> before) {
        List<Facts> usual = before.stream().map(Reference.Example::facts)
            .filter(facts -> facts.source().equals(remote)).toList();
        return sent.where(seen -> seen.facts().isEchoRequest() || meter.isTwoWay(seen.host())
            && !meter.isSentTo(remote) && usual.stream().noneMatch(facts -> facts.protocol() == seen.facts().protocol()
                && facts.destinationPort() == seen.facts().destinationPort()));
    }

    /** The learned examples, and the recent packets that pass a test. */
    private Stream<Reference.Example> honest(Predicate<Seen> test) {
        return Stream.concat(reference.examples(), recent.where(test).list().stream().map(Reference.Example::of));
    }

    /** Whether a packet from a calm time is an example of honest ones. What a mitigation was about is not. */
    private boolean isUsual(Seen seen) {
        return seen.isAnswered() || !seen.isCovered() && !matchesAny(advised, seen)
            && (seen.sample().age() > 0 || seen.facts().isEchoRequest() || !meter.isTwoWay(seen.host()));
    }

    private void takeNews() {
        recent.where(seen -> answeredAt.getOrDefault(seen.sample().flow(), Long.MIN_VALUE) >= seen.time()).list()
            .forEach(Seen::answer);
    }

    /** Whether the host has answered several clients whom a drop would hit, though it ignored the flood. */
    public boolean hasMisjudged(Remedy remedy) {
        takeNews();
        return remedy.drops() && remedy.tactic().sparing() != Tactic.Sparing.KNOWN && remedy.pattern()
            .filter(pattern -> !pattern.has(Key.ZONE) && !pattern.has(Key.FRAGMENT))
            .map(pattern -> recent.where(seen -> seen.isCandidate() && seen.isAnswered()
                && seen.facts().family() != Family.TCP).matching(pattern).distinct(Facts::source))
            .orElse(0L) >= MISJUDGED_CLIENTS;
    }

    /** The share of the honest packets that a pattern hits, with or without those that a switch would spare. */
    public double collateral(Predicate<Facts> hits, boolean ownToo) {
        takeNews();
        long calm = isSurging(newest) || !covering.isEmpty() ? surgeSince - Seen.LEAD_MS : Long.MAX_VALUE;
        List<Facts> honest = honest(seen -> seen.time() < calm ? isUsual(seen)
                : seen.isAnswered() && !(seen.isCandidate() && seen.isCovered()))
            .filter(example -> ownToo || !example.own()).map(Reference.Example::facts).toList();
        return honest.isEmpty() ? 0 : (double) honest.stream().filter(hits).count() / honest.size();
    }

    /** The unsolicited samples of the last second that fit a pattern. */
    public List<Sample> passing(Pattern pattern, long now) {
        long horizon = Math.max(newest, now - LAG_MS);
        return recent.where(seen -> seen.time() > horizon - 1000 && seen.sample().isUnsolicited()).matching(pattern)
            .list().stream().map(Seen::sample).toList();
    }

    /** Unanswered packets a second that no mitigation covers. */
    public long suspectRate(long now) {
        takeNews();
        long end = Math.max(newest, now - LAG_MS) - grace;
        return recent.where(seen -> seen.isCandidate() && !seen.isCovered() && !seen.isAnswered()
            && seen.time() > end - 1000 && seen.time() <= end).weight();
    }

    /** When the surge began that is under way, or else the time given. */
    public long began(long now) {
        return isSurging(Math.max(newest, now - LAG_MS)) ? surgeSince : now;
    }

    /** Call once a second. Packets are learned as they leave, when the start of a flood is known for what it is. */
    public void age(long now, boolean learn) {
        takeNews();
        Packets old = recent.where(seen -> seen.time() <= now - KEEP_MS);
        boolean calm = learn && now - lastSurge > KEEP_MS + 2000;
        old.where(seen -> calm ? isUsual(seen) : !seen.isCandidate() && seen.isAnswered()).list()
            .forEach(reference::learn);
        if (learn) {
            Packets unanswered = old.where(seen -> seen.isCandidate() && !seen.isAnswered());
            normalPackets += (unanswered.weight() - normalPackets) / MEMORY_SECONDS;
            normalBits += (unanswered.weight() * unanswered.frameBytes() * Byte.SIZE - normalBits) / MEMORY_SECONDS;
        }
        recent.list().removeIf(seen -> seen.time() <= now - KEEP_MS);
        answeredAt.values().removeIf(time -> time <= now - KEEP_MS);
        packets.forget(now - KEEP_MS);
        bytes.forget(now - KEEP_MS);
    }

    private boolean isSurging(long horizon) {
        return lastSurge != 0 && horizon - lastSurge <= grace + SHORTEST_SPAN_MS;
    }
}
