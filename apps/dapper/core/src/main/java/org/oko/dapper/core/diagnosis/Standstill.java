package org.oko.dapper.core.diagnosis;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** Says why a flow gets nowhere. It needs only the counters that every connection has. */
final class Standstill {
    /** Every path takes a segment of this size. */
    private static final long SAFE_SEGMENT = 1220;
    private static final long OPTION_ROOM = 40;
    private static final long FEWEST_REPEATS = 2;
    private static final long FEWEST_SEGMENTS = 10;

    private Standstill() {
    }

    /** For a client that has trouble connecting. */
    static Verdict ofOpening(Snapshot client) {
        if (client.is(Stat.REFUSED)) {
            return Verdict.of(Opening.of(client) == Opening.DENIED ? Cause.DENIED : Cause.REFUSED);
        }
        boolean answerLost = client.is(Stat.RECEIVER_SYN) && !client.is(Stat.OPENED);
        return Verdict.of(answerLost ? Cause.ANSWER_LOST : Cause.NO_ANSWER);
    }

    /** For a flow whose latest interval this is, and that has not moved since. Null if it has nothing to move. */
    static @Nullable Verdict of(Interval latest) {
        Snapshot now = latest.end();
        if (!now.is(Stat.HAS_ACKED) || !now.is(Stat.BYTES)) {
            return null;
        }
        if (!now.is(Stat.WINDOW) && (!now.is(Stat.FIN) || now.outstanding() > 1)) {
            return new Verdict(Cause.SLOW_READER, 10_000, 0);
        }
        if (now.outstanding() <= now.get(Stat.FIN)) {
            boolean midway = now.is(Stat.MID_WRITE) && !now.is(Stat.FIN) && now.get(Stat.SEGMENTS) >= FEWEST_SEGMENTS;
            return midway ? Verdict.of(Cause.STALLED) : null;
        }
        long largest = now.get(Stat.LARGEST);
        if (largest > SAFE_SEGMENT && now.get(Stat.LARGEST_ACKED) + OPTION_ROOM < largest && !now.is(Stat.MISSING)
                && now.get(Stat.RETRANSMISSIONS) >= FEWEST_REPEATS && now.is(Stat.SYN)) {
            return new Verdict(Cause.BLACK_HOLE, largest, 0);
        }
        // Behind the hole only the short end of a write comes by.
        if (now.get(Stat.MISSING) > SAFE_SEGMENT && largest + OPTION_ROOM < now.get(Stat.MSS)) {
            return new Verdict(Cause.BLACK_HOLE, now.get(Stat.MSS), 0);
        }
        if (latest.count(Stat.RETRANSMISSIONS) > latest.count(Stat.LOST_BEFORE) && !now.is(Stat.MISSING)) {
            return new Verdict(Cause.OUTAGE_BEHIND,
                Judge.parts(new Interval(Snapshot.START, now).repeatedShare()), 10_000);
        }
        return Verdict.of(now.is(Stat.MISSING) && latest.count(Stat.RETRANSMISSIONS) == 0 ? Cause.OUTAGE_BEFORE
            : Cause.STALLED);
    }
}
