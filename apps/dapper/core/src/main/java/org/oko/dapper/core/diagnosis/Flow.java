package org.oko.dapper.core.diagnosis;

import java.util.Optional;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** Follows one direction of a connection from record to record. For one thread at a time. */
public final class Flow {
    /** A sender that moves less than this in an interval is chatting, not transferring slowly. */
    private static final long TRANSFER_BYTES = 4096;
    private static final long SLOW_ANSWER = 1_000_000;
    /** Anything larger was put together by offloading. */
    private static final long LARGEST_REAL_SEGMENT = 9216;

    private final long id;
    private final Ends ends;
    private Snapshot last = Snapshot.START;
    private long clockOffsetMillis;
    private Judge.Ruling ruling = Judge.Ruling.FIRST;
    private Tally tally = Tally.EMPTY;
    private long currentGoodputBps;
    private boolean slow;
    // Round trips are averaged over time, not over samples, of which a long queue yields fewer.
    private double nearRttArea;
    private double farRttArea;
    private long rttTime;

    public Flow(String place, Snapshot first) {
        id = first.identity(place);
        ends = Ends.of(place, first);
    }

    /** Starts from this record without judging what came before it. */
    public void resumeAt(Snapshot snapshot, long offsetMillis) {
        clockOffsetMillis = offsetMillis;
        last = snapshot;
    }

    public boolean isNews(Snapshot snapshot) {
        long later = snapshot.get(Stat.LAST_SEEN_NS) - last.get(Stat.LAST_SEEN_NS);
        // Packets may share a time, so at the same time a record is news if it has come further.
        return later > 0 || later == 0 && (snapshot.get(Stat.BYTES) > last.get(Stat.BYTES)
            || snapshot.get(Stat.RETRANSMISSIONS) > last.get(Stat.RETRANSMISSIONS)
            || snapshot.get(Stat.CLOSED) > last.get(Stat.CLOSED));
    }

    /**
     * Takes the next record, and returns the interval that it ends, unless the flow was not active in it.
     *
     * @param offsetMillis what to add to the record's times
     */
    public Optional<Sample> advance(Snapshot snapshot, long offsetMillis, long slowBelowBps) {
        if (!isNews(snapshot)) {
            return Optional.empty();
        }
        Interval interval = new Interval(last, snapshot);
        last = snapshot;
        clockOffsetMillis = offsetMillis;
        long active = interval.active();
        if (active == 0 && interval.count(Stat.BYTES) == 0) {
            slow = false;
            return Optional.empty();
        }
        ruling = Judge.judge(interval, ruling);
        long far = interval.farRtt();
        if (far > 0) {
            nearRttArea += (double) interval.nearRtt() * active;
            farRttArea += (double) far * active;
            rttTime += active;
        }
        currentGoodputBps = Math.round(8e6 * Interval.ratio(interval.goodputBytes(), active));
        slow = currentGoodputBps < slowBelowBps && matters(interval, ruling.verdict());
        Sample sample = new Sample(lastSeenMillis(), active, ruling.verdict(), slow, interval.goodputBytes(),
            interval.flight(), Math.max(snapshot.get(Stat.CONGESTION_WINDOW), interval.flight()),
            snapshot.is(Stat.SCALE_KNOWN) ? interval.window() : -1, interval.rtt(),
            interval.count(Stat.RETRANSMISSIONS), interval.count(Stat.ZERO_WINDOWS));
        tally = tally.plus(sample);
        return Optional.of(sample);
    }

    private static boolean matters(Interval interval, Verdict verdict) {
        if (verdict.cause() == Cause.SLOW_ANSWER) {
            return interval.time(Stat.THINKING) >= SLOW_ANSWER;
        }
        return verdict.limit() == Limit.SENDER ? interval.count(Stat.BYTES) >= TRANSFER_BYTES
            : verdict.limit() != Limit.UNKNOWN;
    }

    /** No packet has come for a while. The flow stays slow only if it is stuck. */
    public void fallSilent() {
        currentGoodputBps = 0;
        slow = slow && (last.get(Stat.NEXT) != last.get(Stat.ACKED) || !last.is(Stat.WINDOW));
    }

    /** Its switch is gone or no longer watched, so silence is no evidence that it is stuck. */
    public void loseSight() {
        slow = false;
    }

    public long id() {
        return id;
    }

    public Ends ends() {
        return ends;
    }

    public Snapshot last() {
        return last;
    }

    public boolean isClosed() {
        return last.is(Stat.CLOSED);
    }

    public long lastSeenMillis() {
        return last.get(Stat.LAST_SEEN_NS) / 1_000_000 + clockOffsetMillis;
    }

    public Summary summary() {
        long near = rttTime == 0 ? Snapshot.micros(last.get(Stat.NEAR_FLOOR)) : Math.round(nearRttArea / rttTime);
        long far = rttTime == 0 ? Snapshot.micros(last.get(Stat.FAR_FLOOR)) : Math.round(farRttArea / rttTime);
        long largest = last.get(Stat.LARGEST) <= LARGEST_REAL_SEGMENT ? last.get(Stat.LARGEST) : 0;
        Figures figures = new Figures(last.get(Stat.FIRST_SEEN_NS) / 1_000_000 + clockOffsetMillis, lastSeenMillis(),
            last.get(Stat.BYTES), near, far,
            Snapshot.micros(Interval.ratio(last.get(Stat.REACTION_SUM), last.get(Stat.REACTIONS))),
            last.is(Stat.MSS) ? last.get(Stat.MSS) : largest,
            last.is(Stat.SCALE_KNOWN) ? last.get(Stat.SCALED) * last.get(Stat.RECEIVER_SCALE) : -1,
            last.get(Stat.RETRANSMISSIONS), last.get(Stat.FAST_RETRANSMISSIONS), last.get(Stat.TIMEOUT_RETRANSMISSIONS),
            last.get(Stat.SPURIOUS_RETRANSMISSIONS), last.get(Stat.REORDERED), last.get(Stat.DUPLICATE_ACKS),
            last.get(Stat.ZERO_WINDOWS));
        return new Summary(id, ends, !isClosed(), last.isFull(), figures, tally, ruling.verdict(), currentGoodputBps,
            slow && !isClosed());
    }
}
