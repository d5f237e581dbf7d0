package org.oko.lab.dapper.study;

import java.nio.ByteBuffer;
import org.oko.dapper.core.diagnosis.Limit;

/** Samples a sender's {@code tcp_info}, and names the limit that the kernel saw in each half of the run. */
final class KernelView {
    private static final int TCP_INFO = 11;
    // Offsets in struct tcp_info.
    private static final int APPLICATION_LIMITED = 7;
    private static final int MSS = 16;
    private static final int UNACKNOWLEDGED = 24;
    private static final int RTT = 68;
    private static final int TOTAL_RETRANSMISSIONS = 100;
    private static final int PACING_RATE = 104;
    private static final int MAX_PACING_RATE = 112;
    private static final int NOT_SENT_BYTES = 144;
    private static final int TIME_LIMITED_BY_RECEIVE_WINDOW = 176;
    private static final int RECEIVE_WINDOW = 228;

    private final ByteBuffer info = Libc.buffer(256);
    private final long[][] time = new long[2][Limit.values().length];
    private final long halfTime;
    private long lastSample;
    private long windowLimited;
    private long rttSum;
    private long rttSamples;

    KernelView(long halfTime) {
        this.halfTime = halfTime;
    }

    /** The time is in nanoseconds from the connection's start. */
    void sample(int socket, long at) {
        read(socket);
        long elapsed = (at - lastSample) / 1000;
        long limited = Math.min(elapsed, info.getLong(TIME_LIMITED_BY_RECEIVE_WINDOW) - windowLimited);
        // A pacing sender seldom blocks on the window, and so is not counted above, but it still fills it.
        boolean windowFull = (info.getInt(UNACKNOWLEDGED) + 2) * info.getInt(MSS) > info.getInt(RECEIVE_WINDOW);
        boolean ownLimit = info.getInt(NOT_SENT_BYTES) < info.getInt(MSS) || (info.get(APPLICATION_LIMITED) & 1) != 0
            || Long.compareUnsigned(info.getLong(PACING_RATE), info.getLong(MAX_PACING_RATE)) >= 0;
        long[] half = time[at < halfTime ? 0 : 1];
        half[Limit.RECEIVER.ordinal()] += limited;
        half[(windowFull ? Limit.RECEIVER : ownLimit ? Limit.SENDER : Limit.NETWORK).ordinal()] += elapsed - limited;
        windowLimited += limited;
        lastSample = at;
        rttSum += info.getInt(RTT);
        rttSamples += info.getInt(RTT) > 0 ? 1 : 0;
    }

    Truth.Ends truth(int socket) {
        read(socket);
        return new Truth.Ends(longest(time[0]), longest(time[1]), rttSum / Math.max(1, rttSamples),
            info.getInt(TOTAL_RETRANSMISSIONS), 0);
    }

    private void read(int socket) {
        Libc.check(Libc.getsockopt(socket, Libc.SOL_TCP, TCP_INFO, info.array(), new int[] {info.capacity()}),
            "read tcp_info");
    }

    private static Limit longest(long[] times) {
        Limit longest = Limit.UNKNOWN;
        for (Limit limit : Limit.values()) {
            longest = times[limit.ordinal()] > times[longest.ordinal()] ? limit : longest;
        }
        return longest;
    }
}
