package org.oko.bpf.upstream;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.upstream.Image.Definition;

/**
 * What upstream's verifier believes about a register, which is often not true. It compares {@code min} with sign and
 * {@code max} without, and this model must do the same to reach the same verdicts.
 *
 * @param map what the register has last been told about a map; a 64-bit number counts as one of unknown size
 */
record Belief(int type, @Nullable Definition map, long min, long max) {
    static final int UNSET = 0;
    static final int NUMBER = 1;
    static final int NULL = 2;
    static final int IMMEDIATE = 4;
    static final int MAP = 8;
    static final int VALUE = 16;
    static final int PACKET = 32;
    static final int LENGTH = 64;
    static final int STACK = 128;

    static final long LOWEST = -(1L << 20);
    static final long HIGHEST = 1L << 30;
    static final Belief NOTHING = of(UNSET);
    static final Belief ANY_NUMBER = new Belief(NUMBER, null, LOWEST, HIGHEST);

    static Belief of(int type) {
        return new Belief(type, null, 0, 0);
    }

    static boolean above(long left, long right) {
        return Long.compareUnsigned(left, right) > 0;
    }

    boolean isPointer() {
        return (type & (MAP | VALUE | PACKET | STACK)) != 0;
    }

    boolean isNumberOrLength() {
        return type == NUMBER || type == LENGTH;
    }

    Belief as(int newType) {
        return new Belief(newType, map, min, max);
    }

    Belief between(long newMin, long newMax) {
        return new Belief(type, map, newMin, newMax);
    }

    /** A bound out of range becomes "unknown". */
    Belief settled() {
        return between(min < LOWEST || min > HIGHEST ? LOWEST : min, above(max, HIGHEST) ? HIGHEST : max);
    }
}
