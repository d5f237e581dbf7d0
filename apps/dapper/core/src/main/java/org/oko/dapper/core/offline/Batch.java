package org.oko.dapper.core.offline;

import java.util.Arrays;
import org.oko.packet.mend.MendedCapture;

/** The headers of some TCP segments, on their way from the capture to a diagnosis. */
final class Batch {
    private static final int FIRST_CAPACITY = 256;

    private byte[] headers = new byte[0];
    private long[] times = new long[FIRST_CAPACITY];
    private int[] offsets = new int[FIRST_CAPACITY];
    private int[] lengths = new int[FIRST_CAPACITY];
    private int count;
    private int used;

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
        lengths[count++] = capture.capturedLength();
        used += size;
    }

    /** Leaves the batch empty. */
    void giveTo(CaptureDiagnosis diagnosis) {
        for (int at = 0; at < count; at++) {
            diagnosis.accept(times[at], headers, offsets[at], lengths[at]);
        }
        count = 0;
        used = 0;
    }
}
