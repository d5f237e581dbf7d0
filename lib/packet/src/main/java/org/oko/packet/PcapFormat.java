package org.oko.packet;

import java.io.IOException;

/** Classic pcap: a file header, then seconds, fraction, captured length, wire length and data of each packet. */
final class PcapFormat extends CaptureFormat {
    static final int MICROSECONDS = 0xa1b2c3d4;
    static final int NANOSECONDS = 0xa1b23c4d;

    private static final int FILE_HEADER = 24;
    private static final int RECORD_HEADER = 16;

    private final long nanosPerTick;

    PcapFormat(Input input) throws IOException {
        super(input);
        if (!input.require(FILE_HEADER)) {
            throw new CaptureFormatException("the capture ends inside its file header");
        }
        input.littleEndian = !isMagic(input.i32(0));
        nanosPerTick = input.i32(0) == NANOSECONDS ? 1 : 1000;
        // The upper bits tell about frame check sequences.
        int linkType = input.i32(20) & 0xffff;
        link = Link.of(linkType);
        if (link == Link.UNSUPPORTED) {
            throw Link.unsupported(linkType);
        }
        input.position += FILE_HEADER;
    }

    static boolean isMagic(int word) {
        return word == MICROSECONDS || word == NANOSECONDS;
    }

    @Override
    boolean next() throws IOException {
        if (!input.require(RECORD_HEADER)) {
            return false;
        }
        setLengths(input.u32(8), input.u32(12));
        if (!input.require(RECORD_HEADER + captured)) {
            return false;
        }
        timeNanos = input.u32(0) * NANOS_PER_SECOND + input.u32(4) * nanosPerTick;
        offset = input.position + RECORD_HEADER;
        input.position = offset + captured;
        return true;
    }
}
