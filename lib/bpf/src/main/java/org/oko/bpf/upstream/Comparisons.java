package org.oko.bpf.upstream;

import org.oko.bpf.Cond;
import org.oko.bpf.Insn;

/** What upstream's verifier concludes from a conditional jump. It follows both ways, whatever it knows. */
final class Comparisons {
    private Comparisons() {
    }

    /** Updates the walk for the way that does not jump, and returns a new one for the way that does. */
    static Walk fork(Walk stay, Insn insn) {
        Belief left = stay.read(insn.dst());
        Belief right = insn.usesSource() ? stay.read(insn.src()) : Belief.NOTHING;
        Walk jump = stay.fork(insn.target(stay.pc));
        Cond cond = insn.cond();
        if (!insn.usesSource()) {
            withConstant(jump, stay, insn.dst(), cond, insn.imm(), false);
        } else if (left.type() == Belief.IMMEDIATE) {
            withConstant(jump, stay, insn.src(), cond, left.min(), true);
        } else if (right.type() == Belief.IMMEDIATE) {
            withConstant(jump, stay, insn.dst(), cond, right.min(), false);
        } else if (left.isNumberOrLength() && right.isNumberOrLength()) {
            withRegister(jump, stay, insn, left, right);
        }
        if (left.type() == (Belief.VALUE | Belief.NULL) && !insn.usesSource() && insn.imm() == 0
                && (cond == Cond.EQ || cond == Cond.NE)) {
            Walk isNull = cond == Cond.EQ ? jump : stay;
            Walk found = cond == Cond.EQ ? stay : jump;
            isNull.registers[insn.dst()] = isNull.registers[insn.dst()].as(Belief.NULL);
            found.registers[insn.dst()] = found.registers[insn.dst()].as(Belief.VALUE);
        }
        return jump;
    }

    private static void withConstant(Walk jump, Walk stay, int register, Cond cond, long value, boolean mirrored) {
        Belief old = stay.registers[register];
        Belief jumped = old;
        Belief stayed = old;
        if (cond == Cond.EQ) {
            jumped = old.between(value, value);
        } else if (cond == Cond.NE) {
            stayed = old.between(value, value);
        } else if (cond != Cond.SET) {
            boolean strict = cond == Cond.GT || cond == Cond.SGT;
            long split = strict != mirrored ? value + 1 : value;
            Belief high = old.between(split, old.max());
            Belief low = old.between(old.min(), split - 1);
            jumped = mirrored ? low : high;
            stayed = mirrored ? high : low;
        }
        jump.conclude(register, jumped);
        stay.conclude(register, stayed);
    }

    private static void withRegister(Walk jump, Walk stay, Insn insn, Belief left, Belief right) {
        Cond cond = insn.cond();
        boolean overlap = right.min() <= left.min() && !Belief.above(left.min(), right.max())
            || !Belief.above(right.min(), left.max())
                && (!Belief.above(left.max(), right.max()) || left.min() <= right.min());
        if (cond == Cond.NE || cond.signed() || !overlap && cond != Cond.SET) {
            return;
        }
        if (cond == Cond.EQ) {
            long min = Math.max(left.min(), right.min());
            long max = least(left.max(), right.max());
            jump.conclude(insn.dst(), left.between(min, max));
            jump.conclude(insn.src(), right.between(min, max));
            keep(stay, insn, left, right);
        } else if (cond == Cond.SET) {
            keep(jump, insn, left, right);
            keep(stay, insn, left, right);
        } else {
            int gap = cond == Cond.GT ? 1 : 0;
            order(jump, insn.dst(), left, insn.src(), right, gap);
            order(stay, insn.src(), right, insn.dst(), left, 1 - gap);
        }
    }

    private static void keep(Walk walk, Insn insn, Belief left, Belief right) {
        walk.conclude(insn.dst(), left);
        walk.conclude(insn.src(), right);
    }

    private static void order(Walk walk, int highRegister, Belief high, int lowRegister, Belief low, int gap) {
        Belief raised = high.between(Math.max(high.min(), low.min() + gap), high.max());
        Belief lowered = lowRegister == highRegister ? raised : low;
        walk.conclude(highRegister, raised);
        walk.conclude(lowRegister, lowered.between(lowered.min(), least(high.max() - gap, low.max())));
    }

    private static long least(long one, long other) {
        return Belief.above(one, other) ? other : one;
    }
}
