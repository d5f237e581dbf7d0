package org.oko.antiddos.core.detect;

import org.oko.antiddos.core.pattern.Facts;
import org.oko.packet.IpAddress;

/** A sampled packet of any kind, and what has been found out about it since. */
final class Seen {
    /** A sender that came this shortly before a surge may be its first. */
    static final long LEAD_MS = 500;

    private final Sample sample;
    private final Facts facts;
    private boolean answered;
    private boolean covered;
    private boolean estranged;

    Seen(Sample sample, Facts facts) {
        this.sample = sample;
        this.facts = facts;
        answered = !sample.isUnsolicited();
    }

    Sample sample() {
        return sample;
    }

    Facts facts() {
        return facts;
    }

    long time() {
        return sample.time();
    }

    /** The protected one of its two addresses. */
    IpAddress host() {
        return sample.outbound() ? facts.source() : facts.destination();
    }

    IpAddress remote() {
        return sample.outbound() ? facts.destination() : facts.source();
    }

    /** Whether its receiver wanted it. A host answers every ping, so that says nothing. */
    boolean isAnswered() {
        return answered && !facts.isEchoRequest();
    }

    void answer() {
        answered = true;
    }

    boolean isRepeating() {
        return sample.standing() == Sample.Standing.REPEATING;
    }

    /** Whether it could be part of a flood. Inbound SYNs are {@link SynWatch}'s. */
    boolean isCandidate() {
        return sample.isUnsolicited() && (sample.outbound() || !facts.isSyn());
    }

    boolean wasTalkingBefore(long surge) {
        return !estranged && sample.time() - sample.age() < surge - LEAD_MS;
    }

    /** From now on its sender counts as new. */
    void estrange() {
        estranged = true;
    }

    boolean isCovered() {
        return covered;
    }

    void cover() {
        covered = true;
    }
}
