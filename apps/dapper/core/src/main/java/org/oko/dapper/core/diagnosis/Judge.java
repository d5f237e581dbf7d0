package org.oko.dapper.core.diagnosis;

import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;

/**
 * Gives an interval its verdict. Direct evidence comes first: a closed window, an idle sender, a full window, loss, a
 * queue. A sender that shows none of these, and yet sends no faster, limits itself.
 */
public final class Judge {
    private static final int FEWEST_SEGMENTS = 10;
    /** The ends of a few writes prove nothing. */
    private static final int FEWEST_SHORT_SEGMENTS = 5;
    private static final long NOTICEABLE_PAUSE = 200_000;
    /** Congestion controls probe the path at least about every ten round trips, or grow in between. */
    private static final int ROUND_TRIPS_BETWEEN_PROBES = 16;
    private static final long SHORTEST_MEMORY = 2_000_000;
    private static final long LONGEST_MEMORY = 10_000_000;
    private static final long RTT_NOISE = 2_000;
    private static final long OUTAGE = 900_000;
    private static final double POLICER_LOSS = 0.05;

    private Judge() {
    }

    /**
     * What is carried from one interval to the next.
     *
     * @param congestion the last direct sign that the network is the limit, while it still counts
     * @param congested for how long there have been such signs
     * @param calm the time since the last one, or since the window last grew
     * @param peak the flight when it last grew, or met congestion
     */
    public record Ruling(Verdict verdict, @Nullable Verdict congestion, long congested, long calm, long peak) {
        public static final Ruling FIRST = new Ruling(Verdict.NONE, null, 0, 0, 0);

        private static Ruling plain(Verdict verdict) {
            return new Ruling(verdict, null, 0, 0, 0);
        }
    }

    public static Ruling judge(Interval interval, Ruling before) {
        if (isConnecting(interval)) {
            return Ruling.plain(Standstill.ofOpening(interval.end()));
        }
        if (!interval.isTimed()) {
            return Ruling.plain(byCounters(interval));
        }
        Verdict outage = outage(interval);
        if (outage != null) {
            // The sender starts afresh after it, and that is still the network's doing.
            return new Ruling(outage, outage.limit() == Limit.NETWORK ? Verdict.of(Cause.LOSS) : null, 0, 0, 0);
        }
        Verdict policed = before.congestion() == null ? null : policed(interval);
        if (policed != null) {
            return new Ruling(policed, policed, before.congested(), 0, before.peak());
        }
        Verdict stall = stall(interval);
        if (stall != null) {
            return Ruling.plain(stall);
        }
        boolean troubled = interval.count(Stat.RECOVERY) > 0 && interval.time(Stat.BUSY) >= NOTICEABLE_PAUSE;
        if (!troubled && isTooShort(interval)) {
            return before.verdict().cause().isStandstill()
                ? new Ruling(Objects.requireNonNullElse(before.congestion(), Verdict.NONE), before.congestion(), 0, 0,
                    0)
                : before;
        }
        Verdict end = slowReader(interval, before.verdict());
        end = end == null ? smallWindow(interval) : end;
        end = end == null ? starvedSender(interval) : end;
        if (end != null) {
            return Ruling.plain(end);
        }
        Verdict congestion = congestion(interval);
        return congestion == null ? withoutDirectEvidence(interval, before)
            : new Ruling(congestion, congestion, before.congested() + interval.active(), 0, interval.flight());
    }

    private static boolean isConnecting(Interval interval) {
        Snapshot end = interval.end();
        return end.hadTroubleConnecting() && (Opening.of(end) != Opening.OPEN
            || interval.connecting() >= NOTICEABLE_PAUSE && 2 * interval.connecting() > interval.active());
    }

