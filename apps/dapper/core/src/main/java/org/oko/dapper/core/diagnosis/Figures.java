package org.oko.dapper.core.diagnosis;

import java.util.Objects;

/**
 * The measurements of a flow's whole life. Round trips and the reaction time are means in microseconds.
 *
 * @param nearRtt between the sender and the switch; this and the other times, and the MSS, are 0 if unknown
 * @param windowScale the receiver's, or -1
 * @param copies packets that came by twice, as from a mirror port, and counted once
 * @param firstSequence the sequence number of the sender's SYN, or 0 if that was not seen
 */
public record Figures(long firstSeenMillis, long lastSeenMillis, long bytes, long nearRtt, long farRtt, long reaction,
        long mss, long windowScale, long retransmissions, long fastRetransmissions, long timeoutRetransmissions,
        long spuriousRetransmissions, long reordered, long duplicateAcks, long zeroWindows,
        long copies, long firstSequence, Opening opening, Phases phases) {
    /** A node of release 1.0 sends neither of the last two. */
    public Figures {
        opening = Objects.requireNonNullElse(opening, Opening.OPEN);
        phases = Objects.requireNonNullElse(phases, Phases.UNKNOWN);
    }

    /** The whole path, or 0 unless both sides are known. */
    public long rtt() {
        return nearRtt == 0 || farRtt == 0 ? 0 : nearRtt + farRtt;
    }
}
