package org.oko.antiddos.core.detect;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Signature;

/** A service's normal SYNs: how many a second, and from which kinds of sender. */
public final class Baseline {
    static final int MAX_KINDS = 1024;
    private static final long MATURE_SECONDS = 60;
    private static final double MATURE_SYNS = 200;
    private static final long RATE_MEMORY_SECONDS = 600;
    /** The mix forgets by count and not by time, so a quiet service keeps what little it knows. */
    private static final double MIX_MEMORY_SYNS = 1_000_000;

    /** The stored form. */
    public record Snapshot(long seconds, double rate, List<Sender> senders) {
    }

    /** One kind of sender. {@code window} is there because a {@code raw_sig} may give only a multiple. */
    public record Sender(String rawSig, int window, double syns) {
    }

    private record Tally(Fingerprint example, double syns) {
    }

    private final Map<Signature, Tally> mix = new HashMap<>();
    private double total;
    private long seconds;
    private double rate;

    public static Baseline restore(Snapshot snapshot) {
        Baseline baseline = new Baseline();
        baseline.seconds = snapshot.seconds();
        baseline.rate = snapshot.rate();
        for (Sender sender : snapshot.senders()) {
            Fingerprint print = Fingerprint.parse(sender.rawSig());
            baseline.learn(new Fingerprint(false, print.version(), print.ttl(), print.ipOptions(), print.mss(),
                sender.window(), print.windowForm(), print.scale(), print.layout(), print.quirks(),
                print.hasPayload()), sender.syns());
        }
        return baseline;
    }

    public Snapshot snapshot() {
        return new Snapshot(seconds, rate, mix.values().stream()
            .map(tally -> new Sender(tally.example().rawSig(), tally.example().window(), tally.syns())).toList());
    }

    public boolean isMature() {
        return seconds >= MATURE_SECONDS && total >= MATURE_SYNS;
    }

    /** SYNs a second. */
    public double rate() {
        return rate;
    }

    /** The share of normal SYNs that the signature matches. */
    public double shareOf(Signature signature) {
        return total == 0 ? 0 : mix.values().stream().filter(tally -> signature.matches(tally.example()))
            .mapToDouble(Tally::syns).sum() / total;
    }

    /** The share of normal SYNs from exactly this kind of sender. */
    double shareLike(Signature likeness) {
        Tally tally = mix.get(likeness);
        return tally == null ? 0 : tally.syns() / total;
    }

    void learn(Fingerprint print, double syns) {
        mix.merge(Syn.likenessOf(print), new Tally(print, syns), (old, more) -> new Tally(print, old.syns() + syns));
        total += syns;
        if (mix.size() > MAX_KINDS) {
            mix.entrySet().stream().sorted(Comparator.comparingDouble(entry -> entry.getValue().syns()))
                .limit(MAX_KINDS / 4).map(Map.Entry::getKey).toList().forEach(rare -> total -= mix.remove(rare).syns());
        }
        if (total > MIX_MEMORY_SYNS) {
            mix.replaceAll((likeness, tally) -> new Tally(tally.example(), tally.syns() / 2));
            total /= 2;
        }
    }

    /** Takes in one second of normal traffic. */
    void learnSecond(double syns) {
        seconds++;
        rate += (syns - rate) / Math.min(seconds, RATE_MEMORY_SECONDS);
    }
}
