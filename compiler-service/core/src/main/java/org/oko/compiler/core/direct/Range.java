package org.oko.compiler.core.direct;

/** The values from {@code low} to {@code high}, inclusive. A {@code high} of {@link #UNBOUNDED} sets no limit. */
record Range(int low, int high) {
    static final int UNBOUNDED = Integer.MAX_VALUE;

    static Range only(int value) {
        return new Range(value, value);
    }

    static Range from(int low) {
        return new Range(low, UNBOUNDED);
    }

    Range intersect(Range other) {
        return new Range(Math.max(low, other.low), Math.min(high, other.high));
    }

    boolean contains(int value) {
        return value >= low && value <= high;
    }
}
