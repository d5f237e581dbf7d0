package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R10;

import java.util.List;
import org.oko.bpf.Alu;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Insn;
import org.oko.bpf.verify.Kind;
import org.oko.bpf.verify.Proof;

/**
 * Which numbers Linux's verifier has to know: those that end a loop, index memory or stand for a null pointer.
 *
 * <p>Linux follows each path by itself, and takes two as one only where they agree on every number that decides a later
 * jump. A few dozen flags and lengths thus make millions of paths. The translation hides all numbers but these from it.
 */
final class Steering {
    static final int CLOBBERED_BY_CALLS = 0x3f;

    private static final int NUMBERS = 1 << Kind.SCALAR.ordinal() | 1 << Kind.PACKET.ordinal();

    private final List<Insn> code;
    private final Proof proof;
    /** Before each instruction, a bit for each register and for each 8 bytes of stack that must stay known. */
    private final int[] registers;
    private final long[] slots;

    Steering(BpfObject object) {
        code = object.code();
        proof = object.proof();
        registers = new int[code.size()];
        slots = new long[code.size()];
        for (boolean changed = true; changed;) {
            changed = false;
            for (int pc = code.size() - 1; pc >= 0; pc--) {
                changed |= proof.reached(pc) && update(pc);
            }
        }
    }

    /** A bit for each register that must stay known before an instruction. */
    int needed(int pc) {
        return registers[pc];
    }

    /** A pointer into the packet is a number once it is translated. */
    static boolean isNumber(Proof.Operand operand) {
        return (operand.kinds() & ~NUMBERS) == 0;
    }

    private boolean update(int pc) {
        Insn insn = code.get(pc);
        int needed = 0;
        long neededSlots = 0;
        if (insn.jumps()) {
            needed = registers[insn.target(pc)];
            neededSlots = slots[insn.target(pc)];
        }
        if (insn.fallsThrough() && pc + insn.slots() < code.size()) {
            needed |= registers[pc + insn.slots()];
            neededSlots |= slots[pc + insn.slots()];
        }
        int before = registersBefore(pc, needed, neededSlots);
        long slotsBefore = slotsBefore(pc, needed, neededSlots);
        boolean changed = before != registers[pc] || slotsBefore != slots[pc];
        registers[pc] = before;
        slots[pc] = slotsBefore;
        return changed;
    }

    private int registersBefore(int pc, int after, long slotsAfter) {
        Insn insn = code.get(pc);
        int dst = 1 << insn.dst();
        int src = insn.usesSource() ? 1 << insn.src() : 0;
        return switch (insn.form()) {
            case ALU -> {
                boolean needed = (after & dst) != 0 || indexesMemory(pc);
                yield !needed ? after : insn.alu() == Alu.MOV ? after & ~dst | src : after | dst | src;
            }
            case BRANCH -> steers(pc) ? after | dst | src : after;
            case STORE -> (slotsAfter & slotsOf(pc)) != 0 ? after | src : after;
            case LOAD, WIDE -> after & ~dst;
            case CALL -> after & ~CLOBBERED_BY_CALLS;
            default -> after;
        };
    }

    private long slotsBefore(int pc, int registersAfter, long after) {
        Insn insn = code.get(pc);
        if (insn.form() == Insn.Form.LOAD && (registersAfter >> insn.dst() & 1) != 0) {
            return after | slotsOf(pc);
        }
        boolean replaces = insn.form() == Insn.Form.STORE && insn.dst() == R10 && insn.size() == Long.BYTES;
        return replaces ? after & ~slotsOf(pc) : after;
    }

    private boolean indexesMemory(int pc) {
        return code.get(pc).usesSource() && !(isNumber(proof.operand(pc, 0)) && isNumber(proof.operand(pc, 1)));
    }

    private boolean steers(int pc) {
        return proof.canGo(pc, true) && proof.canGo(pc, false) && (proof.endsLoop(pc)
            || !isNumber(proof.operand(pc, 0)) || !isNumber(proof.operand(pc, 1)));
    }

    /** The stack slots that a memory access may touch. */
    private long slotsOf(int pc) {
        Proof.Operand pointer = proof.operand(pc, 0);
        if (!pointer.may(Kind.STACK)) {
            return 0;
        }
        return pointer.isConstant() ? 1L << (pointer.lo() + code.get(pc).offset() >> 3) : -1L;
    }
}
