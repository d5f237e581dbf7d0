package org.oko.packet;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Streams the frames of a pcap or pcapng file, compressed or not, without allocating. Each frame is presented as
 * Ethernet at its wire length, with zeros for what a snap length cut. A cut-off last record ends the stream quietly.
 *
 * <pre>
 * try (CaptureReader capture = CaptureReader.open(file)) {
 *     while (capture.next()) {
 *         program.run(capture.buffer(), capture.offset(), capture.length());
 *     }
 * }
 * </pre>
 */
public final class CaptureReader implements Closeable {
    /** Twice the largest segment that Linux's offloads make. */
    public static final int MAX_FRAME_LENGTH = 1 << 20;

    private final InputStream stream;
    private final Input input;
    private final CaptureFormat format;
    // All zeros from scratchUsed on, so that padding costs nothing.
    private byte[] scratch = new byte[2048];
    private int scratchUsed;
    private byte[] buffer = scratch;
    private int offset;
    private int length;
    private int capturedLength;
    private long number;

    private CaptureReader(InputStream stream, Input input, CaptureFormat format) {
        this.stream = stream;
        this.input = input;
        this.format = format;
    }

    /** Throws {@link CaptureFormatException} for what is no capture, and other I/O errors as the JDK does. */
    public static CaptureReader open(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new CaptureFormatException("it is a directory, not a capture file");
        }
        return open(Files.newInputStream(file));
    }

    /** Takes the stream over, and closes it on failure too. */
    public static CaptureReader open(InputStream source) throws IOException {
        return open(source, Long.MAX_VALUE);
    }

    /** Ends after about that many bytes, counted after decompression. */
    public static CaptureReader open(InputStream source, long maxBytes) throws IOException {
        InputStream stream = source;
        try {
            stream = Unpacked.of(source);
            Input input = new Input(stream, maxBytes);
            return new CaptureReader(stream, input, detect(input));
        } catch (IOException e) {
            stream.close();
            throw e;
        }
    }

    private static CaptureFormat detect(Input input) throws IOException {
        if (!input.require(4)) {
            throw new CaptureFormatException(input.cutOff ? "it is too short to be a capture" : "the file is empty");
        }
        int magic = input.i32(0);
        if (magic == PcapngFormat.SECTION) {
            return new PcapngFormat(input);
        }
        if (PcapFormat.isMagic(magic) || PcapFormat.isMagic(Integer.reverseBytes(magic))) {
            return new PcapFormat(input);
        }
        throw new CaptureFormatException("it is not a pcap or pcapng file (it starts with 0x%08x)".formatted(magic));
    }

    /** Moves to the next frame, which spoils the previous one's bytes. False at the end. */
    public boolean next() throws IOException {
        if (!format.next()) {
            return false;
        }
        number++;
        if (format.link == Link.ETHERNET && format.captured == format.wire) {
            buffer = input.buffer;
            offset = format.offset;
            length = format.wire;
            capturedLength = length;
        } else {
            rebuild();
        }
        return true;
    }

    private void rebuild() {
        Link link = format.link;
        int dropped = link == Link.ETHERNET ? 0 : link.headerLength(input, format.offset, format.captured);
        int added = link == Link.ETHERNET ? 0 : Headers.ETHERNET_LENGTH;
        length = format.wire - dropped + added;
        capturedLength = format.captured - dropped + added;
        if (length > scratch.length) {
            scratch = new byte[2 * length];
        } else if (scratchUsed > capturedLength) {
            Arrays.fill(scratch, capturedLength, scratchUsed, (byte) 0);
        }
        scratchUsed = capturedLength;
        System.arraycopy(input.buffer, format.offset + dropped, scratch, added, format.captured - dropped);
        if (added > 0) {
            Bytes.put64(scratch, 0, 0);
            Bytes.put32(scratch, 8, 0);
            Bytes.put16(scratch, 12, link.etherType(input.buffer, format.offset, dropped, format.captured));
        }
        buffer = scratch;
        offset = 0;
    }

    /** Holds the frame at {@link #offset}. Read it, never write it; it may be another array after {@link #next}. */
    public byte[] buffer() {
        return buffer;
    }

    public int offset() {
        return offset;
    }

    /** The frame's length on the wire, as Ethernet. */
    public int length() {
        return length;
    }

    /** How much of {@link #length} was captured; the rest is zeros. */
    public int capturedLength() {
        return capturedLength;
    }

    /** A copy of the frame to keep. */
    public byte[] frame() {
        return Arrays.copyOfRange(buffer, offset, offset + length);
    }

    /** Since the epoch. Captures may step back in time. */
    public long timeNanos() {
        return format.timeNanos;
    }

    /** The frame's number from 1, as Wireshark counts. */
    public long number() {
        return number;
    }

    /** Whether the frame's link type is known. If not, it has no EtherType. */
    public boolean isReadable() {
        return format.link != Link.UNSUPPORTED;
    }

    /** A hash of where the frame was recorded: the file's interface, and what a Linux cooked header says of it. */
    public int place() {
        int hash = format.source;
        for (int at = Math.min(format.link.placeLength(), format.captured) - 1; at >= 0; at--) {
            hash = 31 * hash + input.buffer[format.offset + at];
        }
        return hash;
    }

    /** Bytes of the file read so far, after decompression. */
    public long bytesRead() {
        return input.consumed();
    }

    /** After the last frame: whether the file ended inside a record. */
    public boolean wasCutOff() {
        return input.cutOff && !input.stopped;
    }

    /** After the last frame: whether the limit of bytes ended the reading. */
    public boolean wasStopped() {
        return input.stopped;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
