package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.p0f.Database;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Label;
import org.oko.p0f.Signature;

/** The last few seconds of one service's sampled SYNs, from every switch, and the baseline that they feed. */
public final class SynWatch {
    /** How long a SYN that could be a customer's gets to complete its handshake. */
    public static final long GRACE_MS = 600;
    private static final long SHORTEST_SPAN_MS = 250;
    private static final long LONGEST_SPAN_MS = 2500;
    /** A low threshold is measured over a longer span, so that one page load does not cross it. */
    private static final int SYNS_IN_A_SPAN = 20;
    private static final long KEEP_MS = 4000;
    private static final int MAX_KEPT = 50_000;
    private static final long HANDSHAKE_MEMORY_MS = 600_000;
    /** How far samples may lag the controller's clock. */
    private static final long LAG_MS = 250;

    private final Database systems;
    private final Baseline baseline;
    private final Syns recent = new Syns(new ArrayList<>());
    private final Map<Long, Syn> byFlow = new HashMap<>();
    private final Tally volume = new Tally();
    private Predicate<Syn> covered = syn -> false;
    private List<Signature> dropped = List.of();
    private long newest;
    private boolean hasNews;
    private long agedAt;
    private long lastHandshake;
    private long surgeSince;
    private long lastSurge;

    public SynWatch(Database systems, Baseline baseline) {
        this.systems = systems;
        this.baseline = baseline;
    }

    public Baseline baseline() {
        return baseline;
    }

    public void add(Sample sample) {
        newest = Math.max(newest, sample.time());
        hasNews = true;
        volume.add(sample.time(), sample.volume());
        Fingerprint print = Fingerprint.of(sample.frame()).orElse(null);
        if (print == null || recent.size() >= MAX_KEPT) {
            return;
        }
        Label label = systems.exact(print).map(Database.Entry::label).orElse(null);
        Syn syn = new Syn(sample, print, label, sample.time());
        if (syn.isPlausible() || baseline.shareLike(syn.likeness()) > 0) {
            syn = new Syn(sample, print, label, sample.time() + GRACE_MS);
        }
        if (covered.test(syn)) {
            syn.cover();
        }
        recent.list().add(syn);
        byFlow.put(sample.flow(), syn);
    }

    /** The sampled SYN of this flow has led to a connection. */
    public void completed(long flow, long now) {
        lastHandshake = now;
        Syn syn = byFlow.remove(flow);
        if (syn != null) {
            syn.complete();
        }
    }

    /** Says which SYNs have been dealt with. Those that were stay so, as they are no news after a withdrawal. */
    public void cover(List<Remedy> remedies) {
        List<Remedy> signed = remedies.stream().filter(Remedy::isP0f).toList();
        covered = underAny(signed);
        dropped = signed.stream().filter(Remedy::drops).map(remedy -> Signature.parse(remedy.signature())).toList();
        recent.where(covered).list().forEach(Syn::cover);
    }

    private static Predicate<Syn> underAny(List<Remedy> remedies) {
        return remedies.stream().map(Syn::under).reduce(syn -> false, Predicate::or);
    }

    public double threshold(Thresholds thresholds) {
        return baseline.isMature() ? thresholds.learned(baseline.rate()) : thresholds.coldStart();
    }

    /**
     * The floods that no mitigation covers yet. Time is told by the samples, so handshakes whose news is still on its
     * way to a busy controller never count as failed.
     *
     * @param elsewhere SYNs a second on the switches of other cluster members
     */
    public List<Remedy> detect(Thresholds thresholds, double elsewhere, boolean underAttack) {
        if (!hasNews) {
            return List.of();
        }
        hasNews = false;
        double whole = threshold(thresholds);
        double threshold = Math.max(whole - elsewhere, whole / 8);
        long horizon = newest;
        long span = Math.clamp((long) (1000 * SYNS_IN_A_SPAN / threshold), SHORTEST_SPAN_MS, LONGEST_SPAN_MS);
        if (volume.rate(horizon, span) >= threshold && unmitigatedRate(horizon, span) >= threshold) {
            surgeSince = isSurging(horizon) ? surgeSince : horizon - span;
            lastSurge = horizon;
        }
        if (!underAttack && !isSurging(horizon)) {
            return List.of();
        }
        List<Remedy> found = judge(horizon, span, thresholds, threshold, underAttack);
        return found.isEmpty() && underAttack ? judge(horizon, LONGEST_SPAN_MS, thresholds, threshold, true) : found;
    }

