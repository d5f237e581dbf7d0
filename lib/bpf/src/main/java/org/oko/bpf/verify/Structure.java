package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R10;

import java.util.List;
import java.util.Set;
import org.oko.bpf.Contents;
import org.oko.bpf.Finding;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.RefusedException;

/** The checks that need no knowledge of values: every instruction is well formed and leads to another. */
final class Structure {
    private static final Set<Integer> ATOMICS = Set.of(0x00, 0x01, 0x40, 0x41, 0x50, 0x51, 0xa0, 0xa1,
        Insn.ATOMIC_EXCHANGE, Insn.ATOMIC_COMPARE_EXCHANGE);
    private static final String RECOMPILE = "compile with clang -target bpf -O2 and -mcpu=v1, v2 or v3";

    private Structure() {
    }

    static void check(Contents object, int entry) {
        List<Insn> code = object.code();
        if (code.isEmpty()) {
            throw new RefusedException(Finding.of("the program has no instructions", "define an entry function"));
        }
        for (int pc = entry; pc < code.size(); pc += code.get(pc).slots()) {
            try {
                check(object, pc, entry);
            } catch (Refusal refusal) {
                throw new RefusedException(refusal.at(object, pc));
            }
        }
    }

    private static void check(Contents object, int pc, int entry) {
        List<Insn> code = object.code();
        Insn insn = code.get(pc);
        require(insn.form() != Insn.Form.UNKNOWN, "there is no such instruction");
        require(insn.dst() <= R10 && insn.src() <= R10, "there is no such register");
        require(!insn.fallsThrough() || pc + insn.slots() < code.size(), "the program runs past its end");
        require((Flow.written(insn) >> R10 & 1) == 0, "it changes r10, which is read-only");
        if (insn.jumps()) {
            int target = insn.target(pc);
            require(target >= entry && target < code.size() && code.get(target).opcode() != 0,
                "it jumps to no instruction");
        }
        switch (insn.form()) {
            case ALU -> checkArithmetic(insn);
            case ATOMIC -> require(ATOMICS.contains(insn.imm()), "there is no such atomic operation");
            case WIDE -> require(code.get(pc + 1).opcode() == 0 && insn.src() <= Insn.WIDE_DATA
                && (insn.src() != Insn.WIDE_MAP || insn.imm() >= 0 && insn.imm() < object.maps().size()),
                "the 64-bit immediate is malformed");
            case CALL -> checkCall(insn);
            default -> {
                // Any offset and immediate are well formed.
            }
        }
    }

    private static void checkArithmetic(Insn insn) {
        require(insn.offset() == 0, "signed division and sign-extending moves are not supported");
        int imm = insn.imm();
        switch (insn.alu()) {
            case END -> require(imm == 16 || imm == 32 || imm == 64, "a byte swap has 16, 32 or 64 bits");
            case DIV, MOD -> require(insn.usesSource() || imm != 0, "it divides by zero");
            case LSH, RSH, ARSH -> require(insn.usesSource() || imm >= 0 && imm < (insn.narrow() ? 32 : 64),
                "it shifts by more than the width of the register");
            default -> {
                // Any immediate will do.
            }
        }
    }

    private static void checkCall(Insn insn) {
        if (insn.src() != 0) {
            throw new Refusal("it calls a function", "make it `static inline __attribute__((always_inline))`");
        }
        if (!Helper.exists(insn.imm())) {
            throw new Refusal("there is no helper " + insn.imm(), "call only helpers 1 to " + Helper.values().length);
        }
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new Refusal(problem, RECOMPILE);
        }
    }
}
