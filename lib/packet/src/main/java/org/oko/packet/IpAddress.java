package org.oko.packet;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.regex.Pattern;

/** An IPv4 or IPv6 address as 128 bits. IPv4 is held mapped ({@code ::ffff:a.b.c.d}), as in the programs' keys. */
public record IpAddress(long high, long low) implements Comparable<IpAddress> {
    private static final long MAPPED = 0xffffL << 32;
    // Leading zeros are refused, because some tools read them as octal.
    private static final Pattern OCTET = Pattern.compile("0|[1-9][0-9]{0,2}");
    private static final Pattern V6_CHARACTERS = Pattern.compile("[0-9a-fA-F:.]{2,45}");

    public static IpAddress v4(int address) {
        return new IpAddress(0, MAPPED | address & 0xffffffffL);
    }

    /** From 4 or 16 bytes in network order. */
    public static IpAddress of(byte[] bytes) {
        return of(bytes, 0, bytes.length);
    }

    public static IpAddress of(byte[] bytes, int offset, int length) {
        return switch (length) {
            case 4 -> v4(Bytes.i32(bytes, offset));
            case 16 -> new IpAddress(Bytes.i64(bytes, offset), Bytes.i64(bytes, offset + 8));
            default -> throw new IllegalArgumentException("An IP address has 4 or 16 bytes, not " + length);
        };
    }

    /**
     * Reads a literal, and never asks DNS. Surrounding spaces, a byte order mark and brackets around IPv6 are ignored.
     *
     * @throws IllegalArgumentException if the text is no address
     */
    public static IpAddress parse(String text) {
        String literal = trim(text);
        if (literal.indexOf(':') < 0) {
            return parseV4(literal);
        }
        if (literal.startsWith("[") && literal.endsWith("]")) {
            literal = literal.substring(1, literal.length() - 1);
        }
        if (!V6_CHARACTERS.matcher(literal).matches()) {
            throw invalid(literal);
        }
        try {
            // With brackets the JDK accepts a literal only.
            return of(InetAddress.getByName("[" + literal + "]").getAddress());
        } catch (UnknownHostException e) {
            throw invalid(literal);
        }
    }

    static String trim(String text) {
        return text.replace('\ufeff', ' ').replace('\u00a0', ' ').replace('\u200b', ' ').strip();
    }

    private static IpAddress parseV4(String literal) {
        String[] octets = literal.split("\\.", 5);
        if (octets.length != 4) {
            throw invalid(literal);
        }
        int address = 0;
        for (String octet : octets) {
            if (!OCTET.matcher(octet).matches() || Integer.parseInt(octet) > 255) {
                throw invalid(literal);
            }
            address = address << 8 | Integer.parseInt(octet);
        }
        return v4(address);
    }

    private static IllegalArgumentException invalid(String text) {
        String shown = text.length() > 60 ? text.substring(0, 60) + "..." : text;
        return new IllegalArgumentException("'" + shown + "' is not an IPv4 or IPv6 address");
    }

    public boolean isV4() {
        return high == 0 && low >>> 32 == 0xffff;
    }

    /** 32 or 128. */
    public int bits() {
        return isV4() ? 32 : 128;
    }

    /** The 4 or 16 bytes that stand in a packet. */
    public byte[] bytes() {
        return isV4() ? Arrays.copyOfRange(mappedBytes(), 12, 16) : mappedBytes();
    }

    /** Always 16 bytes. */
    public byte[] mappedBytes() {
        byte[] bytes = new byte[16];
        Bytes.put64(bytes, 0, high);
        Bytes.put64(bytes, 8, low);
        return bytes;
    }

    /** The address {@code count} further on; it wraps within the last 32 bits for IPv4 and the last 64 for IPv6. */
    public IpAddress plus(long count) {
        return isV4() ? v4((int) (low + count)) : new IpAddress(high, low + count);
    }

    /** {@code 192.0.2.1:80} or {@code [2001:db8::1]:80}. */
    public String withPort(int port) {
        return isV4() ? this + ":" + port : "[" + this + "]:" + port;
    }

    @Override
    public int compareTo(IpAddress other) {
        int order = Long.compareUnsigned(high, other.high);
        return order != 0 ? order : Long.compareUnsigned(low, other.low);
    }

    /** Dotted decimal, or the canonical form of RFC 5952. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        if (isV4()) {
            return text.append(low >>> 24 & 255).append('.').append(low >>> 16 & 255).append('.')
                .append(low >>> 8 & 255).append('.').append(low & 255).toString();
        }
        int gapStart = -1;
        int gapLength = 1;
        int run = 0;
        for (int i = 0; i < 8; i++) {
            run = group(i) == 0 ? run + 1 : 0;
            if (run > gapLength) {
                gapLength = run;
                gapStart = i - run + 1;
            }
        }
        for (int i = 0; i < 8; i++) {
            if (i == gapStart) {
                text.append(i == 0 ? "::" : ":");
            } else if (gapStart < 0 || i < gapStart || i >= gapStart + gapLength) {
                text.append(Integer.toHexString(group(i))).append(i < 7 ? ":" : "");
            }
        }
        return text.toString();
    }

    private int group(int index) {
        return (int) ((index < 4 ? high : low) >>> 48 - 16 * (index % 4)) & 0xffff;
    }
}
