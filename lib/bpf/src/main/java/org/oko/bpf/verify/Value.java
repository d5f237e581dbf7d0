package org.oko.bpf.verify;

/**
 * What is known about a register or a stack slot. For a pointer, the range and the form describe its offset.
 *
 * @param maps a bit for each map that a map or a value pointer may belong to; for scratch memory, bit n says that
 *     the program may have asked for n + 1 lines of it
 * @param origin equal for pointers that come from the same lookup, so that one test for null settles them all
 */
record Value(Kind kind, long maps, int origin, boolean nullable, Range range, Linear form) {
    static final Value UNUSABLE = at(Kind.UNUSABLE, 0, 0, false);
    static final Value ZERO = at(Kind.SCALAR, 0, 0, false);

    static Value scalar(Range range, Linear form) {
        return new Value(Kind.SCALAR, 0, 0, false, range, form);
    }

    /** The start of something. */
    static Value at(Kind kind, long maps, int origin, boolean nullable) {
        return new Value(kind, maps, origin, nullable, Range.constant(0), Linear.ZERO);
    }

    Value with(Range newRange, Linear newForm) {
        return new Value(kind, maps, origin, nullable, newRange, newForm);
    }

    boolean isScalar() {
        return kind == Kind.SCALAR;
    }

    boolean isZero() {
        return isScalar() && range.within(0, 0);
    }

    /** Whether both point into the same thing, so that their offsets can be compared. */
    boolean sameTarget(Value other) {
        return kind.isPointer() && kind == other.kind && origin == other.origin && !nullable && !other.nullable;
    }
}
