package org.oko.bpf.verify;

import java.util.BitSet;
import org.oko.bpf.Contents;
import org.oko.bpf.Helper;
import org.oko.bpf.MapDef;

/** About how many instructions a call of a helper is worth, at the largest arguments that it can get. */
final class CallCost {
    private static final int ANY_CALL = 16;
    private static final int MAP_CALL = 64;
    private static final int BYTES_CLEARED_AT_ONCE = 4;

    private CallCost() {
    }

    static int of(Contents object, Proof proof, int pc) {
        return ANY_CALL + switch (Helper.of(object.code().get(pc).imm())) {
            case LOOKUP, UPDATE, DELETE, ADD -> BitSet.valueOf(new long[] {proof.operand(pc, 0).maps()}).stream()
                .mapToObj(object.maps()::get).mapToInt(CallCost::of).max().orElse(0);
            case HASH, SUM -> bytes(proof, pc, 1);
            case COPY -> bytes(proof, pc, 2);
            case SIPHASH -> 2 * MAP_CALL + ANY_CALL * bytes(proof, pc, 2);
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
