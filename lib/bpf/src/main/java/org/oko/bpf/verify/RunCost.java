package org.oko.bpf.verify;

import java.util.BitSet;
import org.oko.bpf.Alu;
import org.oko.bpf.Contents;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;

/** About how many instructions one is worth beyond itself: a division, or a helper at its largest arguments. */
final class RunCost {
    private static final int SLOW = 16;
    private static final int MAP_CALL = 64;
    private static final int BYTES_CLEARED_AT_ONCE = 4;

    private RunCost() {
    }

    static int of(Contents object, Proof proof, int pc) {
        Insn insn = object.code().get(pc);
        return switch (insn.form()) {
            case CALL -> SLOW + ofCall(object, proof, pc);
            case ATOMIC -> SLOW;
            case ALU -> insn.alu() == Alu.DIV || insn.alu() == Alu.MOD ? SLOW : 0;
            default -> 0;
        };
    }

    private static int ofCall(Contents object, Proof proof, int pc) {
        return switch (Helper.of(object.code().get(pc).imm())) {
            case LOOKUP, UPDATE, DELETE, ADD -> BitSet.valueOf(new long[] {proof.operand(pc, 0).maps()}).stream()
                .mapToObj(object.maps()::get).mapToInt(RunCost::of).max().orElse(0);
            case HASH, SUM -> bytes(proof, pc, 1);
            case COPY -> bytes(proof, pc, 2);
            case SIPHASH -> 2 * MAP_CALL + SLOW * bytes(proof, pc, 2);
            case SCRATCH -> bytes(proof, pc, 0) / BYTES_CLEARED_AT_ONCE;
            default -> 0;
        };
    }

    private static int of(MapDef map) {
        return (MAP_CALL + map.lookupSize()) * Math.max(1, map.hashFunctions()) + map.valueSize()
            / BYTES_CLEARED_AT_ONCE;
    }

    private static int bytes(Proof proof, int pc, int argument) {
        return Math.clamp(proof.operand(pc, argument).hi(), 0, Contents.MAX_FRAME);
    }
}
