package org.oko.firewall.core.policy;

/** Ports, or ICMP types or codes, with both ends included. */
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

    boolean overlaps(Range other) {
        return low <= other.high && other.low <= high;
    }
}
