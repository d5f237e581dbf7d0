package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Contents;
import org.oko.bpf.Insn;

/** What is known at one point of the program. */
final class State {
    static final int SLOTS = Insn.STACK_SIZE / Long.BYTES;

    /**
     * Eight bytes of stack.
     *
     * @param written a bit for each byte that has been set
     * @param value what the {@code size} bytes at {@code offset} hold; nothing is known of the others
     */
    record Slot(int written, int offset, int size, Value value) {
        static final Slot EMPTY = holding(0);

        static Slot holding(int written) {
            return new Slot(written, 0, 0, Value.ZERO);
        }

        /** The bytes that may be read as a number. */
        int readable() {
            return value.isScalar() ? written : 0;
        }
    }

    private final Value[] registers;
    /** Shared between copies, so it is replaced and never changed. */
    private Slot[] stack;
    private Facts facts;

    State(Value[] registers, Slot[] stack, Facts facts) {
        this.registers = registers;
        this.stack = stack;
        this.facts = facts;
    }

    static State initial(Context context) {
        Value[] registers = new Value[Insn.REGISTERS];
        Arrays.fill(registers, Value.UNUSABLE);
        registers[R1] = Value.at(Kind.PACKET, 0, 0, false);
        registers[R2] = Value.scalar(Range.between(0, Contents.MAX_FRAME), Context.LENGTH);
        registers[R10] = Value.at(Kind.STACK, 0, 0, false);
        Slot[] stack = new Slot[SLOTS];
        Arrays.fill(stack, Slot.EMPTY);
        return new State(registers, stack, new Facts(context));
    }

    State copy() {
        return new State(registers.clone(), stack, facts);
    }

    /** The register as it is, usable or not. */
    Value peek(int register) {
        return registers[register];
    }

    /** The register, which the instruction is about to use. */
    Value read(int register) {
        if (registers[register].kind() == Kind.UNUSABLE) {
            throw new Refusal("r" + register + " is not set on every path to here, or is a pointer on only some",
                "give the variable a value before the branch, such as `= {0}` for a struct");
        }
        return tighten(registers[register]);
    }

    /** The second operand of an instruction. */
    Value operand(Insn insn, Context context) {
        return insn.usesSource() ? read(insn.src()) : context.scalar(Range.constant(insn.imm()));
    }

    void set(int register, Value value) {
        registers[register] = value;
    }

    /** Narrows a value's range by what has been learnt of its symbols since it was computed. */
    Value tighten(Value value) {
        if (value.range().isConstant() || value.nullable()) {
            return value;
        }
        Range range = value.range().clamp(facts.quickLowerBound(value.form()), facts.quickUpperBound(value.form()));
        return range.isEmpty() || range.equals(value.range()) ? value : value.with(range, value.form());
    }

    Slot slot(int index) {
        return stack[index];
    }

    void setSlot(int index, Slot slot) {
        stack = stack.clone();
        stack[index] = slot;
    }

    Facts facts() {
        return facts;
    }

    void learn(@Nullable Linear fact) {
        facts = facts.and(fact);
    }

    Proof.Copies copiesOf(int register) {
        Value value = registers[register];
        int inRegisters = 0;
        long inSlots = 0;
        for (int i = 0; value.nullable() && i < SLOTS; i++) {
            inRegisters |= i < R10 && i != register && registers[i].equals(value) ? 1 << i : 0;
            inSlots |= stack[i].value().equals(value) ? 1L << i : 0;
        }
        return new Proof.Copies(inRegisters, inSlots);
    }

    /** Applies the outcome of a test for null to every copy of the pointer. */
    void settle(int origin, boolean isNull) {
        UnaryOperator<Value> settle = value -> isNull ? Value.ZERO : new Value(value.kind(), value.maps(),
            value.kind() == Kind.VALUE ? origin : 0, false, value.range(), value.form());
        for (int i = 0; i < registers.length; i++) {
            if (registers[i].nullable() && registers[i].origin() == origin) {
                registers[i] = settle.apply(registers[i]);
            }
        }
        for (int i = 0; i < SLOTS; i++) {
            if (stack[i].value().nullable() && stack[i].value().origin() == origin) {
                setSlot(i, new Slot(0xff, 0, Long.BYTES, settle.apply(stack[i].value())));
            }
        }
    }

    /** Forgets the registers that no later instruction reads. */
    void keepOnly(int live) {
        for (int i = 0; i < R10; i++) {
            if ((live >> i & 1) == 0) {
                registers[i] = Value.UNUSABLE;
            }
        }
    }
}
