package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.oko.antiddos.core.model.Remedy;
import org.oko.p0f.OptionLayout;
import org.oko.p0f.Signature;

/**
 * Tells floods from customers in one stretch of a surge. A surge alone is no attack: what counts is SYNs that lead to
 * no connection and that the baseline does not explain.
 *
 * @param due the SYNs whose handshakes should have been complete in that stretch, and that no mitigation covers
 * @param seconds the length of the stretch
 * @param seesHandshakes whether the servers' replies cross the switches; without them only the mix can tell a crowd
 * @param floodLayouts the option layouts that are being dropped already
 */
record Judgement(Syns due, double seconds, Collateral collateral, int surgeFactor, boolean seesHandshakes,
        boolean underAttack, Set<OptionLayout> floodLayouts) {
    /** A kind of sender with this share of completed handshakes is real, whatever became of the rest. */
    private static final double REAL_SHARE = 1.0 / 3;
    /** In a crowd that cannot be compared with a baseline, no kind of sender has more than this share. */
    private static final double CROWD_TOP_SHARE = 0.7;
    private static final int SAMPLES_TO_SYNTHESISE = 16;
    private static final int SAMPLES_TO_JUDGE_A_MIX = 32;

    List<Remedy> remedies() {
        Syns suspects = suspects();
        if (!underAttack && (rate(suspects) < threshold() / 2 || suspects.size() < SAMPLES_TO_SYNTHESISE)) {
            return List.of();
        }
        List<Remedy> remedies = new ArrayList<>();
        suspects.by(syn -> syn.print().layout()).forEach((layout, group) -> {
            if (isWorthStopping(layout, group)) {
                for (Signature signature : Synthesis.cover(group)) {
                    Syns flood = group.matching(signature);
                    Remedy remedy = collateral.remedy(signature, flood);
                    if (isFlood(signature, remedy, flood, group)) {
                        remedies.add(remedy);
                    }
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

    /** Packets that no real stack sends need little evidence, and the rare variants of a known flood need the least. */
    private boolean isWorthStopping(OptionLayout layout, Syns group) {
        if (group.share(Syn::isPlausible) > 0) {
            return rate(group) >= threshold() / 4 && group.size() >= SAMPLES_TO_SYNTHESISE;
        }
        return floodLayouts.contains(layout) || rate(group) >= threshold() / 20 && group.size() >= SAMPLES_TO_SYNTHESISE;
    }

    private boolean isFlood(Signature signature, Remedy remedy, Syns flood, Syns group) {
        if (due.matching(signature).share(Syn::isCompleted) >= REAL_SHARE || rate(flood) <= remedy.rateLimit()) {
            return false;
        }
        if (remedy.drops() && flood.share(Syn::isPlausible) == 0) {
            return true;
        }
        return flood.weight() * 10 >= group.weight() && (seesHandshakes || !fitsACrowd(signature));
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
