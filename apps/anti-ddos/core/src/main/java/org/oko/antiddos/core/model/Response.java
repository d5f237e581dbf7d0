package org.oko.antiddos.core.model;

import java.time.Duration;

/**
 * What to do about a flood.
 *
 * @param mitigateUnanswered whether a proposal that nobody answers in time is installed
 * @param synLimit SYNs a second from unknown clients, or 0 for no limit
 * @param allVectors whether the mode holds for every vector. If not, all but inbound SYNs are only monitored
 * @param challenge whether switches may answer in the service's name; that too needs {@code allVectors}
 */
public record Response(Mode mode, Duration approvalTimeout, boolean mitigateUnanswered, Duration quietTime,
        long synLimit, boolean allVectors, boolean challenge) {
    public static final Response DEFAULT = new Response(Mode.AUTOMATIC, Duration.ofSeconds(60), true,
        Duration.ofSeconds(30), 0);

    /** Who decides that a signature is installed. */
    public enum Mode {
        MONITOR, APPROVAL, AUTOMATIC
    }

    public Response {
        challenge = challenge && allVectors;
    }

    public Response(Mode mode, Duration approvalTimeout, boolean mitigateUnanswered, Duration quietTime,
            long synLimit) {
        this(mode, approvalTimeout, mitigateUnanswered, quietTime, synLimit, false, false);
    }

    public Response withAllVectors(boolean challenges) {
        return new Response(mode, approvalTimeout, mitigateUnanswered, quietTime, synLimit, true, challenges);
    }

    public Response withMode(Mode other) {
        return new Response(other, approvalTimeout, mitigateUnanswered, quietTime, synLimit, allVectors, challenge);
    }

    public Response withSynLimit(long rate) {
        return new Response(mode, approvalTimeout, mitigateUnanswered, quietTime, rate, allVectors, challenge);
    }
}
