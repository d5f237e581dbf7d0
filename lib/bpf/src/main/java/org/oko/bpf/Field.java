package org.oko.bpf;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A named part of a key or value.
 *
 * @param names the names of an enum's values; empty for other fields
 */
public record Field(String name, int offset, int size, Kind kind, Map<Long, String> names) {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** How the bytes are read and shown. */
    public enum Kind {
        UNSIGNED, SIGNED, BIG_ENDIAN, IPV4, IPV6,
        /** 16 bytes that hold an IPv6 address, or an IPv4 address mapped into one. */
        IP,
        MAC, BYTES;

        /** Whether a field of this kind can have the size. */
        public boolean fits(int size) {
            return switch (this) {
                case UNSIGNED, SIGNED, BIG_ENDIAN -> size == 1 || size == 2 || size == 4 || size == 8;
                case IPV4 -> size == 4;
                case IPV6, IP -> size == 16;
                case MAC -> size == 6;
                case BYTES -> size >= 0;
            };
        }
    }

    public Field {
        if (offset < 0 || !kind.fits(size)) {
            throw new BpfException("field '" + name + "' cannot be " + size + " bytes of " + kind + " at " + offset);
        }
        names = Collections.unmodifiableMap(new TreeMap<>(names));
    }

    public Field(String name, int offset, int size, Kind kind) {
        this(name, offset, size, kind, Map.of());
    }

    /** The number in a field of up to 8 bytes. Addresses count as big-endian. */
    public long get(byte[] data) {
        return get(data, 0);
    }

    /** The same, for a key or value that starts at {@code base}. */
    public long get(byte[] data, int base) {
        int unused = Long.SIZE - size * Byte.SIZE;
        if (kind == Kind.UNSIGNED && base + offset <= data.length - Long.BYTES) {
            return (long) WORD.get(data, base + offset) & -1L >>> unused;
        }
        long value = 0;
        for (int i = size - 1; i >= 0; i--) {
            value = value << 8 | data[base + position(i)] & 0xff;
        }
        return kind == Kind.SIGNED ? value << unused >> unused : value;
    }

    public void set(byte[] data, long value) {
        for (int i = 0; i < size; i++) {
            data[position(i)] = (byte) (value >> i * Byte.SIZE);
        }
    }

    public byte[] bytes(byte[] data) {
        return Arrays.copyOfRange(data, offset, offset + size);
    }

    /** Copies bytes into the field. An {@link Kind#IP} field also takes the 4 bytes of an IPv4 address. */
    public void setBytes(byte[] data, byte[] value) {
        byte[] bytes = kind == Kind.IP && value.length == 4 ? FieldText.mapped(value) : value;
        if (bytes.length != size) {
            throw new BpfException("field '" + name + "' has " + size + " bytes, not " + value.length);
        }
        System.arraycopy(bytes, 0, data, offset, size);
    }

    public String format(byte[] data) {
        return FieldText.format(this, data);
    }

    public void parse(String text, byte[] data) {
        FieldText.parse(this, text, data);
    }

    private int position(int significance) {
        if (size > Long.BYTES) {
            throw new BpfException("field '" + name + "' has " + size + " bytes and is not a number");
        }
        return offset + (kind == Kind.UNSIGNED || kind == Kind.SIGNED ? significance : size - 1 - significance);
    }
}
