package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R10;

import java.util.BitSet;
import java.util.List;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;

/** Upstream's checks of single instructions and of the control flow. */
final class CodeChecks {
    private static final String RECOMPILE = "compile with clang -target bpf -mcpu=v1 -O2";

    private CodeChecks() {
    }

    static void check(List<Insn> code) {
        for (int pc = 0; pc < code.size(); pc += code.get(pc).slots()) {
            checkInstruction(code, pc);
        }
        checkNoLoops(code);
    }

    /** Whether upstream has this jump: it has no "less than", and compares only whole registers. */
    static boolean hasJump(Insn insn) {
        return !insn.narrow() && insn.cond().code() <= Cond.SGE.code();
    }

    /** The loads of classic BPF, which upstream accepts and clang never emits. */
    static boolean isLegacyLoad(Insn insn) {
        int mode = insn.opcode() & 0xe7;
        return mode == 0x20 || mode == 0x40;
    }

    private static void checkInstruction(List<Insn> code, int pc) {
        Insn insn = code.get(pc);
        boolean known = switch (insn.form()) {
            case BRANCH -> hasJump(insn);
            case ATOMIC -> false;
            case UNKNOWN -> isLegacyLoad(insn);
            default -> true;
        };
        if (!known) {
            throw Rejection.at(pc, "unknown opcode 0x%02x".formatted(insn.opcode()),
                insn.form() == Insn.Form.ATOMIC ? "use a plain addition" : RECOMPILE);
        }
        if (insn.form() == Insn.Form.ALU && !insn.usesSource()) {
            checkImmediate(insn, pc);
        } else if (insn.form() == Insn.Form.WIDE) {
            require(pc + 1 < code.size() && code.get(pc + 1).opcode() == 0, pc, "incomplete lddw");
        } else if (insn.form() == Insn.Form.CALL && !(Helper.exists(insn.imm()) && Helper.of(insn.imm()).isBasic())) {
            throw Rejection.at(pc, insn.imm() < 0 || insn.imm() >= 64 ? "invalid call immediate"
                : "call to nonexistent function " + insn.imm(), "call only helpers 1 to 7, and inline your functions");
        } else if (insn.jumps()) {
            require(insn.target(pc) >= 0 && insn.target(pc) < code.size(), pc, "jump out of bounds");
            require(code.get(insn.target(pc)).opcode() != 0, pc, "jump to middle of lddw");
        }
        require(insn.src() <= R10, pc, "invalid source register");
        require(insn.dst() < R10 || insn.dst() == R10 && insn.form() == Insn.Form.STORE, pc,
            "invalid destination register");
    }

    private static void checkImmediate(Insn insn, int pc) {
        int imm = insn.imm();
        switch (insn.alu()) {
            case LSH, RSH, ARSH -> require(imm >= 0 && imm < (insn.narrow() ? 32 : 64), pc, "invalid shift");
            case END -> require(imm == 16 || imm == 32 || imm == 64, pc, "invalid endian immediate");
            case DIV, MOD -> require(imm != 0, pc, "division by zero");
            default -> {
                // Any immediate will do.
            }
        }
    }

    /** A depth-first search that tries the next instruction before the jump, so it names the edge upstream names. */
    private static void checkNoLoops(List<Insn> code) {
        int[] path = new int[code.size()];
        int[] tried = new int[code.size()];
        BitSet onPath = new BitSet();
        onPath.set(0);
        for (int depth = 0; depth >= 0;) {
            int pc = path[depth];
            Insn insn = code.get(pc);
            int way = tried[pc]++;
            if (way >= 2) {
                onPath.clear(pc);
                depth--;
            } else if (way == 0 ? insn.fallsThrough() : insn.jumps()) {
                int next = way == 0 ? pc + 1 : insn.target(pc);
                require(next < code.size(), pc, "the program runs past its end, which may also crash the switch,");
                if (onPath.get(next)) {
                    throw new Rejection(pc, "back-edge detected from PC " + pc + " to PC " + next,
                        "give the loop a constant bound and unroll it, with OKO_LOOP or #pragma unroll");
                }
                if (tried[next] == 0) {
                    onPath.set(next);
                    path[++depth] = next;
                }
            }
        }
    }

    private static void require(boolean condition, int pc, String problem) {
        if (!condition) {
            throw Rejection.at(pc, problem, RECOMPILE);
        }
    }
}
