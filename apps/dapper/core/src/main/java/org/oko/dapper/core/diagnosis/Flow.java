package org.oko.dapper.core.diagnosis;

import java.util.List;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/** Follows one direction of a connection from record to record. For one thread at a time. */
public final class Flow {
    /** A sender that moves less than this in an interval is chatting, not transferring slowly. */
    private static final long TRANSFER_BYTES = 4096;
    private static final long SLOW_ANSWER = 1_000_000;
    /** Anything larger was put together by offloading. */
    private static final long LARGEST_REAL_SEGMENT = 9216;
    /** A new verdict replaces the current one once it has lasted this long, or half as long as that one. */
    private static final long CONVINCING = 900_000;
    private static final long PROMPT_CLOSE = 500_000;
    private static final List<Stat> GROWING =
        List.of(Stat.BYTES, Stat.RETRANSMISSIONS, Stat.ZERO_WINDOWS, Stat.HAS_ACKED, Stat.FIN, Stat.CLOSED);

    private final long id;
    private final Ends ends;
    private Snapshot last = Snapshot.START;
    private long clockOffsetMillis;
    private Judge.Ruling ruling = Judge.Ruling.FIRST;
    private Tally tally = Tally.EMPTY;
    private Verdict current = Verdict.NONE;
    private long currentHolds;
    private long currentGoodputBps;
    private boolean slow;
    /** What it would mean if no more came. */
    private @Nullable Verdict ifSilent;
    /** The silence so far. The program books it with the next packet, so it is kept apart from the tally. */
    private @Nullable Sample silence;
    private @Nullable Interval acksElsewhere;
    private String acksAt = "";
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
        ifSilent = Standstill.of(new Interval(snapshot, snapshot));
    }

    /** Adds what an earlier process had found. */
    public void recall(Tally earlier) {
        tally = earlier.plus(tally);
    }

    /** Takes the latest record of the switch that this flow's acknowledgements pass. */
    public void joinAcks(String place, Snapshot acks) {
        acksElsewhere = new Interval(acksElsewhere == null ? Snapshot.START : acksElsewhere.start(), acks);
        acksAt = place;
    }

    public boolean isNews(Snapshot snapshot) {
        long later = snapshot.get(Stat.LAST_SEEN_NS) - last.get(Stat.LAST_SEEN_NS);
        // Packets may share a time, so at the same time a record is news if it has come further.
        return later > 0 || later == 0 && hasComeFurther(snapshot);
    }

    private boolean hasComeFurther(Snapshot snapshot) {
        boolean reopened = snapshot.is(Stat.WINDOW) && !last.is(Stat.WINDOW)
            && snapshot.get(Stat.ZERO_WINDOWS) == last.get(Stat.ZERO_WINDOWS);
        return reopened || snapshot.is(Stat.HAS_ACKED) && snapshot.since(last, Stat.ACKED) > 0
            || GROWING.stream().anyMatch(stat -> snapshot.get(stat) > last.get(stat));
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
        ifSilent = Standstill.of(interval);
        if ((active == 0 || onlyCloses(interval)) && interval.count(Stat.BYTES) == 0 && !snapshot.is(Stat.REFUSED)) {
            slow = false;
            silence = ifSilent == null ? null : silence;
            return isClosed() ? endSilence() : Optional.empty();
        }
        silence = null;
        Sample sample = measure(interval, active, slowBelowBps);
        tally = tally.plus(sample);
        currentHolds -= active;
        if (currentHolds <= 0 || current.cause().isStandstill() || sample.verdict().cause() == current.cause()) {
            current = sample.verdict();
            currentHolds = Math.max(currentHolds, Math.min(CONVINCING, active / 2));
            currentGoodputBps = sample.goodputBps();
            slow = sample.slow();
        }
        return Optional.of(sample);
    }

    /** A FIN takes a sequence number and a round trip, and is no data. */
    private static boolean onlyCloses(Interval interval) {
        return interval.end().is(Stat.FIN) && interval.goodputBytes() == 1 && interval.count(Stat.RETRANSMISSIONS) == 0
            && interval.active() < PROMPT_CLOSE;
    }

    private Sample measure(Interval interval, long active, long slowBelowBps) {
        long window = last.is(Stat.SCALE_KNOWN) && last.is(Stat.HAS_ACKED) ? interval.window() : -1;
        long rtt = interval.rtt();
        ruling = Judge.judge(interval, ruling);
        Verdict verdict = ruling.verdict();
        Interval acks = acksElsewhere;
        if (verdict.cause() == Cause.ONE_WAY && acks != null) {
            verdict = SplitJudge.judge(interval, acks);
            window = SplitJudge.window(last, acks.end());
            acksElsewhere = new Interval(acks.end(), acks.end());
        }
        long far = interval.farRtt();
        if (far > 0) {
            nearRttArea += (double) interval.nearRtt() * active;
            farRttArea += (double) far * active;
            rttTime += active;
        }
        boolean slowly = 8e6 * Interval.ratio(interval.goodputBytes(), active) < slowBelowBps;
        long endMillis = lastActiveMillis();
        return new Sample(endMillis - active / 1000, endMillis, active, verdict, slowly && matters(interval, verdict),
            interval.goodputBytes(), interval.flight(), Math.max(last.get(Stat.CONGESTION_WINDOW), interval.flight()),
            window, rtt, interval.count(Stat.RETRANSMISSIONS), interval.count(Stat.ZERO_WINDOWS),
            interval.count(Stat.BYTES), interval.count(Stat.SEGMENTS),
            ends.senderIsServer() ? Wait.of(interval) : List.of());
    }

    private static boolean matters(Interval interval, Verdict verdict) {
        if (interval.end().is(Stat.REFUSED)) {
            // Nobody was kept waiting, and most such clients are scanners.
            return false;
        }
        if (verdict.cause() == Cause.SLOW_ANSWER) {
            return interval.time(interval.isTimed() ? Stat.THINKING : Stat.WAITED) >= SLOW_ANSWER;
        }
        return verdict.limit() == Limit.SENDER ? interval.count(Stat.BYTES) >= TRANSFER_BYTES
            : verdict.limit() != Limit.UNKNOWN || verdict.cause().isStandstill();
    }

    /** No packet has come for a while. The flow is slow if it is stuck, and for longer with each call. */
    public void fallSilent(long nowMillis) {
        currentGoodputBps = 0;
        slow = slow && Opening.of(last) != Opening.OPEN && nowMillis - lastSeenMillis() < Settings.LINGER.toMillis();
        if (ifSilent != null && !isClosed()) {
            silence = Sample.standstill(lastActiveMillis(), nowMillis, ifSilent);
        }
    }

    public Optional<Sample> silence() {
        return Optional.ofNullable(silence);
    }

    /** The flow will not go on, so its silence becomes its last sample. */
    public Optional<Sample> endSilence() {
        Optional<Sample> ended = silence();
        ended.ifPresent(sample -> {
            tally = tally.plus(sample);
            current = sample.verdict();
        });
        silence = null;
        ifSilent = null;
        return ended;
    }

    /** Its switch is gone or no longer watched, so silence is no evidence that it is stuck. */
    public void loseSight() {
        slow = false;
        silence = null;
        ifSilent = null;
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

    private long lastActiveMillis() {
        return last.lastActiveNanos() / 1_000_000 + clockOffsetMillis;
    }

    public Route.Sighting sighting() {
        long nearFloor = Snapshot.micros(last.get(Stat.NEAR_FLOOR));
        long farFloor = Snapshot.micros(last.get(Stat.FAR_FLOOR));
        return new Route.Sighting(ends.place(), rttTime == 0 ? nearFloor : Math.round(nearRttArea / rttTime), nearFloor,
            rttTime == 0 ? farFloor : Math.round(farRttArea / rttTime), farFloor, last.get(Stat.LOST_BEFORE),
            Math.max(0, last.get(Stat.RETRANSMISSIONS) - last.get(Stat.LOST_BEFORE)
                - last.get(Stat.SPURIOUS_RETRANSMISSIONS)));
    }

    public Summary summary() {
        Route.Sighting here = sighting();
        Sample stuck = silence;
        return new Summary(id, ends, !isClosed(), last.isFull(), figures(here),
            stuck == null ? tally : tally.plus(stuck), stuck == null ? current : stuck.verdict(), currentGoodputBps,
            (slow || stuck != null) && !isClosed(), new Route(List.of(here), acksAt, false), null);
    }

    private Figures figures(Route.Sighting here) {
        long largest = last.get(Stat.LARGEST) <= LARGEST_REAL_SEGMENT ? last.get(Stat.LARGEST) : 0;
        return new Figures(last.get(Stat.FIRST_SEEN_NS) / 1_000_000 + clockOffsetMillis, lastSeenMillis(),
            last.get(Stat.BYTES), here.nearRtt(), here.farRtt(),
            Snapshot.micros(Interval.ratio(last.get(Stat.REACTION_SUM), last.get(Stat.REACTIONS))),
            last.is(Stat.MSS) ? last.get(Stat.MSS) : largest,
            last.is(Stat.SCALE_KNOWN) ? last.get(Stat.SCALED) * last.get(Stat.RECEIVER_SCALE) : -1,
            last.get(Stat.RETRANSMISSIONS), last.get(Stat.FAST_RETRANSMISSIONS), last.get(Stat.TIMEOUT_RETRANSMISSIONS),
            last.get(Stat.SPURIOUS_RETRANSMISSIONS), last.get(Stat.REORDERED), last.get(Stat.DUPLICATE_ACKS),
            (acksElsewhere == null ? last : acksElsewhere.end()).get(Stat.ZERO_WINDOWS), last.get(Stat.COPIES),
            last.is(Stat.SYN) ? last.get(Stat.FIRST) : 0, Opening.of(last), Phases.of(last, ends.senderIsServer()));
    }
}
