package org.oko.lab.demo;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import org.oko.packet.CaptureReader;

/**
 * What became of some of the frames that were sent, from the captures on both sides of the switch.
 *
 * @param firstDropMillis from the first of these frames to the first of them that was dropped
 */
record Tally(long sent, long dropped, OptionalDouble firstDropMillis) {
    private static final int MIN_FRAME = 60;

    static Tally of(Traffic.Crossing crossing, Predicate<byte[]> chosen) throws IOException {
        Map<Long, Integer> arrived = new HashMap<>();
        try (CaptureReader received = CaptureReader.open(crossing.received())) {
            while (received.next()) {
                arrived.merge(digest(received.frame()), 1, Integer::sum);
            }
        }
        long sent = 0;
        long dropped = 0;
        long start = 0;
        OptionalDouble firstDrop = OptionalDouble.empty();
        try (CaptureReader capture = CaptureReader.open(crossing.sent())) {
            while (capture.next()) {
                byte[] frame = capture.frame();
                if (!chosen.test(frame)) {
                    continue;
                }
                if (sent++ == 0) {
                    start = capture.timeNanos();
                }
                if (arrived.merge(digest(frame), -1, Integer::sum) < 0 && dropped++ == 0) {
                    firstDrop = OptionalDouble.of(Math.round((capture.timeNanos() - start) / 1e5) / 10.0);
                }
            }
        }
        return new Tally(sent, dropped, firstDrop);
    }

    /** FNV-1a, so that a large capture need not fit in memory. Upstream Oko pads short frames, as Ethernet does. */
    private static long digest(byte[] frame) {
        long hash = 0xcbf29ce484222325L;
        for (byte next : frame.length < MIN_FRAME ? Arrays.copyOf(frame, MIN_FRAME) : frame) {
            hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }
}
