package org.oko.packet.mend;

import java.util.concurrent.TimeUnit;

/**
 * Mends the stamps of frames that are still in the file's order. A stamp that goes back has one of two causes, which
 * the stamps alone cannot tell apart: frames were written late, or the clock stepped. The traffic can. If it goes on
 * where it was, the file's order is right and the clock is wrong.
 */
final class Stamps {
    /** In the year 2116. Sums and differences of earlier times do not overflow. */
    private static final long LATEST = 1L << 62;
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long STRAY = TimeUnit.HOURS.toNanos(1);
    /** Two CPUs stamp this far apart at most. */
    private static final long JITTER = TimeUnit.MILLISECONDS.toNanos(1);
    private static final int AHEAD = 32;
    private static final int BEHIND = 2048;
    private static final int BEHIND_JITTER = 16;
    private static final int GAPS = 64;

    private long previous = -1;
    private long shift;
    private int shiftReasons;
    private long nextInquiry;
    private boolean fileOrderHolds;

    /**
     * Mends the frames from {@code start} on, and says whether some are still to be sorted.
     *
     * @param released the time of the last frame that has been given out, before which none can be sorted
     */
    boolean mend(Frame[] frames, int start, int end, long released) {
        boolean unsorted = false;
        long newest = start == 0 ? released : frames[start - 1].time;
        for (int at = start; at < end; at++) {
            Frame frame = frames[at];
            long time = frame.time + shift;
            if (time < previous || time - previous > STRAY || time < 0 || time > LATEST) {
                time = odd(frames, at, end, released);
            }
            frame.time = time;
            frame.reasons |= shiftReasons;
            previous = time;
            if (time < newest) {
                frame.note(Reason.OUT_OF_ORDER);
                unsorted = true;
            }
            newest = Math.max(newest, time);
        }
        return unsorted;
    }

    private long odd(Frame[] frames, int at, int end, long released) {
        Frame frame = frames[at];
        long time = frame.time + shift;
        boolean possible = time >= 0 && time <= LATEST;
        if (previous >= 0 && at + 1 < end && (!possible || Math.abs(time - previous) > STRAY)) {
            long next = frames[at + 1].time + shift;
            if (next >= previous && next - previous < STRAY / 2) {
                frame.note(Reason.FAR_STAMP);
                return previous;
            }
        }
        if (!possible) {
            return step(time, previous < 0 ? SECOND : Math.min(previous, LATEST), Reason.FAR_STAMP);
        }
        if (time >= previous) {
            return time;
        }
        if (previous - time < JITTER) {
            fileOrderHolds = votes(frames, at, at + 1, BEHIND_JITTER) > 0;
        } else if (frame.number >= nextInquiry) {
            nextInquiry = frame.number + AHEAD;
            int last = Math.min(end, at + AHEAD) - 1;
            fileOrderHolds = votes(frames, at, last + 1, BEHIND) > 0 || frames[last].time + shift < released;
            if (fileOrderHolds && !stepsAgain(frames, at, last, (previous - time) / 2)) {
                return step(time, Math.min(previous + usualPause(frames, at), LATEST), Reason.CLOCK_STEP);
            }
        }
        if (fileOrderHolds || time < released) {
            frame.note(Reason.EARLY_STAMP);
            return previous;
        }
        return time;
    }

    private long step(long from, long to, Reason reason) {
        shift += to - from;
        shiftReasons |= reason.bit();
        return to;
    }

    /** Then two clocks take turns, and following each step would stretch the time without end. */
    private static boolean stepsAgain(Frame[] frames, int first, int last, long size) {
        for (int at = first + 1; at <= last; at++) {
            if (frames[at - 1].time - frames[at].time > size) {
                return true;
            }
        }
        return false;
    }

    /** The time that passed in a step is unknown. Too little would make one round trip the path's shortest for good. */
    private static long usualPause(Frame[] frames, int before) {
        long longest = 0;
        for (int at = Math.max(1, before - GAPS); at < before; at++) {
            longest = Math.max(longest, frames[at].time - frames[at - 1].time);
        }
        return Math.min(longest, SECOND);
    }

    /** Above 0 if the frames from {@code start} on came after those before them that have later stamps. */
    private int votes(Frame[] frames, int start, int end, int behind) {
        int votes = 0;
        for (int before = Math.max(0, start - behind); before < start; before++) {
            Frame written = frames[before];
            for (int at = start; at < end && written.version != 0; at++) {
                Frame frame = frames[at];
                if (frame.version != 0 && frame.connection == written.connection && frame.content != written.content
                        && frame.time + shift < written.time) {
                    votes += vote(written, frame);
                }
            }
        }
        return votes;
    }

    /** 1 if the second frame follows the first in their connection, -1 if it precedes it, else 0. */
    private static int vote(Frame first, Frame second) {
        boolean sameWay = first.fromLowerEnd == second.fromLowerEnd;
        if (!first.isTcp() || !second.isTcp()) {
            // Whatever writes frames late keeps the order of one flow.
            return sameWay ? 1 : 0;
        }
        if (sameWay) {
            return Integer.signum(second.seq == first.seq && first.acks && second.acks ? second.ack - first.ack
                : second.seq - first.seq);
        }
        return (answers(second, first) ? 1 : 0) - (answers(first, second) ? 1 : 0);
    }

    private static boolean answers(Frame answer, Frame data) {
        return answer.acks && data.span > 0 && answer.ack - data.seq >= data.span;
    }
}
