package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;

import java.util.List;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfMap;
import org.oko.bpf.Cond;
import org.oko.bpf.MapDef;
import org.oko.bpf.map.Lookup3;
import org.oko.vswitch.kernel.sys.Code;

/** Writes the lookup3 hash, and the sketches that are built on it, as eBPF. */
final class HashCode {
    private HashCode() {
    }

    /** Hashes the bytes at r1. It leaves the primary hash in r4 and the secondary in r3, and uses r0, r2 and r5. */
    static void hash(Assembler asm, int length) {
        int[] words = {R2, R3, R4};
        IntStream.of(words).forEach(word -> asm.alu32Imm(Alu.MOV, word, Lookup3.INITIAL + length));
        for (int at = 0; at < length; at += Lookup3.BLOCK) {
            // Byte by byte, because the kernel refuses unaligned reads of the stack.
            for (int i = 0; i < Math.min(Lookup3.BLOCK, length - at); i++) {
                asm.load(1, R0, R1, at + i).alu32Imm(Alu.LSH, R0, i % 4 * Byte.SIZE).alu32(Alu.ADD, words[i / 4], R0);
            }
            boolean last = length - at <= Lookup3.BLOCK;
            List<Integer> rotations = last ? Lookup3.FINISH : Lookup3.MIX;
            for (int step = 0; step < rotations.size(); step++) {
                int changed = words[(last ? step + 2 : step) % 3];
                int other = words[(last ? step + 1 : step + 2) % 3];
                asm.alu32(last ? Alu.XOR : Alu.SUB, changed, other)
                    .alu32(Alu.MOV, R0, other).alu32Imm(Alu.LSH, R0, rotations.get(step))
                    .alu32(Alu.MOV, R5, other).alu32Imm(Alu.RSH, R5, Integer.SIZE - rotations.get(step))
                    .alu32(Alu.OR, R0, R5).alu32(last ? Alu.SUB : Alu.XOR, changed, R0);
                if (!last) {
                    asm.alu32(Alu.ADD, other, words[(step + 1) % 3]);
                }
            }
        }
    }

    /** The body of a function that adds the item at r2 to a sketch. */
    static void add(Code code, KernelMap sketch) {
        Assembler asm = code.asm();
        forEachCell(code, sketch, () -> {
            if (KernelSketch.isBloom(sketch.def())) {
                asm.movImm(R0, 1).alu32(Alu.LSH, R0, R5).atomic(Alu.OR.code(), 4, R1, 0, R0);
            } else {
                asm.movImm(R0, 1).atomicAdd(4, R1, 0, R0);
            }
        });
        code.returning(BpfMap.OK);
    }

    /** The body of a function that writes the estimate for the item at r2 to the address in r1, and returns that. */
    static void estimate(Code code, KernelMap sketch) {
        Assembler asm = code.asm();
        asm.mov(R6, R1).alu32Imm(Alu.MOV, R7, -1);
        forEachCell(code, sketch, () -> {
            asm.load(4, R0, R1, 0);
            if (KernelSketch.isBloom(sketch.def())) {
                asm.alu32(Alu.RSH, R0, R5).aluImm(Alu.AND, R0, 1);
            }
            // The lesser of r7 and r0, without a branch for the verifier to follow.
            asm.alu(Alu.SUB, R0, R7).mov(R1, R0).aluImm(Alu.ARSH, R1, 63).alu(Alu.AND, R0, R1).alu(Alu.ADD, R7, R0);
        });
        for (int at = 0; at < sketch.def().resultSize(); at += Long.BYTES) {
            asm.storeImm(8, R6, at, 0);
        }
        asm.store(4, R6, 0, R7).mov(R0, R6).exit();
    }

    /** Writes the visitor once for each row, with the cell's address in r1 and the bit within it in r5. */
    private static void forEachCell(Code code, KernelMap sketch, Runnable visitor) {
        Assembler asm = code.asm();
        MapDef def = sketch.def();
        int width = KernelSketch.width(def);
        hash(asm.mov(R1, R2), def.valueSize());
        for (int row = 0; row < def.hashFunctions(); row++) {
            asm.alu32(Alu.MOV, R2, R3);
            if (row != 1) {
                asm.alu32Imm(Alu.MUL, R2, row).alu32(Alu.ADD, R2, R4);
            }
            asm.alu32Imm(Alu.MOD, R2, width);
            // The verifier does not know that a remainder is less than the divisor.
            code.when(Cond.GE, R2, width, () -> asm.movImm(R2, 0));
            if (KernelSketch.isBloom(def)) {
                asm.mov(R5, R2).aluImm(Alu.AND, R5, 31).aluImm(Alu.RSH, R2, 5);
            }
            code.address(R1, sketch.handle(), KernelSketch.isBloom(def) ? 0 : row * width * Integer.BYTES)
                .aluImm(Alu.LSH, R2, 2).alu(Alu.ADD, R1, R2);
            visitor.run();
        }
    }
}
