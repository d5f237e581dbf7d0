package org.oko.bpf.vm;

import java.util.BitSet;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.verify.Kind;
import org.oko.bpf.verify.Proof;

/** Finds the stack slots that are only ever moved whole to and from registers, and so can be plain fields. */
final class Spills {
    private static final int SLOTS = Insn.STACK_SIZE / Long.BYTES;

    private Spills() {
    }

    static BitSet find(BpfObject object) {
        Proof proof = object.proof();
        BitSet spills = new BitSet();
        BitSet memory = new BitSet();
        for (int pc = 0; pc < object.code().size(); pc++) {
            Insn insn = object.code().get(pc);
            if (!proof.reached(pc) || insn.form() == Insn.Form.ALU) {
                continue;
            }
            int slot = slotOf(insn, proof.operand(pc, 0));
            if (slot >= 0) {
                spills.set(slot);
                continue;
            }
            for (int index = 0; index < 3; index++) {
                Proof.Operand pointer = proof.operand(pc, index);
                if (pointer.may(Kind.STACK)) {
                    long offset = Insn.STACK_SIZE + (insn.form() == Insn.Form.CALL ? 0 : insn.offset());
                    long end = pointer.hi() + offset + extent(object, pc, index);
                    memory.set(Math.clamp((pointer.lo() + offset) / 8, 0, SLOTS), Math.clamp((end + 7) / 8, 0, SLOTS));
                }
            }
        }
        spills.andNot(memory);
        return spills;
    }

    /** The slot that an instruction loads or stores whole, or -1. */
    static int slotOf(Insn insn, Proof.Operand pointer) {
        boolean move = insn.form() == Insn.Form.LOAD || insn.form() == Insn.Form.STORE;
        long at = pointer.lo() + insn.offset() + Insn.STACK_SIZE;
        return move && pointer.is(Kind.STACK) && pointer.isConstant() && insn.size() == Long.BYTES && at % 8 == 0
            ? (int) at / 8 : -1;
    }

    private static long extent(BpfObject object, int pc, int index) {
        Insn insn = object.code().get(pc);
        if (insn.form() != Insn.Form.CALL) {
            return insn.size();
        }
        Helper helper = Helper.of(insn.imm());
        if (helper == Helper.SIPHASH) {
            return index == 0 ? Helper.SIPHASH_KEY : object.proof().operand(pc, 2).hi();
        }
        if (helper == Helper.HASH || helper == Helper.PRINTF) {
            return helper == Helper.HASH ? object.proof().operand(pc, 1).hi() : Printf.MAX_FORMAT;
        }
        return BitSet.valueOf(new long[] {object.proof().operand(pc, 0).maps()}).stream().mapToObj(object.maps()::get)
            .mapToInt(map -> helper.bytesRead(map, index)).max().orElse(0);
    }
}
