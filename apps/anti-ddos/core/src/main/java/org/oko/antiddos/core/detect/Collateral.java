package org.oko.antiddos.core.detect;

import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Remedy;
import org.oko.p0f.Signature;

/**
 * Decides whether a signature is safe to drop.
 *
 * @param customers recent SYNs that led to connections, which count even before the baseline has them
 * @param bound the share of normal SYNs that a drop may hit
 * @param threshold the service's threshold in SYNs a second
 * @param hasDatabase whether p0f's database is there; without it, usual options count as an ordinary system
 */
record Collateral(Baseline baseline, Syns customers, double bound, double threshold, boolean hasDatabase) {
    private static final double KNOWN_SHARE = 0.1;
    private static final String SPARED = ", so it is rate-limited and clients seen completing a handshake are spared";

    /** The share of normal SYNs that the signature would hit. */
    double of(Signature signature) {
        return Math.max(baseline.shareOf(signature), customers.share(syn -> signature.matches(syn.print())));
    }

    Remedy remedy(Signature signature, Syns flood) {
        double share = of(signature);
        String hits = String.format(Locale.ROOT, "it would hit %.2f%% of normal SYNs", 100 * share);
        // Half the threshold is traffic that the service is known to bear.
        long limit = Math.clamp(Math.round(Math.max(threshold / 2, 2 * share * baseline.rate())), 1, Remedy.MAX_RATE);
        String os = commonLabel(flood);
        if (share > bound) {
            return new Remedy(Kind.SYN, signature.toString(), os, limit, share, hits + SPARED);
        }
        if (!baseline.isMature()
                && flood.share(hasDatabase ? Syn::isKnownSystem : Syn::isPlausible) >= KNOWN_SHARE) {
            return new Remedy(Kind.SYN, signature.toString(), os, limit, share,
                "there is no baseline yet and p0f knows it as an ordinary operating system" + SPARED);
        }
        return new Remedy(Kind.SYN, signature.toString(), os, 0, share,
            baseline.isMature() ? hits : "there is no baseline yet and it is no ordinary operating system");
    }

    private static @Nullable String commonLabel(Syns flood) {
        return flood.where(syn -> syn.label() != null).by(syn -> String.valueOf(syn.label())).entrySet().stream()
            .filter(entry -> entry.getValue().weight() >= KNOWN_SHARE * flood.weight())
            .max(Comparator.comparingLong(entry -> entry.getValue().weight())).map(Map.Entry::getKey).orElse(null);
    }
}