    private static Verdict byCounters(Interval interval) {
        if (!interval.end().is(Stat.HAS_ACKED)) {
            return Verdict.of(Cause.ONE_WAY);
        }
        boolean late = !interval.end().is(Stat.CLIENT) && interval.time(Stat.ANSWER_WAIT) >= NOTICEABLE_PAUSE
            && interval.time(Stat.WAITED) >= NOTICEABLE_PAUSE && interval.share(Stat.WAITED) >= 0.5;
        return late ? new Verdict(Cause.SLOW_ANSWER, parts(interval.share(Stat.WAITED)), 0)
            : Verdict.of(Cause.COUNTERS_ONLY);
    }

    /** Nothing got through, or the sender's silence was not of its own making. */
    private static @Nullable Verdict outage(Interval interval) {
        if (interval.share(Stat.BLOCKED) >= 0.25 && interval.count(Stat.BLOCKED) >= interval.count(Stat.IDLE)) {
            return interval.time(Stat.BLOCKED) >= OUTAGE ? Verdict.of(Cause.OUTAGE_BEFORE)
                : new Verdict(Cause.LOSS, parts(interval.repeatedShare()), parts(interval.share(Stat.BLOCKED)));
        }
        if (interval.share(Stat.UNEXPLAINED) >= 0.5) {
            return Verdict.of(Cause.STALLED);
        }
        boolean stuck = interval.count(Stat.DELIVERED) <= 1 && interval.share(Stat.BUSY) >= 0.5
            && interval.time(Stat.BUSY) >= Math.max(OUTAGE, 4 * interval.rttFloor());
        Verdict why = stuck ? Standstill.of(interval) : null;
        return why != null && why.limit() == Limit.NETWORK ? why : null;
    }

    private static boolean isTooShort(Interval interval) {
        return interval.end().get(Stat.SEGMENTS) < FEWEST_SEGMENTS || interval.count(Stat.BYTES) == 0
            || interval.active() < Math.min(2 * interval.rttFloor(), NOTICEABLE_PAUSE);
    }

    /**
     * After heavy loss BBR sends at the rate that got through. On a short path it is then mostly idle, like a slow
     * application, but its segments are full and its goodput is what it was.
     */
    private static @Nullable Verdict policed(Interval interval) {
        Interval whole = new Interval(Snapshot.START, interval.end());
        double repeated = whole.repeatedShare();
        double rate = Interval.ratio(interval.goodputBytes(), interval.active());
        double usual = Interval.ratio(whole.goodputBytes(), whole.active());
        boolean paces = interval.share(Stat.IDLE) >= 0.25 && interval.share(Stat.WINDOW_CLOSED) < 0.05
            && shortShare(interval) < 0.15;
        return paces && repeated >= POLICER_LOSS && rate > usual / 2 && rate < usual * 1.5
            ? new Verdict(Cause.POLICED, Math.round(rate * 8e6), parts(repeated)) : null;
    }

    /** The flow stood still for much of the time, which shows in even a few packets. */
    private static @Nullable Verdict stall(Interval interval) {
        double closed = interval.share(Stat.WINDOW_CLOSED);
        double idle = interval.share(Stat.IDLE);
        boolean noticeable = interval.active() >= NOTICEABLE_PAUSE || !isTooShort(interval);
        if (noticeable && closed >= 0.25 && closed >= idle) {
            return new Verdict(Cause.SLOW_READER, parts(closed), interval.window());
        }
        // Without the near round trip, a pause may be no more than the time that an ACK needs to reach the sender.
        boolean pausesAreReal = interval.end().is(Stat.NEAR_FLOOR)
            || interval.time(Stat.IDLE) > 2 * NOTICEABLE_PAUSE * interval.count(Stat.SEGMENTS);
        return noticeable && pausesAreReal && idle >= 0.5 ? idleSender(interval) : null;
    }

