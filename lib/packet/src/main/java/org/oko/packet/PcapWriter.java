package org.oko.packet;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes Ethernet frames as a pcap file with nanosecond stamps. For one thread at a time. */
public final class PcapWriter implements Closeable, Flushable {
    public static final int DEFAULT_SNAP_LENGTH = 262144;

    private final ByteBuffer header = ByteBuffer.allocate(24).order(ByteOrder.LITTLE_ENDIAN);
    private final OutputStream out;
    private final int snapLength;

    private PcapWriter(OutputStream out, int snapLength) {
        this.out = new BufferedOutputStream(out, 1 << 16);
        this.snapLength = snapLength;
    }

    public static PcapWriter create(Path file) throws IOException {
        return create(Files.newOutputStream(file), DEFAULT_SNAP_LENGTH);
    }

    public static PcapWriter create(OutputStream out) throws IOException {
        return create(out, DEFAULT_SNAP_LENGTH);
    }

    /** Keeps the first {@code snapLength} bytes of each frame. */
    public static PcapWriter create(OutputStream out, int snapLength) throws IOException {
        PcapWriter writer = new PcapWriter(out, snapLength);
        writer.header.putInt(PcapFormat.NANOSECONDS).putShort((short) 2).putShort((short) 4).putLong(0)
            .putInt(snapLength).putInt(Link.ETHERNET_TYPE);
        writer.out.write(writer.header.array());
        return writer;
    }

    public void write(long timeNanos, byte[] frame) throws IOException {
        write(timeNanos, frame, 0, frame.length);
    }

    public void write(long timeNanos, byte[] frame, int offset, int length) throws IOException {
        int captured = Math.min(length, snapLength);
        header.clear().putInt((int) (timeNanos / 1_000_000_000)).putInt((int) (timeNanos % 1_000_000_000))
            .putInt(captured).putInt(length);
        out.write(header.array(), 0, header.position());
        out.write(frame, offset, captured);
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
