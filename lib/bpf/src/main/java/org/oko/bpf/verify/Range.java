package org.oko.bpf.verify;

import org.oko.bpf.Alu;

/**
 * A set of 64-bit numbers: those from {@code lo} to {@code hi}, with sign, that have the known bits.
 *
 * @param ones the bits known to be 1
 * @param unknown the bits that may be either
 */
record Range(long lo, long hi, long ones, long unknown) {
    static final Range ANY = new Range(Long.MIN_VALUE, Long.MAX_VALUE, 0, -1);

    static Range constant(long value) {
        return new Range(value, value, value, 0);
    }

    static Range between(long lo, long hi) {
        return of(lo, hi, 0, -1);
    }

    static Range ofBytes(int size) {
        return size == Long.BYTES ? ANY : bits(0, mask(size));
    }

    static long mask(int size) {
        return -1L >>> Long.SIZE - size * Byte.SIZE;
    }

    /** Makes the interval and the bits agree. If they cannot, the result is empty. */
    static Range of(long lo, long hi, long ones, long unknown) {
        long low = Math.max(lo, ones | unknown & Long.MIN_VALUE);
        long high = Math.min(hi, ones | unknown & Long.MAX_VALUE);
        long varying = low == high ? 0 : -1L >>> Long.numberOfLeadingZeros(low ^ high);
        if (low > high || ((low ^ ones) & ~varying & ~unknown) != 0) {
            return new Range(1, 0, 0, 0);
        }
        return new Range(low, high, ones | low & ~varying, unknown & varying);
    }

    private static Range bits(long ones, long unknown) {
        return of(Long.MIN_VALUE, Long.MAX_VALUE, ones & ~unknown, unknown);
    }

    boolean isEmpty() {
        return lo > hi;
    }

    boolean isConstant() {
        return lo == hi;
    }

    boolean within(long min, long max) {
        return lo >= min && hi <= max;
    }

    /** The bits that are not known to be 0. */
    long possible() {
        return ones | unknown;
    }

    Range clamp(long min, long max) {
        return within(min, max) ? this : of(Math.max(lo, min), Math.min(hi, max), ones, unknown);
    }

    Range hull(Range other) {
        long either = unknown | other.unknown | ones ^ other.ones;
        return of(Math.min(lo, other.lo), Math.max(hi, other.hi), ones & ~either, either);
    }

    /** Whether adding, subtracting or multiplying any two members gives the true result, without wrapping. */
    boolean exact(Alu op, Range other) {
        return switch (op) {
            case ADD -> Linear.addFits(lo, other.lo) && Linear.addFits(hi, other.hi);
            case SUB -> other.lo != Long.MIN_VALUE && Linear.addFits(lo, -other.hi) && Linear.addFits(hi, -other.lo);
            default -> Linear.multiplyFits(lo, other.lo) && Linear.multiplyFits(lo, other.hi)
                && Linear.multiplyFits(hi, other.lo) && Linear.multiplyFits(hi, other.hi);
        };
    }

    /** The results of a 64-bit operation. */
    Range apply(Alu op, Range other) {
        if (isConstant() && other.isConstant()) {
            return constant(op.apply(lo, other.lo));
        }
        return switch (op) {
            case ADD -> add(other);
            case SUB -> subtract(other);
            case MUL -> multiply(other);
            case AND -> bits(ones & other.ones, possible() & other.possible() & ~(ones & other.ones))
                .clamp(Long.MIN_VALUE, Math.min(lo < 0 ? Long.MAX_VALUE : hi,
                    other.lo < 0 ? Long.MAX_VALUE : other.hi));
            case OR -> bits(ones | other.ones, (unknown | other.unknown) & ~(ones | other.ones));
            case XOR -> bits(ones ^ other.ones, unknown | other.unknown);
            case LSH, RSH, ARSH -> shift(op, other);
            case DIV -> lo < 0 ? ANY : other.lo > 0 ? between(lo / other.hi, hi / other.lo) : between(0, hi);
            case MOD -> (lo < 0 ? ANY : between(0, hi))
                .clamp(other.lo > 0 ? 0 : Long.MIN_VALUE, other.lo > 0 ? other.hi - 1 : Long.MAX_VALUE);
            case END -> bits(op.apply(ones, other.lo), op.apply(unknown, other.lo));
            case NEG -> constant(0).subtract(this);
            case MOV -> other;
        };
    }

    /** A bit of a sum is known if it is the same with the fewest and with the most carries. */
    private Range add(Range other) {
        long least = ones + other.ones;
        Range sum = bits(least, least ^ possible() + other.possible() | unknown | other.unknown);
        return exact(Alu.ADD, other) ? sum.clamp(lo + other.lo, hi + other.hi) : sum;
    }

    private Range subtract(Range other) {
        long most = possible() - other.ones;
        Range difference = bits(most, most ^ ones - other.possible() | unknown | other.unknown);
        return exact(Alu.SUB, other) ? difference.clamp(lo - other.hi, hi - other.lo) : difference;
    }

    private Range multiply(Range other) {
        int zeros = Long.numberOfTrailingZeros(possible()) + Long.numberOfTrailingZeros(other.possible());
        Range product = bits(0, zeros >= Long.SIZE ? 0 : -1L << zeros);
        if (!exact(Alu.MUL, other)) {
            return product;
        }
        long first = lo * other.lo;
        long second = lo * other.hi;
        long third = hi * other.lo;
        long fourth = hi * other.hi;
        return product.clamp(Math.min(Math.min(first, second), Math.min(third, fourth)),
            Math.max(Math.max(first, second), Math.max(third, fourth)));
    }

    private Range shift(Alu op, Range count) {
        if (!count.isConstant()) {
            if (op == Alu.LSH) {
                return count.within(0, 62) ? multiply(between(1L << count.lo, 1L << count.hi)) : ANY;
            }
            return lo >= 0 ? between(0, hi) : ANY;
        }
        int by = (int) count.lo & 63;
        Range shifted = bits(op.apply(ones, by), op.apply(unknown, by));
        boolean ordered = op == Alu.LSH ? lo << by >> by == lo && hi << by >> by == hi
            : op == Alu.ARSH || lo >= 0 || hi < 0;
        return ordered ? shifted.clamp(op.apply(lo, by), op.apply(hi, by)) : shifted;
    }
}