    /** A window that has shrunk stands for data that waits unread, even if the sender has learnt not to fill it. */
    private static @Nullable Verdict slowReader(Interval interval, Verdict before) {
        double left = windowLeft(interval);
        boolean closes = interval.count(Stat.ZERO_WINDOWS) > 0
            && (interval.share(Stat.WINDOW_CLOSED) >= 0.05 || isWindowFull(interval));
        boolean shrunk = left > 0 && left < (before.cause() == Cause.SLOW_READER ? 0.75 : 0.5)
            && (before.cause() == Cause.SLOW_READER || interval.share(Stat.RECOVERY) < 0.3);
        // Linux holds back its ACKs while data waits unread, so that the window need not shrink far.
        boolean withholds = left > 0 && left < 0.95 && interval.count(Stat.RECOVERY) == 0
            && peakFlight(interval) >= 0.7 * interval.window()
                && interval.rtt() > 1.25 * interval.rttFloor() + RTT_NOISE;
        return closes || shrunk || withholds
            ? new Verdict(Cause.SLOW_READER, parts(interval.share(Stat.WINDOW_CLOSED)), interval.window()) : null;
    }

    /** Against the widest before the interval, or a window that grows would seem to have shrunk. 0 if unknown. */
    private static double windowLeft(Interval interval) {
        return Interval.ratio(interval.window(), interval.start().get(Stat.WIDEST_WINDOW));
    }

    private static boolean isWindowFull(Interval interval) {
        return interval.end().is(Stat.SCALE_KNOWN) && interval.share(Stat.RECOVERY) < 0.3
            && (interval.share(Stat.WINDOW_FULL) >= 0.5
                || peakFlight(interval) >= 0.8 * interval.window());
    }

    /** The flight falls by what each ACK covers, so its mean is half of that below its peak. */
    private static double peakFlight(Interval interval) {
        return interval.flight() + Math.max(interval.segmentSize(), Math.min(ackStep(interval), interval.flight()) / 2);
    }

    /** The mean bytes that an ACK covers, or 0 without time stamps. */
    private static double ackStep(Interval interval) {
        return Interval.ratio(interval.count(Stat.DELIVERED), interval.count(Stat.ECHO_SAMPLES));
    }

    private static @Nullable Verdict smallWindow(Interval interval) {
        // A window that only caps the length of a standing queue costs no goodput. But a link spreads the ACKs
        // out, and a receiver that holds them back sends few for each window.
        boolean linkIsFull = queuedSegments(interval) >= 4 && interval.rtt() > 1.5 * interval.rttFloor()
            && queuedShare(interval) >= 0.75 && !acksWholeWindows(interval)
            && ackStep(interval) < Math.max(interval.window() / 4.0, 8 * interval.segmentSize());
        return linkIsFull || !isWindowFull(interval) ? null
            : new Verdict(Cause.SMALL_WINDOW, interval.window(), Math.max(interval.rtt(), interval.rttFloor()));
    }

    /** Without time stamps only the largest step is known, which the end of a loss makes large too. */
    private static boolean acksWholeWindows(Interval interval) {
        boolean byLargest = interval.count(Stat.ECHO_SAMPLES) == 0 && !interval.end().is(Stat.RETRANSMISSIONS);
        return (byLargest ? interval.end().get(Stat.LARGEST_ACKED) : ackStep(interval)) >= 0.75 * interval.window();
    }

    private static @Nullable Verdict starvedSender(Interval interval) {
        boolean idle = interval.end().is(Stat.NEAR_FLOOR) && interval.share(Stat.IDLE) >= 0.25;
        boolean starved = idle || shortShare(interval) >= 0.04 && queuedSegments(interval) < 4
            && interval.count(Stat.SHORT_SEGMENTS) >= FEWEST_SHORT_SEGMENTS;
        return starved && interval.share(Stat.RECOVERY) < 0.3 ? idleSender(interval) : null;
    }

    private static Verdict idleSender(Interval interval) {
        double thinking = interval.share(Stat.THINKING);
        if (Ends.of("", interval.end()).senderIsServer() && thinking >= 0.2
                && thinking > interval.share(Stat.IDLE) / 2) {
            return new Verdict(Cause.SLOW_ANSWER, parts(thinking), 0);
        }
        return new Verdict(Cause.LITTLE_TO_SEND, parts(interval.share(Stat.IDLE)), parts(shortShare(interval)));
    }

