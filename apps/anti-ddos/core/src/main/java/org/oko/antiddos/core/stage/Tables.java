package org.oko.antiddos.core.stage;

import org.oko.pipeline.Next;

/**
 * The tables of the stage. Upstream Oko has only the first three and {@link #LIMIT}.
 *
 * <pre>
 * 0 classify  destination → the service's number in the metadata
 * 1 drop      allowed sources pass; blocked sets, signatures and patterns are dropped
 * 2 sample    sees only what was not dropped, so a second vector shows once the first is gone
 * 3 spare     SYNs are marked for a cookie; known clients and open connections pass
 * 4 limit     rate-limited p0f signatures, manual UDP, ACK and fragment drops, the SYN limit
 * 5 sender    source → the service's number, unless the destination has given one
 * 6 sent      drops outbound floods, and notes and samples the rest
 * 7 exit      counts what a service's hosts are to get, for the firewall's share of the drops
 * </pre>
 */
final class Tables {
    static final int CLASSIFY = 0;
    static final int DROP = 1;
    static final int SAMPLE = 2;
    static final int SPARE = 3;
    static final int LIMIT = 4;
    static final int SENDER = 5;
    static final int SENT = 6;
    static final int EXIT = 7;

    // Priorities.
    static final int OTHERWISE = 1;
    static final int SYN_LIMIT = 10;
    static final int MATCHER = 50;
    static final int PATTERNS = 60;
    static final int FIRST_PATTERN = 70;
    static final int FIRST_SLOT = 100;
    static final int FIRST_BLOCKED_SET = 150;
    static final int ALLOWED = 200;
    static final int FIRST_ALLOWED_SET = 201;

    /** In the metadata, beside the service's number: the packet goes to that service, or comes from it. */
    static final long INBOUND = 1L << 61;
    static final long OUTBOUND = 1L << 62;
    static final long TAGS = Selectors.SERVICE_MASK | INBOUND | OUTBOUND;

    private Tables() {
    }

    /** Where a packet goes that the inbound tables have no more to do with. */
    static Next onward(Profile profile) {
        return profile.followsHandshakes() ? new Next.Goto(SENDER) : Next.PASS;
    }
}
