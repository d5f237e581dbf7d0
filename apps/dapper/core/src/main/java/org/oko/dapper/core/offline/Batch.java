package org.oko.dapper.core.offline;

import java.util.Arrays;
import org.oko.packet.mend.MendedCapture;

/** The headers of some TCP segments, on their way from the capture to a diagnosis. */
final class Batch {
    private static final int FIRST_CAPACITY = 256;

    byte[] headers;
    long[] times;
    int[] offsets;
    int[] lengths;
    int count;
    private int used;

    Batch() {
        this(new byte[0], FIRST_CAPACITY);
    }

    private Batch(byte[] headers, int capacity) {
        this.headers = headers;
        times = new long[capacity];
        offsets = new int[capacity];
        lengths = new int[capacity];
    }

    /** Of one frame, which stays where it is. */
    static Batch of(long timeNanos, byte[] frame, int offset, int length) {
        Batch batch = new Batch(frame, 1);
        batch.times[0] = timeNanos;
        batch.offsets[0] = offset;
        batch.lengths[0] = length;
        batch.count = 1;
        return batch;
    }

    /** Adds the current frame, which is TCP. */
    void add(MendedCapture capture) {
        if (count == times.length) {
            times = Arrays.copyOf(times, 2 * count);
            offsets = Arrays.copyOf(offsets, 2 * count);
            lengths = Arrays.copyOf(lengths, 2 * count);
        }
        // The program reads no payload, so the next frame's headers may stand in for it.
        if (used + capture.length() > headers.length) {
            headers = Arrays.copyOf(headers, 2 * used + capture.length());
        }
        int size = capture.headersLength();
        System.arraycopy(capture.buffer(size), 0, headers, used, size);
        times[count] = capture.timeNanos();
        offsets[count] = used;
        // Only a frame's end tells the program where a header was cut, and how long a packet of BIG TCP is.
        lengths[count++] = capture.isTcpHeaderCut() ? capture.capturedLength() : capture.length();
        used += size;
    }

    void clear() {
        count = 0;
        used = 0;
    }
}
