package org.oko.packet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A sliding window over a stream, so that records are read in place. */
final class Input {
    private final InputStream stream;
    private final long maxBytes;
    private int limit;
    private long discarded;
    private boolean ended;

    byte[] buffer = new byte[1 << 17];
    int position;
    boolean littleEndian;
    boolean cutOff;
    boolean stopped;

    Input(InputStream stream, long maxBytes) {
        this.stream = stream;
        this.maxBytes = maxBytes;
    }

    /** Makes {@code count} bytes available at {@link #position}, or returns false at the end of the stream. */
    boolean require(int count) throws IOException {
        return limit - position >= count || refill(count);
    }

    private boolean refill(int count) throws IOException {
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        discarded += position;
        limit -= position;
        position = 0;
        if (count > buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * count);
        }
        stopped |= !ended && discarded > maxBytes;
        ended |= stopped;
        while (limit < count && !ended) {
            try {
                int read = stream.read(buffer, limit, buffer.length - limit);
                ended = read < 0;
                limit += Math.max(read, 0);
            } catch (EOFException e) {
                ended = true;
                cutOff = true;
            }
        }
        cutOff |= limit < count && limit > 0;
        return limit >= count;
    }

    boolean skip(long count) throws IOException {
        for (long left = count; left > 0;) {
            if (!require(1)) {
                cutOff = true;
                return false;
            }
            int step = (int) Math.min(left, limit - position);
            position += step;
            left -= step;
        }
        return true;
    }

    long consumed() {
        return discarded + position;
    }

    int u16(int offset) {
        int value = Bytes.u16(buffer, position + offset);
        return littleEndian ? Integer.reverseBytes(value) >>> 16 : value;
    }

    int i32(int offset) {
        int value = Bytes.i32(buffer, position + offset);
        return littleEndian ? Integer.reverseBytes(value) : value;
    }

    long u32(int offset) {
        return i32(offset) & 0xffffffffL;
    }

    long i64(int offset) {
        long value = Bytes.i64(buffer, position + offset);
        return littleEndian ? Long.reverseBytes(value) : value;
    }

    CaptureFormatException damaged(String why) {
        return new CaptureFormatException("the capture is damaged at byte " + consumed() + ": " + why);
    }
}
