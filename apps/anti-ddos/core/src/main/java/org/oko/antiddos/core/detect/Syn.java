package org.oko.antiddos.core.detect;

import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Remedy;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Label;
import org.oko.p0f.OptionLayout;
import org.oko.p0f.Signature;
import org.oko.p0f.Window;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;

/** A sampled SYN, and what has been found out about it since. */
final class Syn {
    private final Sample sample;
    private final Fingerprint print;
    private final Signature likeness;
    private final @Nullable Label label;
    private final IpAddress destination;
    private final int port;
    private final long due;
    private boolean completed;
    private boolean covered;

    /** The SYN counts as unanswered if its handshake is not complete by {@code due}. */
    Syn(Sample sample, Fingerprint print, @Nullable Label label, long due) {
        this.sample = sample;
        this.print = print;
        this.likeness = likenessOf(print);
        this.label = label;
        this.due = due;
        Headers headers = new Headers().parse(sample.frame());
        this.destination = headers.destination();
        this.port = headers.destinationPort();
    }

    /** Picks the SYNs that a remedy with a p0f signature is about. */
    static Predicate<Syn> under(Remedy remedy) {
        Signature signature = Signature.parse(remedy.signature());
        BiPredicate<IpAddress, Integer> scope = remedy.scope().matcher();
        return syn -> signature.matches(syn.print) && scope.test(syn.destination, syn.port);
    }

    /** What SYNs from one kind of sender have in common, however far away each is. */
    static Signature likenessOf(Fingerprint print) {
        return print.signature().withWindow(Window.exact(print.window()));
    }

    /** Whether the options are those of a real stack of this century: an MSS and something more. */
    static boolean hasUsualOptions(Fingerprint print) {
        var kinds = print.layout().kinds();
        return kinds.contains(OptionLayout.MSS) && (kinds.contains(OptionLayout.SACK_PERMITTED)
            || kinds.contains(OptionLayout.WINDOW_SCALE) || kinds.contains(OptionLayout.TIMESTAMP));
    }

    Sample sample() {
        return sample;
    }

    long weight() {
        return sample.weight();
    }

    IpAddress destination() {
        return destination;
    }

    int port() {
        return port;
    }

    Fingerprint print() {
        return print;
    }

    Signature likeness() {
        return likeness;
    }

    @Nullable Label label() {
        return label;
    }

    boolean isKnownSystem() {
        return label != null && !label.isTool();
    }

    /** Whether a customer could have sent it, as far as the packet alone says. */
    boolean isPlausible() {
        return label == null ? hasUsualOptions(print) : !label.isTool();
    }

    long due() {
        return due;
    }

    boolean isCompleted() {
        return completed;
    }

    void complete() {
        completed = true;
    }

    /** Whether a mitigation, installed or not, is already about this SYN. */
    boolean isCovered() {
        return covered;
    }

    void cover() {
        covered = true;
    }
}
