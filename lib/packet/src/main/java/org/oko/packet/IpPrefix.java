package org.oko.packet;

import java.util.Arrays;
import java.util.Optional;

/** A network. The length counts in the address's own family; host bits are cleared. The families never overlap. */
public record IpPrefix(IpAddress address, int length) implements Comparable<IpPrefix> {
    public static final IpPrefix ANY_V4 = new IpPrefix(IpAddress.v4(0), 0);
    public static final IpPrefix ANY_V6 = new IpPrefix(new IpAddress(0, 0), 0);

    public IpPrefix {
        if (length < 0 || length > address.bits()) {
            throw new IllegalArgumentException("The prefix length of " + address + " must be from 0 to "
                + address.bits() + ", not " + length);
        }
        address = masked(address, length);
    }

    public static IpPrefix host(IpAddress address) {
        return new IpPrefix(address, address.bits());
    }

    /**
     * Reads {@code ADDRESS/LENGTH}, or a bare address as one host.
     *
     * @throws IllegalArgumentException if the text is neither
     */
    public static IpPrefix parse(String text) {
        int slash = text.indexOf('/');
        if (slash < 0) {
            return host(IpAddress.parse(text));
        }
        IpAddress address = IpAddress.parse(text.substring(0, slash));
        String digits = IpAddress.trim(text.substring(slash + 1));
        if (!digits.matches("[0-9]{1,3}")) {
            throw new IllegalArgumentException("The prefix length after " + address + "/ must be a number from 0 to "
                + address.bits());
        }
        int length = Integer.parseInt(digits);
        boolean writtenMapped = address.isV4() && text.indexOf(':') >= 0;
        if (writtenMapped && (length < 96 || length > 128)) {
            throw new IllegalArgumentException("An IPv4-mapped prefix needs a length from 96 to 128, not " + length);
        }
        return new IpPrefix(address, writtenMapped ? length - 96 : length);
    }

    /**
     * What to tell the author of a prefix whose address has bits set beyond its length, which {@link #parse} clears.
     *
     * @throws IllegalArgumentException if the text is no prefix
     */
    public static Optional<String> hostBitsWarning(String text) {
        IpPrefix prefix = parse(text);
        return prefix.isHost() || IpAddress.parse(text.substring(0, text.indexOf('/'))).equals(prefix.address)
            ? Optional.empty() : Optional.of(IpAddress.trim(text) + " has host bits set, and is read as " + prefix);
    }

    private static IpAddress masked(IpAddress address, int length) {
        int bits = length + 128 - address.bits();
        return new IpAddress(address.high() & leadingOnes(bits), address.low() & leadingOnes(bits - 64));
    }

    private static long leadingOnes(int count) {
        return count <= 0 ? 0 : -1L << 64 - Math.min(count, 64);
    }

    public boolean isV4() {
        return address.isV4();
    }

    public boolean isHost() {
        return length == address.bits();
    }

    /** The length within the 128 bits of {@link IpAddress#mappedBytes}. */
    public int mappedLength() {
        return length + 128 - address.bits();
    }

    /** The netmask in 4 or 16 bytes. */
    public byte[] mask() {
        byte[] mask = new IpAddress(leadingOnes(length), leadingOnes(length - 64)).mappedBytes();
        return Arrays.copyOf(mask, address.bits() / 8);
    }

    /** The highest address of the network. */
    public IpAddress last() {
        int bits = mappedLength();
        return new IpAddress(address.high() | ~leadingOnes(bits), address.low() | ~leadingOnes(bits - 64));
    }

    public boolean contains(IpAddress other) {
        int bits = mappedLength();
        return other.isV4() == isV4() && (other.high() & leadingOnes(bits)) == address.high()
            && (other.low() & leadingOnes(bits - 64)) == address.low();
    }

    public boolean contains(IpPrefix other) {
        return other.length >= length && contains(other.address);
    }

    public boolean overlaps(IpPrefix other) {
        return contains(other) || other.contains(this);
    }

    @Override
    public int compareTo(IpPrefix other) {
        int order = address.compareTo(other.address);
        return order != 0 ? order : Integer.compare(length, other.length);
    }

    @Override
    public String toString() {
        return address + "/" + length;
    }
}
