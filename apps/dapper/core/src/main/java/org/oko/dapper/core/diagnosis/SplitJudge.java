package org.oko.dapper.core.diagnosis;

import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/**
 * Judges a flow whose data and acknowledgements pass different switches. Their clocks and intervals are unrelated, so
 * only counts and rates can be joined.
 */
final class SplitJudge {
    private static final long FEWEST_SEGMENTS = 10;

    private SplitJudge() {
    }

    static Verdict judge(Interval data, Interval acks) {
        long window = window(data.end(), acks.end());
        if (acks.count(Stat.ZERO_WINDOWS) > 0 || window == 0) {
            return new Verdict(Cause.SLOW_READER, 0, 0);
        }
        if (data.count(Stat.RETRANSMISSIONS) > 0) {
            return new Verdict(Cause.LOSS, Judge.parts(data.repeatedShare()), 0);
        }
        if (data.count(Stat.SEGMENTS) < FEWEST_SEGMENTS) {
            return Verdict.NONE;
        }
        if (window < 0) {
            return Verdict.of(Cause.NO_HANDSHAKE);
        }
        long rtt = rtt(data.end(), acks.end());
        boolean fills = rtt * Interval.ratio(data.count(Stat.BYTES), data.active()) >= 0.75 * window;
        return fills ? new Verdict(Cause.SMALL_WINDOW, window, rtt) : Verdict.of(Cause.SPLIT_PATH);
    }

    /** Each switch has seen one end's offer to scale. -1 if one has not. */
    static long window(Snapshot data, Snapshot acks) {
        if (!data.is(Stat.SYN) || !acks.is(Stat.RECEIVER_SYN)) {
            return acks.is(Stat.WINDOW) ? -1 : 0;
        }
        boolean scaled = data.is(Stat.OFFERS_SCALE) && acks.is(Stat.RECEIVER_OFFERS_SCALE);
        return acks.get(Stat.WINDOW) << (scaled ? acks.get(Stat.RECEIVER_SCALE) : 0);
    }

    /** From the client's SYN to its next packet is the whole round trip, unless a packet of the handshake was lost. */
    static long rtt(Snapshot data, Snapshot acks) {
        Snapshot withClient = data.is(Stat.CLIENT) ? data : acks;
        long rtt = Snapshot.micros(withClient.get(Stat.CONNECTING));
        return rtt < 900_000 && data.is(Stat.SYN) && acks.is(Stat.RECEIVER_SYN) ? rtt : 0;
    }
}
