package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.List;
import java.util.stream.Stream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.vswitch.kernel.sys.Code;

/**
 * Writes the search of a {@link PrefixTree}. It has no loop, and no branch that depends on how two addresses compare,
 * so the verifier has few paths to walk and random sources leave the processor nothing to mispredict.
 *
 * <p>r6 is the map's room in the scratch block, r7 the array, r8 a node's number and r9 the description of the trees.
 */
final class PrefixCode {
    // Offsets in the map's room.
    private static final int ANSWER = 0;
    private static final int INDEX = 4;
    /** The four words of the address, in 8 bytes each. The last has 1 added, which turns "not above" into "below". */
    private static final int ADDRESS = 8;

    private static final int WORDS = 4;
    private static final int CACHE_LINE = 64;

    private final Code code;
    private final Assembler asm;
    private final Shared shared;
    private final Label none;

    PrefixCode(Code code, Shared shared) {
        this.code = code;
        this.asm = code.asm();
        this.shared = shared;
        none = asm.label();
    }

    /** A function that takes the scratch block and the key, and returns a pointer to the value, or 0. */
    void lookup(int id, KernelPrefixes map) {
        asm.load(8, R0, R1, Scratch.PREFIX_TURN);
        code.when(Cond.EQ, R0, 0, () -> code.address(R0, shared.marks(), Shared.PREFIX_TURN).load(4, R0, R0, 0)
            .aluImm(Alu.OR, R0, KernelPrefixes.SLOTS).store(8, R1, Scratch.PREFIX_TURN, R0));
        code.point(R6, R1, Scratch.result(id)).aluImm(Alu.AND, R0, 1).store(4, R6, INDEX, R0)
            .storeImm(4, R6, ANSWER, 0);
        for (int word = 0; word < WORDS; word++) {
            asm.load(4, R0, R2, word * Integer.BYTES).toBigEndian(R0, Integer.SIZE)
                .aluImm(Alu.ADD, R0, word == WORDS - 1 ? 1 : 0).store(8, R6, address(word), R0);
        }
        code.map(R1, map.handle());
        fetch().mov(R7, R0).storeImm(4, R6, INDEX, 0).mov(R1, R7);
        fetch().mov(R9, R0);
        Label ipv6 = asm.label();
        asm.load(8, R1, R6, address(2)).aluImm(Alu.XOR, R1, 0xffff).load(8, R2, R6, address(1)).alu(Alu.OR, R1, R2)
            .load(8, R2, R6, address(0)).alu(Alu.OR, R1, R2).jumpIfImm(Cond.NE, R1, 0, ipv6);
        descend(PrefixTree.V4);
        asm.bind(ipv6);
        descend(PrefixTree.V6);
        asm.bind(none);
        code.returning(0);
    }

    private void descend(PrefixTree tree) {
        int top = tree.highestLevel();
        int addressBytes = tree.width * Integer.BYTES;
        List<Label> levels = Stream.generate(asm::label).limit(top + 1).toList();
        describe(R8, tree, PrefixTree.ROOT);
        describe(R1, tree, PrefixTree.ROOT_LEVEL);
        for (int level = 0; level < top; level++) {
            asm.jumpIfImm(Cond.EQ, R1, level, levels.get(level));
        }
        for (int level = top; level > 0; level--) {
            asm.bind(levels.get(level));
            searchNode(tree, tree.fanOut(), addressBytes);
            describe(R1, tree, PrefixTree.SHIFTS + level);
            multiply(R8, tree.fanOut()).aluImm(Alu.RSH, R3, Integer.numberOfTrailingZeros(addressBytes))
                .alu(Alu.ADD, R8, R1).alu(Alu.ADD, R8, R3);
        }
        asm.bind(levels.getFirst());
        searchNode(tree, tree.stepsInLeaf(), addressBytes + Integer.BYTES);
        asm.load(4, R0, R0, addressBytes).jumpIfImm(Cond.EQ, R0, 0, none).store(4, R6, ANSWER, R0).mov(R0, R6).exit();
    }

    /** Leaves in r0 the last entry of node r8 that is not above the address, and in r3 its offset in the node. */
    private void searchNode(PrefixTree tree, int entries, int entryBytes) {
        asm.store(4, R6, INDEX, R8).mov(R1, R7);
        fetch().movImm(R3, 0).load(8, R5, R6, address(WORDS - 1));
        // These reads go to memory side by side, where those of the search would wait for each other.
        for (int line = 0; line < PrefixTree.NODE_BYTES; line += CACHE_LINE) {
            asm.load(4, R1, R0, line);
        }
        for (int left = entries; left > 1; left -= left / 2) {
            int jump = left / 2 * entryBytes;
            // The address is subtracted word by word, and the last borrow says whether the entry is not above it.
            asm.load(4, R1, R0, jump + (tree.width - 1) * Integer.BYTES).alu(Alu.SUB, R1, R5)
                .aluImm(Alu.RSH, R1, Long.SIZE - 1);
            for (int word = tree.width - 2; word >= 0; word--) {
                asm.load(4, R2, R0, jump + word * Integer.BYTES).load(8, R4, R6, address(word)).alu(Alu.SUB, R2, R4)
                    .alu(Alu.SUB, R2, R1).mov(R1, R2).aluImm(Alu.RSH, R1, Long.SIZE - 1);
            }
            multiply(R1, jump).alu(Alu.ADD, R0, R1).alu(Alu.ADD, R3, R1);
        }
    }

    /** Looks the index up in the map in r1. */
    private Assembler fetch() {
        code.point(R2, R6, INDEX);
        return code.helper(Code.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, none);
    }

    private void describe(int register, PrefixTree tree, int word) {
        asm.load(4, register, R9, (tree.description + word) * Integer.BYTES);
    }

    private Assembler multiply(int register, int factor) {
        return Integer.bitCount(factor) == 1 ? asm.aluImm(Alu.LSH, register, Integer.numberOfTrailingZeros(factor))
            : asm.aluImm(Alu.MUL, register, factor);
    }

    private static int address(int word) {
        return ADDRESS + word * Long.BYTES;
    }
}
