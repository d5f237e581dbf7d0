package org.oko.firewall.cli;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.oko.packet.Bytes;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;

/**
 * A capture's frames with the lengths that they had on the wire. A packet that is shorter than its IP header says is
 * malformed, unless the tap cut it: then several such frames have the one length that no frame of the file exceeds.
 */
final class MendedCapture {
    private static final int FRAMES_AHEAD = 1000;
    private static final int BYTES_AHEAD = 8 << 20;
    private static final int IPV6_HEADER = 40;

    record Frame(long number, long timeNanos, byte[] bytes) { }

    private final CaptureReader capture;
    private final Headers headers = new Headers();
    private final Queue<Frame> ahead = new ArrayDeque<>();
    private Optional<IOException> failure = Optional.empty();
    private boolean ended;
    private int bytesAhead;
    private int longest;
    private long cutAtLongest;
    private long lengthened;
    private long offloaded;

    MendedCapture(CaptureReader capture) {
        this.capture = capture;
    }

    /** Empty at the end. Damage to the file is thrown once the frames before it have been returned. */
    Optional<Frame> next() throws IOException {
        try {
            while (!ended && ahead.size() < FRAMES_AHEAD && bytesAhead < BYTES_AHEAD) {
                readAhead();
            }
        } catch (IOException e) {
            failure = Optional.of(e);
            ended = true;
        }
        if (ahead.isEmpty() && failure.isPresent()) {
            throw failure.get();
        }
        return Optional.ofNullable(ahead.poll()).map(this::mend);
    }

    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (lengthened > 0) {
            warnings.add("is cut, and has lost the frames' own lengths: " + lengthened
                + " frames were judged at the length in their IP header");
        }
        if (offloaded > 0) {
            warnings.add("has " + offloaded + " TCP packets with an IP length of 0, as segmentation offload leaves "
                + "it: they were judged at the length of their frames");
        }
        if (capture.wasCutOff()) {
            warnings.add("ends inside a record, which is left out");
        }
        return warnings;
    }

    private void readAhead() throws IOException {
        ended = !capture.next();
        if (ended) {
            return;
        }
        byte[] bytes = capture.frame();
        ahead.add(new Frame(capture.number(), capture.timeNanos(), bytes));
        bytesAhead += bytes.length;
        if (bytes.length > longest) {
            longest = bytes.length;
            cutAtLongest = 0;
        }
        if (bytes.length == longest && capture.capturedLength() == longest && claimed(bytes) > longest) {
            cutAtLongest++;
        }
    }

    private Frame mend(Frame frame) {
        byte[] bytes = frame.bytes();
        bytesAhead -= bytes.length;
        int claimed = claimed(bytes);
        if (claimed > bytes.length && bytes.length == longest && cutAtLongest > 1) {
            lengthened++;
            return new Frame(frame.number(), frame.timeNanos(), Arrays.copyOf(bytes, claimed));
        }
        // The tracker itself takes a 0 for a length that does not fit the field.
        if (headers.isTcp() && claimed == counted() && bytes.length - counted() <= 0xffff) {
            offloaded++;
            Bytes.put16(bytes, lengthField(), bytes.length - counted());
        }
        return frame;
    }

    /** The frame's length by its IP header, or 0. It leaves the frame in {@link #headers}. */
    private int claimed(byte[] bytes) {
        return headers.parse(bytes).isIp() ? counted() + Bytes.u16(bytes, lengthField()) : 0;
    }

    private int lengthField() {
        return headers.networkOffset() + (headers.ipVersion() == 4 ? 2 : 4);
    }

    /** Where the IP length counts from. */
    private int counted() {
        return headers.networkOffset() + (headers.ipVersion() == 4 ? 0 : IPV6_HEADER);
    }
}
