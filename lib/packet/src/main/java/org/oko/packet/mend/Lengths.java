package org.oko.packet.mend;

import org.oko.packet.Bytes;

/**
 * Gives frames the lengths that they had on the wire. A packet that is shorter than its IP header says is malformed,
 * unless the tap cut it: then several such frames have the one length that no frame of the file exceeds.
 */
final class Lengths {
    private int longest;
    private long cutAtLongest;

    /** Comes for each frame as it is read, which is well ahead of {@link #mend}. */
    void see(Frame frame) {
        if (frame.length > longest) {
            longest = frame.length;
            cutAtLongest = 0;
        }
        if (frame.claimed > longest && frame.captured == longest) {
            cutAtLongest++;
        }
    }

    void mend(Frame frame) {
        if (frame.claimed > frame.length && frame.length == longest && cutAtLongest > 1) {
            frame.length = frame.claimed;
            frame.note(Reason.SLICED);
        } else if (frame.claimed == 0 && frame.tcpEnd > 0 && frame.kept >= frame.tcp) {
            frame.note(Reason.LENGTH_ZERO);
            // The programs themselves take a 0 for a length that does not fit the field.
            if (frame.length - frame.lengthBase() <= 0xffff) {
                Bytes.put16(frame.bytes, frame.lengthField(), frame.length - frame.lengthBase());
            }
        }
    }
}
