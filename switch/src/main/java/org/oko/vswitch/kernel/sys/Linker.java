package org.oko.vswitch.kernel.sys;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.oko.bpf.Insn;

/** Lays code out for the kernel, which refuses unreachable instructions and has 16 bits for most jumps. */
final class Linker {
    /** A longer jump is written in its long form. Even if all between grow threefold, the others still fit. */
    private static final int SHORT_REACH = 10_000;
    private static final int LONG_GOTO = 0x06;

    private final List<Insn> code;
    private final BitSet reached = new BitSet();
    private final Set<Integer> functions = new TreeSet<>(Set.of(0));
    private final int[] positions;

    Linker(List<Insn> code) {
        this.code = code;
        Deque<Integer> pending = new ArrayDeque<>(List.of(0));
        while (!pending.isEmpty()) {
            for (int pc = pending.pop(); !reached.get(pc); pc++) {
                Insn insn = code.get(pc);
                reached.set(pc);
                if (insn.jumps() || namesFunction(insn)) {
                    pending.push(insn.target(pc));
                }
                if (namesFunction(insn)) {
                    functions.add(insn.target(pc));
                }
                if (!insn.fallsThrough()) {
                    break;
                }
            }
        }
        positions = new int[code.size() + 1];
        for (int pc = 0; pc < code.size(); pc++) {
            positions[pc + 1] = positions[pc] + slots(pc);
        }
    }

    int size() {
        return positions[code.size()];
    }

    /** Where each function starts, in order. */
    IntStream functions() {
        return functions.stream().mapToInt(pc -> positions[pc]);
    }

    byte[] bytes() {
        ByteBuffer out = ByteBuffer.allocate(size() * Insn.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int pc = 0; pc < code.size(); pc++) {
            if (slots(pc) > 0) {
                placed(pc).forEach(insn -> out.putLong(insn.encode()));
            }
        }
        return out.array();
    }

    private List<Insn> placed(int pc) {
        Insn insn = code.get(pc);
        if (!insn.jumps() && !namesFunction(insn)) {
            return List.of(insn);
        }
        int distance = positions[insn.target(pc)] - positions[pc + 1];
        if (namesFunction(insn)) {
            return List.of(new Insn(insn.opcode(), insn.dst(), insn.src(), 0, distance));
        }
        if (!isLong(insn)) {
            return List.of(withOffset(insn, distance));
        }
        Insn far = new Insn(LONG_GOTO, 0, 0, 0, distance);
        return insn.opcode() == Insn.GOTO ? List.of(far)
            : List.of(withOffset(insn, 1), new Insn(Insn.GOTO, 0, 0, 1, 0), far);
    }

    private int slots(int pc) {
        Insn insn = code.get(pc);
        if (!reached.get(pc) || insn.opcode() == Insn.GOTO && insn.offset() == 0) {
            return 0;
        }
        return insn.form() == Insn.Form.BRANCH && isLong(insn) ? 3 : 1;
    }

    private static Insn withOffset(Insn insn, int offset) {
        return new Insn(insn.opcode(), insn.dst(), insn.src(), offset, insn.imm());
    }

    private static boolean isLong(Insn insn) {
        return Math.abs(insn.offset()) > SHORT_REACH;
    }

    private static boolean namesFunction(Insn insn) {
        return insn.opcode() == Insn.CALL && insn.src() == Code.CALL_FUNCTION
            || insn.opcode() == Insn.WIDE && insn.src() == Code.WIDE_FUNCTION;
    }
}
