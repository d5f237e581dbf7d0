package org.oko.firewall.core.policy;

/** Ports, ICMP types or codes, lengths or TTLs, with both ends included. */
public record Range(int low, int high) {
    public static final Range ANY = new Range(0, 0xffff);

    public static Range of(int value) {
        return new Range(value, value);
    }

    public boolean isAny() {
        return equals(ANY);
    }

    boolean contains(int value) {
        return low <= value && value <= high;
    }

    boolean includes(Range other) {
        return low <= other.low && other.high <= high;
    }

    boolean overlaps(Range other) {
        return low <= other.high && other.low <= high;
    }
}
