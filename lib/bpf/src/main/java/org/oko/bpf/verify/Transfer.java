package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R5;

import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Contents;
import org.oko.bpf.Draft;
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
        Value result = switch (helper) {
            case LOOKUP -> Value.at(Kind.VALUE, state.peek(R1).maps(), context.freshName(), true);
            case SCRATCH -> scratch(state, pc);
            case HASH, RANDOM -> context.scalar(Range.ofBytes(Integer.BYTES));
            case SUM -> context.scalar(Range.ofBytes(Short.BYTES));
            default -> context.scalar(Range.ANY);
        };
        switch (helper) {
            case LOOKUP, UPDATE, DELETE, ADD -> mapArguments(state, pc, helper);
            case HASH -> hashArguments(state, pc, 0);
            case PRINTF -> formatArgument(state, pc);
            case SIPHASH -> {
                memory.checkReadable(state, pointer(state, pc, 0, R1), 0, Helper.SIPHASH_KEY);
                hashArguments(state, pc, 1);
            }
            case COPY -> copyArguments(state, pc);
            case SUM -> {
                scratchBytes(state, pc, 1, Draft.MAX_SCRATCH);
                number(state, R3, "the sum so far");
            }
            case ANSWER, REWRITE, REPLACE -> scratchBytes(state, pc, 1, Draft.MAX_SENT);
            default -> {
                // No argument is left to check.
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

    private void hashArguments(State state, int pc, int first) {
        Value size = number(state, R2 + first, "the size");
        Proof.Operand seen = proof.note(pc, first + 1, size);
        if (seen.lo() != seen.hi() || !size.range().within(0, MAX_HASHED)) {
            throw new Refusal("the size to hash is not one constant up to " + MAX_HASHED, "pass sizeof(variable)");
        }
        memory.checkReadable(state, pointer(state, pc, first, R1 + first), 0, (int) size.range().lo());
    }

    private Value scratch(State state, int pc) {
        Value size = number(state, R1, "the size");
        if (!proof.note(pc, 0, size).isConstant() || !size.range().within(1, Draft.MAX_SCRATCH)) {
            throw new Refusal("the size of the scratch memory is not one constant from 1 to " + Draft.MAX_SCRATCH,
                "ask once, for the most that you need");
        }
        return Value.at(Kind.SCRATCH, 1L << Draft.granted(size.range().lo()) / Draft.LINE - 1, 0, false);
    }

    /** Whether the frame has the bytes is checked at run time. */
    private void copyArguments(State state, int pc) {
        int most = scratchBytes(state, pc, 2, Draft.MAX_SCRATCH);
        Value offset = number(state, R2, "the offset");
        proof.touch(Value.at(Kind.PACKET, 0, 0, false).with(offset.range(), offset.form()), 0, most);
    }

    /** Proves that the pointer in r1 has as many bytes as another argument can count, and returns how many that is. */
    private int scratchBytes(State state, int pc, int countArgument, int limit) {
        Value pointer = pointer(state, pc, 0, R1);
        if (pointer.kind() != Kind.SCRATCH) {
            throw new Refusal("the first argument is " + pointer.kind().description() + ", not into scratch memory",
                "put the bytes in the memory that oko_scratch gives");
        }
        Value count = number(state, R1 + countArgument, "the count of bytes");
        if (!count.range().within(0, limit)) {
            throw new Refusal("the count of bytes may be outside 0 to " + limit,
                "bound it just before the call, by a comparison or a mask");
        }
        proof.note(pc, countArgument, count);
        memory.checkReadable(state, pointer, 0, (int) count.range().hi());
        return (int) count.range().hi();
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
