package org.oko.packet;

import java.io.IOException;

/** Walks the records of one file format. The fields describe the current record, which lies in the input's buffer. */
abstract sealed class CaptureFormat permits PcapFormat, PcapngFormat {
    static final long NANOS_PER_SECOND = 1_000_000_000;

    final Input input;
    Link link = Link.UNSUPPORTED;
    int source;
    long timeNanos;
    int offset;
    int captured;
    int wire;

    CaptureFormat(Input input) {
        this.input = input;
    }

    abstract boolean next() throws IOException;

    final void setLengths(long capturedLength, long wireLength) throws CaptureFormatException {
        long length = Math.max(capturedLength, wireLength);
        if (length > CaptureReader.MAX_FRAME_LENGTH) {
            throw input.damaged("a packet claims " + length + " bytes, and the limit is "
                + CaptureReader.MAX_FRAME_LENGTH);
        }
        captured = (int) capturedLength;
        wire = (int) length;
    }
}
