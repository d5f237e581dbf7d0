package org.oko.antiddos.core.model;

import java.time.Duration;

/**
 * What to do about a flood.
 *
 * @param mitigateUnanswered whether a proposal that nobody answers in time is installed
 * @param synLimit SYNs a second from unknown clients, or 0 for no limit
 */
public record Response(Mode mode, Duration approvalTimeout, boolean mitigateUnanswered, Duration quietTime,
        long synLimit) {
    public static final Response DEFAULT = new Response(Mode.AUTOMATIC, Duration.ofSeconds(60), true,
        Duration.ofSeconds(30), 0);

    /** Who decides that a signature is installed. */
    public enum Mode {
        MONITOR, APPROVAL, AUTOMATIC
    }

    public Response withMode(Mode other) {
        return new Response(other, approvalTimeout, mitigateUnanswered, quietTime, synLimit);
    }

    public Response withSynLimit(long rate) {
        return new Response(mode, approvalTimeout, mitigateUnanswered, quietTime, rate);
    }
}