    private List<Remedy> judge(long horizon, long span, Thresholds thresholds, double threshold, boolean underAttack) {
        Syns due = recent.where(syn -> !syn.isCovered() && syn.due() > horizon - span && syn.due() <= horizon);
        return new Judgement(due, span / 1000.0, collateral(thresholds, threshold), thresholds.surgeFactor(),
            seesHandshakes(horizon), underAttack, dropped).remedies();
    }

    /** Whether a surge has gone on for long enough to be judged, and still does. */
    public boolean isCrowded(long now) {
        return isSurging(horizon(now)) && lastSurge - surgeSince > LONGEST_SPAN_MS;
    }

    /** The remedy for a signature that did not come from samples. */
    public Remedy assess(Signature signature, Thresholds thresholds) {
        return collateral(thresholds, threshold(thresholds)).remedy(signature, recent.matching(signature));
    }

    /** SYNs a second that reach the sampler. */
    public double rate(long now) {
        return volume.rate(horizon(now), 1000);
    }

    /** The same over the shortest span, for the peak of a flood that is stopped within a second. */
    public double burstRate(long now) {
        long horizon = horizon(now);
        return Math.max(volume.rate(horizon, SHORTEST_SPAN_MS), rate(now));
    }

    /** The part of {@link #rate} that none of these remedies is about. */
    public double rateApartFrom(List<Remedy> remedies, long now) {
        long horizon = horizon(now);
        return rate(now) * (1 - recent.where(syn -> syn.sample().time() > horizon - 1000).share(underAny(remedies)));
    }

    public double unmitigatedRate(long now) {
        return unmitigatedRate(horizon(now), 1000);
    }

    private double unmitigatedRate(long horizon, long span) {
        return volume.rate(horizon, span)
            * (1 - recent.where(syn -> syn.sample().time() > horizon - span).share(Syn::isCovered));
    }

    /** The samples since a time that a remedy is about and that led to no connection, oldest first. */
    public List<Sample> unanswered(Remedy remedy, long since) {
        return recent.where(syn -> syn.sample().time() > since && !syn.isCompleted()).where(Syn.under(remedy)).list()
            .stream().map(Syn::sample).toList();
    }

    /**
     * Call once a second. SYNs are learned only as they leave, seconds after they came, so that the start of a flood is
     * known for what it is by then. Where handshakes can be seen, only SYNs that completed one are learned.
     */
    public void age(long now, Thresholds thresholds, boolean learn) {
        Syns old = recent.where(syn -> syn.sample().time() <= now - KEEP_MS);
        if (learn) {
            Syns normal = seesHandshakes(now) ? old.where(Syn::isCompleted) : presumedNormal(old, thresholds);
            normal.list().forEach(syn -> baseline.learn(syn.print(), syn.weight()));
            baseline.learnSecond(normal.weight() * 1000.0 / Math.max(1000, now - agedAt));
        }
        agedAt = now;
        old.list().forEach(syn -> byFlow.remove(syn.sample().flow(), syn));
        recent.list().removeIf(syn -> syn.sample().time() <= now - KEEP_MS);
        volume.forget(now - KEEP_MS);
    }

    /** Without handshakes to go by, odd SYNs are taken for customers' only while they are a trickle. */
    private Syns presumedNormal(Syns second, Thresholds thresholds) {
        boolean trickle = second.where(syn -> !syn.isPlausible()).weight() < threshold(thresholds) / 20;
        return second.where(syn -> !syn.isCovered() && (syn.isPlausible() || trickle && syn.label() == null));
    }

    private Collateral collateral(Thresholds thresholds, double threshold) {
        return new Collateral(baseline, recent.where(Syn::isCompleted), thresholds.maxCollateral(), threshold,
            !systems.entries().isEmpty());
    }

    /** The time up to which samples have arrived. */
    private long horizon(long now) {
        return Math.max(newest, now - LAG_MS);
    }

    /** Lasts until the SYNs of the surge have had their grace. */
    private boolean isSurging(long horizon) {
        return lastSurge != 0 && horizon - lastSurge <= GRACE_MS + SHORTEST_SPAN_MS;
    }

    private boolean seesHandshakes(long now) {
        return lastHandshake != 0 && now - lastHandshake < HANDSHAKE_MEMORY_MS;
    }
}