    private static @Nullable Verdict congestion(Interval interval) {
        boolean needless = interval.count(Stat.RETRANSMISSIONS) > 0
            && interval.count(Stat.SPURIOUS_RETRANSMISSIONS) >= interval.count(Stat.RETRANSMISSIONS)
            && interval.share(Stat.RECOVERY) < 0.3;
        if (interval.count(Stat.LOSSES) + interval.count(Stat.RECOVERY) > 0 && !needless) {
            return new Verdict(Cause.LOSS, parts(interval.repeatedShare()), parts(interval.share(Stat.RECOVERY)));
        }
        if (interval.count(Stat.CONGESTION_MARKS) > 0) {
            return new Verdict(Cause.CONGESTION_MARKS, interval.flight(), interval.rtt());
        }
        boolean queue = queuedSegments(interval) >= 1.5 && interval.rtt() > 1.1 * interval.rttFloor() + RTT_NOISE
            && queuedShare(interval) >= 0.25;
        return queue ? new Verdict(Cause.QUEUE, interval.rtt(), interval.rttFloor()) : null;
    }

    private static Ruling withoutDirectEvidence(Interval interval, Ruling before) {
        long flight = interval.flight();
        // The program sees quick growth. That of one segment in several round trips shows only between intervals.
        boolean crept = before.congestion() != null && flight > before.peak() + interval.segmentSize() / 2;
        boolean growing = crept || interval.share(Stat.GROWING) >= 0.4;
        long calm = growing ? 0 : before.calm() + interval.active();
        Verdict congestion = before.congestion();
        // A path that was congested for long is given longer: BBR may then hold one rate for 48 round trips.
        long memory = Math.max(Math.clamp(2 * before.congested(), SHORTEST_MEMORY, LONGEST_MEMORY),
            ROUND_TRIPS_BETWEEN_PROBES * interval.rttFloor());
        if (congestion != null && calm <= memory) {
            return new Ruling(congestion.cause() == Cause.LOSS ? Verdict.of(Cause.LOSS) : congestion, congestion,
                before.congested(), calm, growing ? flight : before.peak());
        }
        return Ruling.plain(growing ? new Verdict(Cause.RAMP_UP, flight, Math.max(interval.rtt(), interval.rttFloor()))
            : byElimination(interval));
    }

    /** It is the sender only if the receiver's window and the queues on both sides could all be seen. */
    private static Verdict byElimination(Interval interval) {
        if (!interval.end().is(Stat.SCALE_KNOWN)) {
            return interval.end().is(Stat.CUT_AT) ? new Verdict(Cause.SNAP_LENGTH, interval.end().get(Stat.CUT_AT), 0)
                : Verdict.of(Cause.NO_HANDSHAKE);
        }
        boolean nearSideHidden = !interval.end().is(Stat.CLOCK_TRUSTED)
            && interval.end().get(Stat.NEAR_FLOOR) > interval.end().get(Stat.FAR_FLOOR);
        return nearSideHidden ? Verdict.of(Cause.NO_TIMESTAMPS)
            : new Verdict(Cause.SEND_BUFFER, interval.flight(), interval.window());
    }

    /** How many of the flow's own segments wait in queues, as TCP Vegas reckons it. */
    private static double queuedSegments(Interval interval) {
        long rtt = interval.rtt();
        return Interval.ratio(interval.flight(), interval.segmentSize())
            * Interval.ratio(rtt - interval.rttFloor(), rtt);
    }

    private static double queuedShare(Interval interval) {
        return Interval.ratio(interval.count(Stat.QUEUED_SAMPLES), interval.count(Stat.FAR_SAMPLES));
    }

    private static double shortShare(Interval interval) {
        return Interval.ratio(interval.count(Stat.SHORT_SEGMENTS), interval.count(Stat.SEGMENTS));
    }

    static long parts(double share) {
        return Math.round(share * 10_000);
    }
}
