package org.oko.bpf.verify;

import org.oko.bpf.Cond;
import org.oko.bpf.Insn;

/** What each way out of a conditional jump shows. */
final class Branching {
    private static final long NEAR = Integer.MAX_VALUE;
    private static final long LOW_HALF = 0xffff_ffffL;

    /** One side of a comparison. An immediate has no register. */
    private record Side(int register, Value value) {
        Range range() {
            return value.range();
        }
    }

    private final Context context;

    Branching(Context context) {
        this.context = context;
    }

    /** Narrows the state to the runs that take the jump, or to those that do not. False if there are none. */
    boolean assume(State state, Insn insn, boolean taken) {
        Side left = new Side(insn.dst(), state.read(insn.dst()));
        Side right = new Side(insn.usesSource() ? insn.src() : -1, state.operand(insn, context));
        if (!left.value().isScalar() || !right.value().isScalar()) {
            return onPointer(state, insn, taken, left, right);
        }
        Cond cond = insn.cond();
        if (insn.narrow()) {
            if (left.range().isConstant() && right.range().isConstant()) {
                return cond.test((int) left.range().lo(), (int) right.range().lo()) == taken;
            }
            if (right.register() < 0) {
                right = new Side(-1, context.scalar(Range.constant(insn.imm() & LOW_HALF)));
            }
            long limit = cond.signed() ? NEAR : LOW_HALF;
            if (!left.range().within(0, limit) || !right.range().within(0, limit)) {
                return true;
            }
        }
        if (cond == Cond.SET) {
            return taken ? (left.range().possible() & right.range().possible()) != 0
                : (left.range().ones() & right.range().ones()) == 0;
        }
        return holds(state, taken ? cond : cond.negate(), cond.signed(), left, right);
    }

    private boolean onPointer(State state, Insn insn, boolean taken, Side left, Side right) {
        if (insn.narrow() || insn.cond() == Cond.SET) {
            throw new Refusal("this test looks at the bits of a pointer", "compare whole pointers, or offsets");
        }
        Cond cond = taken ? insn.cond() : insn.cond().negate();
        boolean near = left.range().within(-NEAR, NEAR) && right.range().within(-NEAR, NEAR);
        if (left.value().sameTarget(right.value())) {
            return !near || holds(state, cond, true, left, right);
        }
        if (right.value().isZero() && (cond == Cond.GE || cond == Cond.LT)) {
            return cond == Cond.GE;
        }
        Value pointer = left.value().isScalar() ? right.value() : left.value();
        boolean equality = cond == Cond.EQ || cond == Cond.NE;
        if (!equality || !left.value().isZero() && !right.value().isZero() || !near) {
            throw new Refusal("it compares " + left.value().kind().description() + " with "
                + right.value().kind().description() + " that has nothing to do with it",
                "compare a pointer only with null, or with another pointer into the same thing");
        }
        if (pointer.nullable()) {
            state.settle(pointer.origin(), cond == Cond.EQ);
            return true;
        }
        return cond == Cond.NE;
    }

    private boolean holds(State state, Cond cond, boolean signed, Side left, Side right) {
        return switch (cond) {
            case EQ -> equal(state, left, right);
            case NE -> different(state, left, right);
            case GT, SGT -> below(state, right, left, 1, signed);
            case GE, SGE -> below(state, right, left, 0, signed);
            case LT, SLT -> below(state, left, right, 1, signed);
            default -> below(state, left, right, 0, signed);
        };
    }

    private boolean equal(State state, Side left, Side right) {
        Range one = left.range();
        Range other = right.range();
        if (((one.ones() ^ other.ones()) & ~one.unknown() & ~other.unknown()) != 0) {
            return false;
        }
        return relate(state, left, right, 0) && relate(state, right, left, 0)
            && narrow(state, left, other.lo(), other.hi()) && narrow(state, right, one.lo(), one.hi());
    }

    /** Being different says something only about a value at the end of a range. */
    private boolean different(State state, Side left, Side right) {
        if (left.range().isConstant() && right.range().isConstant()) {
            return left.range().lo() != right.range().lo();
        }
        if (atMost(state, left, right)) {
            return below(state, left, right, 1, true);
        }
        return !atMost(state, right, left) || below(state, right, left, 1, true);
    }

    private static boolean atMost(State state, Side low, Side high) {
        return low.range().hi() <= high.range().lo()
            || related(low, high) && state.facts().proves(high.value().form().minus(low.value().form()));
    }

    /** Whether the forms can say more than the ranges do. */
    private static boolean related(Side one, Side other) {
        return one.value().form().terms() + other.value().form().terms() > 1
            && one.range().within(-NEAR, NEAR) && other.range().within(-NEAR, NEAR);
    }

    /** Assumes {@code low + gap <= high}. */
    private boolean below(State state, Side low, Side high, int gap, boolean signed) {
        Range small = low.range();
        Range large = high.range();
        long floor = Long.MIN_VALUE;
        long ceiling = Long.MAX_VALUE;
        if (!signed) {
            // Without sign the negative numbers come last, and the order within each half is the signed one.
            if (large.lo() >= 0) {
                floor = 0;
            } else if (small.hi() < 0) {
                ceiling = -1;
            } else {
                return true;
            }
        }
        small = small.clamp(floor, ceiling);
        large = large.clamp(floor, ceiling);
        if (small.isEmpty() || large.isEmpty() || small.lo() > large.hi() || gap == 1 && small.lo() == large.hi()) {
            return false;
        }
        return relate(state, low, high, gap) && narrow(state, low, small.lo(), large.hi() - gap)
            && narrow(state, high, small.lo() + gap, large.hi());
    }

    /** Records that {@code low + gap <= high}, unless the opposite is already known. */
    private static boolean relate(State state, Side low, Side high, int gap) {
        Linear excess = low.value().form().minus(high.value().form());
        Linear room = high.value().form().minus(low.value().form());
        boolean offsets = low.range().hi() <= NEAR || high.range().hi() <= NEAR;
        if (excess == null || room == null || !offsets) {
            return true;
        }
        if (related(low, high) && state.facts().proves(excess.plus(gap - 1L))) {
            return false;
        }
        state.learn(room.plus(-gap));
        return true;
    }

    private static boolean narrow(State state, Side side, long lo, long hi) {
        Range range = side.range().clamp(lo, hi);
        if (range.isEmpty()) {
            return false;
        }
        if (side.register() >= 0 && !range.equals(side.range())) {
            Linear form = side.value().form();
            state.set(side.register(), side.value().with(range, form));
            if (range.lo() > side.range().lo()) {
                state.learn(form.plus(-range.lo()));
            }
            if (range.hi() < side.range().hi()) {
                Linear top = Linear.constant(range.hi());
                state.learn(top == null ? null : top.minus(form));
            }
        }
        return true;
    }
}
