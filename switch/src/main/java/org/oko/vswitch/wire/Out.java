package org.oko.vswitch.wire;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Writes big-endian fields into a buffer that grows. */
public final class Out {
    private byte[] buffer = new byte[128];
    private int size;

    /** Starts a message, whose length {@link #finish()} fills in. */
    public static Out message(int type, int xid) {
        return new Out().u8(OpenFlow.VERSION).u8(type).u16(0).u32(xid);
    }

    public static Out experimenter(int experimenter, int subtype, int xid) {
        return message(OpenFlow.EXPERIMENTER, xid).u32(experimenter).u32(subtype);
    }

    public int size() {
        return size;
    }

    public Out u8(int value) {
        reserve(1);
        buffer[size++] = (byte) value;
        return this;
    }

    public Out u16(int value) {
        return u8(value >> 8).u8(value);
    }

    public Out u32(int value) {
        return u16(value >> 16).u16(value);
    }

    public Out u64(long value) {
        return u32((int) (value >> 32)).u32((int) value);
    }

    public Out le16(int value) {
        return u8(value).u8(value >> 8);
    }

    public Out le32(int value) {
        return u32(Integer.reverseBytes(value));
    }

    /** Writes nanoseconds as seconds and the nanoseconds beyond them. */
    public Out duration(long nanos) {
        long positive = Math.max(0, nanos);
        return u32((int) (positive / 1_000_000_000)).u32((int) (positive % 1_000_000_000));
    }

    public Out pad(int count) {
        reserve(count);
        size += count;
        return this;
    }

    /** Pads what was written since an offset to a multiple of 8 bytes. */
    public Out align(int start) {
        return pad(start - size & 7);
    }

    public Out bytes(byte[] bytes) {
        return bytes(bytes, 0, bytes.length);
    }

    public Out bytes(byte[] bytes, int offset, int length) {
        reserve(length);
        System.arraycopy(bytes, offset, buffer, size, length);
        size += length;
        return this;
    }

    public Out string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return u16(bytes.length).bytes(bytes);
    }

    /** Writes text into a field of fixed width that ends in a zero. */
    public Out fixed(String text, int width) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        int length = Math.min(bytes.length, width - 1);
        return bytes(bytes, 0, length).pad(width - length);
    }

    /** Fills in a 16-bit length, at one offset, with the bytes written since another. */
    public Out patchLength(int at, int start) {
        int length = size - start;
        if (length > OpenFlow.MAX_MESSAGE) {
            throw new IllegalStateException(length + " bytes do not fit a 16-bit length");
        }
        buffer[at] = (byte) (length >> 8);
        buffer[at + 1] = (byte) length;
        return this;
    }

    public byte[] finish() {
        return patchLength(2, 0).toBytes();
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer, size);
    }

    private void reserve(int count) {
        if (size + count > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(size + count, buffer.length * 2));
        }
    }
}
