package org.oko.bpf.verify;

import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Alu;
import org.oko.bpf.Contents;
import org.oko.bpf.Insn;

/** The effect of arithmetic instructions. */
final class Arithmetic {
    private static final long NEAR = Contents.MAX_FRAME;
    private static final int LONGEST_FORM = 6;

    private final Context context;

    Arithmetic(Context context) {
        this.context = context;
    }

    Value apply(State state, Insn insn) {
        Alu op = insn.alu();
        if (op == Alu.MOV && insn.usesSource() && !insn.narrow()) {
            return state.peek(insn.src());
        }
        Value right = state.operand(insn, context);
        Value left = op == Alu.MOV ? Value.ZERO : state.read(insn.dst());
        if (!left.isScalar() || !right.isScalar()) {
            return shortened(state, onPointer(state, insn, left, right));
        }
        if (op == Alu.END) {
            return insn.swaps() ? context.scalar(left.range().apply(op, right.range()))
                : truncate(left, insn.imm() / Byte.SIZE);
        }
        return shortened(state, insn.narrow() ? narrow(state, op, left, right) : scalar(state, op, left, right));
    }

    /** A running sum would outgrow every form, so it starts afresh from a symbol that is known to equal it. */
    private Value shortened(State state, Value value) {
        if (value.form().terms() <= LONGEST_FORM) {
            return value;
        }
        Linear symbol = context.fresh(value.range());
        if (value.range().within(-NEAR, NEAR)) {
            state.learn(symbol.minus(value.form()));
            state.learn(value.form().minus(symbol));
        }
        return value.with(value.range(), symbol);
    }

    /** The low bytes of a number. It keeps its form if all its values lose the same high part. */
    Value truncate(Value value, int size) {
        return mask(value, Range.mask(size));
    }

    private Value mask(Value value, long lowBits) {
        Range range = value.range();
        long high = range.lo() & ~lowBits;
        if (high != (range.hi() & ~lowBits)) {
            return context.scalar(range.apply(Alu.AND, Range.constant(lowBits)));
        }
        return high == 0 ? value : formed(range.apply(Alu.SUB, Range.constant(high)), value.form().plus(-high));
    }

    private Value narrow(State state, Alu op, Value left, Value right) {
        if (left.range().isConstant() && right.range().isConstant()) {
            return context.scalar(Range.constant(op.apply32(left.range().lo(), right.range().lo())));
        }
        Value low = truncate(left, Integer.BYTES);
        return truncate(switch (op) {
            case DIV, MOD -> scalar(state, op, low, truncate(right, Integer.BYTES));
            case LSH, RSH -> scalar(state, op, low, mask(right, 31));
            case ARSH -> low.range().hi() <= Integer.MAX_VALUE ? scalar(state, op, low, mask(right, 31))
                : context.scalar(Range.ANY);
            default -> scalar(state, op, left, right);
        }, Integer.BYTES);
    }

    private Value scalar(State state, Alu op, Value left, Value right) {
        if (op == Alu.MOV) {
            return right;
        }
        Range one = left.range();
        Range other = right.range();
        Range range = one.apply(op, other);
        if (range.isConstant()) {
            return context.scalar(range);
        }
        int count = other.isConstant() && other.within(0, 62) ? (int) other.lo() : -1;
        return switch (op) {
            case ADD -> formed(range, one.exact(op, other) ? left.form().plus(1, right.form()) : null);
            case SUB -> difference(state, range, one.exact(op, other) ? left.form().minus(right.form()) : null);
            case NEG -> scalar(state, Alu.SUB, Value.ZERO, left);
            case MUL -> formed(range, one.isConstant() ? scaled(right, one.lo())
                : other.isConstant() ? scaled(left, other.lo()) : null);
            case LSH -> formed(range, count < 0 ? null : scaled(left, 1L << count));
            case RSH, ARSH -> formed(range, count < 0 || op == Alu.RSH && one.lo() < 0 ? null
                : left.form().divide(1L << count));
            case AND -> and(state, left, right, range);
            case OR, XOR -> (one.possible() & other.possible()) == 0 ? scalar(state, Alu.ADD, left, right)
                : context.scalar(range);
            default -> context.scalar(range);
        };
    }

    private Value and(State state, Value left, Value right, Range range) {
        if ((left.range().possible() & ~right.range().ones()) == 0) {
            return left;
        }
        if ((right.range().possible() & ~left.range().ones()) == 0) {
            return right;
        }
        long bits = right.range().lo();
        if (right.range().isConstant() && (bits & bits + 1) == 0) {
            return mask(left, bits);
        }
        Value result = context.scalar(range);
        // Rounding down to a multiple of a power of two, as loops over words do.
        if (right.range().isConstant() && bits < 0 && left.range().within(0, NEAR)) {
            state.learn(left.form().minus(result.form()));
        }
        return result;
    }

    /** An earlier comparison often shows that a difference is not negative, which the ranges alone do not. */
    private Value difference(State state, Range range, @Nullable Linear form) {
        if (form == null || form.terms() < 2 || range.lo() >= 0 || !range.within(-2 * NEAR, 2 * NEAR)) {
            return formed(range, form);
        }
        Range tighter = range.clamp(state.facts().lowerBound(form, NEAR), Long.MAX_VALUE);
        return formed(tighter.isEmpty() ? range : tighter, form);
    }

    private static @Nullable Linear scaled(Value value, long factor) {
        return value.range().exact(Alu.MUL, Range.constant(factor)) ? Linear.ZERO.plus(factor, value.form()) : null;
    }

    private Value formed(Range range, @Nullable Linear form) {
        return form == null ? context.scalar(range) : Value.scalar(range, form);
    }

    private Value onPointer(State state, Insn insn, Value left, Value right) {
        Alu op = insn.alu();
        Value pointer = left.isScalar() ? right : left;
        Value number = left.isScalar() ? left : right;
        if (left.nullable() || right.nullable()) {
            throw new Refusal("arithmetic on a pointer that may be null", "test the result of the lookup first");
        }
        if (!insn.narrow() && op == Alu.SUB && left.sameTarget(right)) {
            return scalar(state, op, offsetOf(left), offsetOf(right));
        }
        // The compiler adds to an aligned stack address by setting bits.
        boolean disguisedAdd = op == Alu.OR && left.kind() == Kind.STACK && number.range().within(0, 7)
            && (left.range().possible() & number.range().possible()) == 0;
        boolean moves = op == Alu.ADD || op == Alu.SUB && !left.isScalar() || disguisedAdd;
        if (insn.narrow() || !moves || !number.isScalar() || !pointer.kind().isPointer()) {
            throw new Refusal("this arithmetic is not allowed on " + pointer.kind().description(),
                "only add or subtract a number, or subtract two pointers into the same thing");
        }
        Value offset = scalar(state, op == Alu.SUB ? op : Alu.ADD, offsetOf(pointer), number);
        return pointer.with(offset.range(), offset.form());
    }

    private static Value offsetOf(Value pointer) {
        return Value.scalar(pointer.range(), pointer.form());
    }
}
