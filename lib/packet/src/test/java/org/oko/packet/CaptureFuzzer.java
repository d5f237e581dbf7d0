package org.oko.packet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;

/** Jazzer's target: any bytes are read to their end or refused, and each frame keeps the reader's promises. */
public final class CaptureFuzzer {
    private static final byte[] ZEROS = new byte[2 * CaptureReader.MAX_FRAME_LENGTH];

    private CaptureFuzzer() {
    }

    public static void fuzzerTestOneInput(byte[] file) throws IOException {
        reads(file);
    }

    static boolean reads(byte[] file) throws IOException {
        Headers headers = new Headers();
        try (CaptureReader capture = CaptureReader.open(new ByteArrayInputStream(file))) {
            while (capture.next()) {
                int end = capture.offset() + capture.length();
                int padding = capture.length() - capture.capturedLength();
                headers.parse(capture.buffer(), capture.offset(), capture.length());
                if (!Arrays.equals(capture.buffer(), end - padding, end, ZEROS, 0, padding)
                        || headers.payloadLength() < 0 || headers.payloadOffset() + headers.payloadLength() > end) {
                    throw new AssertionError("frame " + capture.number() + " is wrong");
                }
            }
            return true;
        } catch (CaptureFormatException e) {
            return false;
        }
    }
}
