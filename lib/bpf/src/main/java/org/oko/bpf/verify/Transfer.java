package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R5;

import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Contents;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapType;

/** The effect on a state of each instruction that is not a jump. It notes what it sees in the proof. */
final class Transfer {
    private static final int MAX_HASHED = 512;

    private final Contents object;
    private final Context context;
    private final Proof proof;
    private final Arithmetic arithmetic;
    private final Memory memory;

    Transfer(Contents object, Context context, Proof proof) {
        this.object = object;
        this.context = context;
        this.proof = proof;
        arithmetic = new Arithmetic(context);
        memory = new Memory(object, context, arithmetic, proof);
    }

    void apply(State state, int pc, Insn insn) {
        switch (insn.form()) {
            case ALU -> compute(state, pc, insn);
            case WIDE -> state.set(insn.dst(), wide(insn, object.code().get(pc + 1)));
            case LOAD -> state.set(insn.dst(), load(state, pc, insn));
            case STORE -> store(state, pc, insn);
            case ATOMIC -> atomic(state, pc, insn);
            case CALL -> call(state, pc, Helper.of(insn.imm()));
            case EXIT -> number(state, R0, "the result");
            default -> throw new IllegalArgumentException("jumps have two effects: " + insn);
        }
        if (insn.form() == Insn.Form.ALU || insn.form() == Insn.Form.WIDE || insn.form() == Insn.Form.LOAD) {
            proof.note(pc, Proof.RESULT, state.peek(insn.dst()));
        }
    }

    private void compute(State state, int pc, Insn insn) {
        if (insn.alu() == Alu.ADD || insn.alu() == Alu.SUB || insn.alu() == Alu.OR) {
            proof.note(pc, 0, state.read(insn.dst()));
            proof.note(pc, 1, state.operand(insn, context));
        }
        state.set(insn.dst(), arithmetic.apply(state, insn));
    }

    private Value wide(Insn insn, Insn second) {
        if (insn.src() == Insn.WIDE_MAP) {
            return Value.at(Kind.MAP, 1L << insn.imm(), 0, false);
        }
        Value number = context.scalar(Range.constant(insn.src() == 0 ? insn.wide(second) : insn.imm()));
        return insn.src() == 0 ? number : Value.at(Kind.DATA, 0, 0, false).with(number.range(), number.form());
    }

    private Value load(State state, int pc, Insn insn) {
        Value pointer = pointer(state, pc, 0, insn.src());
        if (pointer.kind() == Kind.PACKET && object.guardedReads()) {
            if (!memory.inPacket(state, pointer, insn.offset(), insn.size())) {
                proof.guard(pc);
            }
            proof.touch(pointer, insn.offset(), insn.size());
            return context.scalar(Range.ofBytes(insn.size()));
        }
        return memory.load(state, pointer, insn.offset(), insn.size());
    }

    private void store(State state, int pc, Insn insn) {
        Value pointer = pointer(state, pc, 0, insn.dst());
        Value value = insn.usesSource() ? state.tighten(state.peek(insn.src())) : state.operand(insn, context);
        proof.note(pc, 1, value);
        memory.store(state, pointer, insn.offset(), insn.size(), value);
    }

    private Value pointer(State state, int pc, int operand, int register) {
        Value pointer = memory.pointer(state, register);
        Proof.Operand seen = proof.note(pc, operand, pointer);
        if (seen.may(Kind.PACKET) && !seen.is(Kind.PACKET)) {
            throw new Refusal("r" + register + " points into the packet on some paths and elsewhere on others",
                "read the bytes in each branch, and choose between the values");
        }
        return pointer;
    }

    private void atomic(State state, int pc, Insn insn) {
        Value pointer = pointer(state, pc, 0, insn.dst());
        number(state, insn.src(), "the operand");
        if (insn.imm() == Insn.ATOMIC_COMPARE_EXCHANGE) {
            number(state, R0, "the expected value");
        }
        memory.checkReadable(state, pointer, insn.offset(), insn.size());
        memory.store(state, pointer, insn.offset(), insn.size(), context.scalar(Range.ANY));
        if (((pointer.range().possible() | insn.offset()) & insn.size() - 1) != 0) {
            throw new Refusal("the atomic operation is not aligned to " + insn.size() + " bytes",
                "put the counter at a multiple of its size");
        }
        if (insn.fetchesInto() >= 0) {
            state.set(insn.fetchesInto(), context.scalar(Range.ofBytes(insn.size())));
        }
    }

    private void call(State state, int pc, Helper helper) {
        Value result = helper == Helper.LOOKUP ? Value.at(Kind.VALUE, state.peek(R1).maps(), context.freshName(), true)
            : context.scalar(helper == Helper.HASH ? Range.ofBytes(Integer.BYTES) : Range.ANY);
        switch (helper) {
            case LOOKUP, UPDATE, DELETE, ADD -> mapArguments(state, pc, helper);
            case HASH -> hashArguments(state, pc);
            case PRINTF -> formatArgument(state, pc);
            default -> {
                // The clock takes no argument.
            }
        }
        for (int register = R1; register <= R5; register++) {
            state.set(register, Value.UNUSABLE);
        }
        state.set(R0, result);
    }

    private void mapArguments(State state, int pc, Helper helper) {
        Value map = state.read(R1);
        if (map.kind() != Kind.MAP) {
            throw new Refusal("the first argument is " + map.kind().description() + ", not a map",
                "pass the address of a map definition, which must be a global that is not const");
        }
        if (helper != Helper.LOOKUP && memory.maps(map).anyMatch(def -> def.type() == MapType.PREFIX)) {
            throw new Refusal("it changes a prefix map, which only the controller fills",
                "keep what the program learns in a hash map");
        }
        proof.note(pc, 0, map);
        IntStream.range(1, helper.arguments()).forEach(argument -> {
            int bytes = memory.maps(map).mapToInt(def -> helper.bytesRead(def, argument)).max().orElse(0);
            context.spend(Math.min(bytes, Insn.STACK_SIZE) / Long.BYTES);
            memory.checkReadable(state, pointer(state, pc, argument, R1 + argument), 0, bytes);
        });
    }

    private void hashArguments(State state, int pc) {
        Value size = number(state, R2, "the size");
        Proof.Operand seen = proof.note(pc, 1, size);
        if (seen.lo() != seen.hi() || !size.range().within(0, MAX_HASHED)) {
            throw new Refusal("the size to hash is not one constant up to " + MAX_HASHED, "pass sizeof(variable)");
        }
        memory.checkReadable(state, pointer(state, pc, 0, R1), 0, (int) size.range().lo());
    }

    private void formatArgument(State state, int pc) {
        Value format = pointer(state, pc, 0, R1);
        if (format.kind() != Kind.STACK && format.kind() != Kind.DATA) {
            throw new Refusal("the format is " + format.kind().description(), "pass a string constant");
        }
        memory.checkReadable(state, format, 0, 1);
    }

    private static Value number(State state, int register, String role) {
        Value value = state.read(register);
        if (!value.isScalar()) {
            throw new Refusal(role + " is " + value.kind().description(), "use a number, such as 0 or 1");
        }
        return value;
    }
}
