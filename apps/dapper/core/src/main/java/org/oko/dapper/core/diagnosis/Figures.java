package org.oko.dapper.core.diagnosis;

/**
 * The measurements of a flow's whole life. Round trips and the reaction time are means in microseconds.
 *
 * @param nearRtt between the sender and the switch; this and the other times, and the MSS, are 0 if unknown
 * @param windowScale the receiver's, or -1
 */
public record Figures(long firstSeenMillis, long lastSeenMillis, long bytes, long nearRtt, long farRtt, long reaction,
        long mss, long windowScale, long retransmissions, long fastRetransmissions, long timeoutRetransmissions,
        long spuriousRetransmissions, long reordered, long duplicateAcks, long zeroWindows) {
    /** The whole path, or 0 unless both sides are known. */
    public long rtt() {
        return nearRtt == 0 || farRtt == 0 ? 0 : nearRtt + farRtt;
    }
}
