package org.oko.bpf;

/** The conditions of jumps. Those that start with S, but for SET, compare with sign. */
public enum Cond {
    EQ(0x10, "=="), GT(0x20, ">"), GE(0x30, ">="), SET(0x40, "&"), NE(0x50, "!="), SGT(0x60, "s>"), SGE(0x70, "s>="),
    LT(0xa0, "<"), LE(0xb0, "<="), SLT(0xc0, "s<"), SLE(0xd0, "s<=");

    private final int code;
    private final String symbol;

    Cond(int code, String symbol) {
        this.code = code;
        this.symbol = symbol;
    }

    public int code() {
        return code;
    }

    public String symbol() {
        return symbol;
    }

    public boolean signed() {
        return this == SGT || this == SGE || this == SLT || this == SLE;
    }

    /** The condition that holds exactly when this one does not. SET has none. */
    public Cond negate() {
        return switch (this) {
            case EQ -> NE;
            case NE -> EQ;
            case GT -> LE;
            case LE -> GT;
            case GE -> LT;
            case LT -> GE;
            case SGT -> SLE;
            case SLE -> SGT;
            case SGE -> SLT;
            case SLT -> SGE;
            case SET -> throw new IllegalStateException("no jump tests that bits are clear");
        };
    }

    public boolean test(long left, long right) {
        int order = signed() ? Long.compare(left, right) : Long.compareUnsigned(left, right);
        return switch (this) {
            case EQ -> order == 0;
            case NE -> order != 0;
            case GT, SGT -> order > 0;
            case GE, SGE -> order >= 0;
            case LT, SLT -> order < 0;
            case LE, SLE -> order <= 0;
            case SET -> (left & right) != 0;
        };
    }
}
