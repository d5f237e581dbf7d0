package org.oko.bpf.verify;

import org.oko.bpf.Contents;

/** What all states of one verification share: the work done so far, and the supply of fresh names. */
final class Context {
    /** The frame's length. */
    static final Linear LENGTH = Linear.of(new Linear.Symbol(0, 0, Contents.MAX_FRAME));

    private long work;
    private int names;

    void spend(int steps) {
        work += steps;
    }

    boolean exhausted() {
        return work > Analysis.BUDGET;
    }

    int freshName() {
        return ++names;
    }

    /** A number about which only its range is known. */
    Linear fresh(Range range) {
        Linear constant = range.isConstant() ? Linear.constant(range.lo()) : null;
        return constant != null ? constant : Linear.of(new Linear.Symbol(freshName(), range.lo(), range.hi()));
    }

    Value scalar(Range range) {
        return Value.scalar(range, fresh(range));
    }
}
