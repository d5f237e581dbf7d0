package org.oko.packet;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Builds a TCP option list in the order of the calls. */
public final class TcpOptions {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public TcpOptions endOfList() {
        return raw(0);
    }

    public TcpOptions nop() {
        return raw(1);
    }

    public TcpOptions mss(int mss) {
        return raw(2, 4, mss >> 8, mss);
    }

    public TcpOptions windowScale(int shift) {
        return raw(3, 3, shift);
    }

    public TcpOptions sackPermitted() {
        return raw(4, 2);
    }

    /** The left and right edge of each block in turn. */
    public TcpOptions sack(long... edges) {
        return words(5, edges);
    }

    public TcpOptions timestamps(long value, long echo) {
        return words(8, value, echo);
    }

    public TcpOptions option(int kind, byte[] data) {
        raw(kind, data.length + 2);
        bytes.writeBytes(data);
        return this;
    }

    /** Any bytes, well-formed or not. */
    public TcpOptions raw(int... values) {
        for (int value : values) {
            bytes.write(value);
        }
        return this;
    }

    private TcpOptions words(int kind, long... words) {
        ByteBuffer data = ByteBuffer.allocate(4 * words.length);
        for (long word : words) {
            data.putInt((int) word);
        }
        return option(kind, data.array());
    }

    /** Padded with zeros to whole words. */
    public byte[] toBytes() {
        return Arrays.copyOf(bytes.toByteArray(), bytes.size() + 3 & ~3);
    }
}
