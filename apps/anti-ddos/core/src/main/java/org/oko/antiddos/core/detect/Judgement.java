package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.List;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Tactic;
import org.oko.p0f.Signature;

/**
 * Tells floods from customers in one stretch of a surge. A surge alone is no attack: what counts is SYNs that lead to
 * no connection and that the baseline does not explain.
 *
 * @param due the SYNs whose handshakes should have been complete in that stretch, and that no mitigation covers
 * @param seconds the length of the stretch
 * @param seesHandshakes whether the servers' replies cross the switches; without them only the mix can tell a crowd
 * @param dropped the signatures that are being dropped already
 */
record Judgement(Syns due, double seconds, Collateral collateral, int surgeFactor, boolean seesHandshakes,
        boolean underAttack, List<Signature> dropped) {
    /** A kind of sender with this share of completed handshakes is real, whatever became of the rest. */
    private static final double REAL_SHARE = 1.0 / 3;
    /** In a crowd that cannot be compared with a baseline, no kind of sender has more than this share. */
    private static final double CROWD_TOP_SHARE = 0.7;
    /** A smaller part of a flood is left for later, when the rest is gone and it can be judged on its own. */
    private static final double LEAST_SHARE_OF_A_GROUP = 0.1;
    private static final int SAMPLES_TO_SYNTHESISE = 16;
    private static final int SAMPLES_TO_JUDGE_A_MIX = 32;

    List<Remedy> remedies() {
        Syns suspects = suspects();
        if (!underAttack && (rate(suspects) < threshold() / 2 || suspects.size() < SAMPLES_TO_SYNTHESISE)) {
            return List.of();
        }
        List<Remedy> remedies = new ArrayList<>();
        suspects.by(syn -> syn.print().layout()).values().forEach(sameOptions -> {
            Syns group = isWorthStopping(sameOptions) ? sameOptions : sameOptions.where(this::isVariant);
            for (Signature signature : Synthesis.cover(group)) {
                Syns flood = group.matching(signature);
                Remedy remedy = collateral.remedy(signature, flood);
                if (isFlood(signature, remedy, flood, group)) {
                    int frameBytes = flood.list().getFirst().sample().wireBytes();
                    remedies.add(remedy.within(Synthesis.scopeOf(flood, remedy.rateLimit() * seconds / 2))
                        .with(new Tactic(Tactic.Sparing.KNOWN, false, 0, frameBytes), remedy.reason()));
                }
            }
        });
        return remedies;
    }

    private Syns suspects() {
        Baseline baseline = collateral.baseline();
        List<Syn> suspects = new ArrayList<>();
        due.by(Syn::likeness).forEach((likeness, alike) -> {
            boolean usual = rate(alike) <= surgeFactor * baseline.rate() * baseline.shareLike(likeness);
            if (!usual && alike.share(Syn::isCompleted) < REAL_SHARE) {
                suspects.addAll(alike.where(syn -> !syn.isCompleted()).list());
            }
        });
        return new Syns(suspects);
    }

    /** Packets that no real stack sends need less evidence. */
    private boolean isWorthStopping(Syns group) {
        return group.size() >= SAMPLES_TO_SYNTHESISE
            && rate(group) >= threshold() / (group.share(Syn::isPlausible) > 0 ? 4 : 20);
    }

    /** Whether it differs from a known flood only in TTL, IP options, quirks or payload. Then any rate counts. */
    private boolean isVariant(Syn syn) {
        Signature seen = syn.likeness();
        return !syn.isPlausible() && dropped.stream().anyMatch(known -> new Signature(known.version(), seen.ttl(),
            seen.ipOptions(), known.mss(), known.window(), known.scale(), known.layout(), seen.quirks(), seen.payload())
            .matches(syn.print()));
    }

    private boolean isFlood(Signature signature, Remedy remedy, Syns flood, Syns group) {
        if (due.matching(signature).share(Syn::isCompleted) >= REAL_SHARE || rate(flood) <= remedy.rateLimit()
                || flood.weight() < LEAST_SHARE_OF_A_GROUP * group.weight()) {
            return false;
        }
        return remedy.drops() && flood.share(Syn::isPlausible) == 0 || seesHandshakes || !fitsACrowd(signature);
    }

    /** A crowd is mostly familiar systems, in roughly their usual shares. */
    private boolean fitsACrowd(Signature signature) {
        Baseline baseline = collateral.baseline();
        Syns ordinary = due.where(syn -> syn.isPlausible() || baseline.shareLike(syn.likeness()) > 0);
        double usual = baseline.shareOf(signature);
        if (ordinary.size() < SAMPLES_TO_JUDGE_A_MIX) {
            return true;
        }
        if (ordinary.share(syn -> syn.isKnownSystem() || baseline.shareLike(syn.likeness()) > 0) < 0.5
                || baseline.isMature() && usual == 0) {
            return false;
        }
        double share = ordinary.share(syn -> signature.matches(syn.print()));
        return share <= (baseline.isMature() ? Math.min((1 + usual) / 2, 0.9) : CROWD_TOP_SHARE);
    }

    private double rate(Syns syns) {
        return syns.weight() / seconds;
    }

    private double threshold() {
        return collateral.threshold();
    }
}
