package org.oko.dapper.core.diagnosis;

import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** What a flow did between two records. Times are in microseconds and sizes in bytes; 0 is unknown. */
public record Interval(Snapshot start, Snapshot end) {
    /** Under this round trip, time stamps of a millisecond are too coarse. */
    private static final long COARSE_STAMPS = 5000;
    /** The ACK of a request waits for the answer, so it does not time the path. */
    private static final long LONGEST_REQUEST = 4096;

    public long count(Stat stat) {
        return end.since(start, stat);
    }

    public long time(Stat stat) {
        return Snapshot.micros(count(stat));
    }

    /** Whether the program could book this flow's time. */
    public boolean isTimed() {
        return end.isFull() && end.is(Stat.HAS_ACKED);
    }

    /** The time in which the flow was trying to move data. A pause counts once more data has ended it. */
    public long active() {
        if (isTimed()) {
            return connecting() + time(Stat.BUSY) + time(Stat.WINDOW_CLOSED) + time(Stat.IDLE) + time(Stat.BLOCKED)
                + time(Stat.UNEXPLAINED);
        }
        if (count(Stat.BYTES) + count(Stat.RETRANSMISSIONS) == 0 || !end.is(Stat.BYTES)) {
            return connecting();
        }
        long from = Math.max(start.get(Stat.LAST_SEEN_NS), end.get(Stat.FIRST_SEEN_NS));
        return Math.min(Math.max(0, end.lastActiveNanos() - from) / 1000,
            connecting() + time(Stat.TRANSFER) + time(Stat.WAITED));
    }

    /** The time that a client spent connecting, if that did not work at once. */
    long connecting() {
        return end.hadTroubleConnecting() ? time(Stat.CONNECTING) : 0;
    }

    double repeatedShare() {
        long repeated = count(Stat.RETRANSMISSIONS);
        return ratio(repeated, repeated + count(Stat.SEGMENTS));
    }

    /** The share of the active time. */
    public double share(Stat time) {
        return ratio(time(time), active());
    }

    public long goodputBytes() {
        return isTimed() ? Math.min(count(Stat.DELIVERED), end.get(Stat.BYTES)) : count(Stat.BYTES);
    }

    public long segmentSize() {
        return Math.max(1, end.get(Stat.LARGEST));
    }

    /** The shortest round trip of the whole path, or of the part that is known. */
    public long rttFloor() {
        return Snapshot.micros(end.get(Stat.NEAR_FLOOR) + end.get(Stat.FAR_FLOOR));
    }

    public long nearRtt() {
        return Snapshot.micros(end.get(Stat.NEAR_FLOOR) + nearQueue());
    }

    /**
     * The mean from the best source at hand. Echoed time stamps give a sample for each ACK, but are coarse. While
     * nothing is sent twice, the time that bytes spent in flight over their number is exact (Little's law). Segments
     * timed under Karn's rule are few, but the only source during recovery.
     */
    public long farRtt() {
        if (end.is(Stat.CLIENT) && count(Stat.BYTES) < LONGEST_REQUEST) {
            return 0;
        }
        double timed = ratio(count(Stat.FAR_RTT_SUM), count(Stat.FAR_SAMPLES));
        double echoed = ratio(count(Stat.ECHO_RTT_SUM), count(Stat.ECHO_SAMPLES)) - nearQueue();
        if (count(Stat.ECHO_SAMPLES) > 0 && Snapshot.micros(end.get(Stat.FAR_FLOOR)) >= COARSE_STAMPS && echoed > 0) {
            double inRecovery = timed == 0 ? 0 : share(Stat.RECOVERY);
            return Snapshot.micros(inRecovery * timed + (1 - inRecovery) * echoed);
        }
        long sent = count(Stat.BYTES);
        long delivered = count(Stat.DELIVERED);
        boolean clean = count(Stat.RETRANSMISSIONS) + count(Stat.RECOVERY) + count(Stat.DUPLICATE_ACKS) == 0;
        boolean steady = sent > 0 && start.isFull() && Math.abs(sent - delivered) <= sent / 4;
        return Snapshot.micros(clean && steady ? ratio(count(Stat.FLIGHT_AREA), (sent + delivered) / 2) : timed);
    }

    private double nearQueue() {
        return ratio(count(Stat.NEAR_QUEUE_SUM), count(Stat.NEAR_SAMPLES));
    }

    public long rtt() {
        long far = farRtt();
        return far == 0 ? 0 : far + nearRtt();
    }

    /** The mean at the sender while busy: what the switch sees, and what is under way between the two. */
    public long flight() {
        return Math.round(ratio(count(Stat.FLIGHT_AREA), count(Stat.BUSY))
            + ratio(count(Stat.BYTES) * nearRtt(), Math.max(time(Stat.BUSY), nearRtt())));
    }

    /** The mean receive window while busy. It is too small by an unknown factor if the scale is unknown. */
    public long window() {
        return count(Stat.BUSY) == 0 ? end.get(Stat.WINDOW) : count(Stat.WINDOW_AREA) / count(Stat.BUSY);
    }

    static double ratio(long part, long whole) {
        return whole == 0 ? 0 : (double) part / whole;
    }
}
