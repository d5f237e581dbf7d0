package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.List;
import org.oko.bpf.Alu;
import org.oko.bpf.Insn;

/** The bytes of x86-64 code that upstream makes of a program. It aborts if they overflow its buffer. */
final class MachineCodeSize {
    static final int BUFFER = 65_536;

    /** Entry, exit and the handler of division by zero, with every address taken to need 64 bits. */
    private static final int FIXED = 21 + 16 + 47;
    /** The registers that it maps to r8 to r15, which need a prefix byte. */
    private static final int PREFIXED = 1 << R4 | 1 << R5 | 1 << R7 | 1 << R8 | 1 << R9;

    private MachineCodeSize() {
    }

    static int of(Image image) {
        List<Insn> code = image.code();
        int bytes = FIXED;
        for (int pc = 0; pc < code.size(); pc += code.get(pc).slots()) {
            Insn insn = code.get(pc);
            bytes += switch (insn.form()) {
                case ALU -> arithmetic(insn);
                case WIDE -> image.isAddress(pc) || insn.wide(code.get(pc + 1)) != insn.imm() ? 10 : 7;
                case LOAD, STORE -> access(insn);
                case BRANCH -> insn.usesSource() ? 9 : 13;
                case CALL, UNKNOWN -> 15;
                default -> 5;
            };
        }
        return bytes;
    }

    private static int prefix(Insn insn, boolean always) {
        return always ? 1 : (PREFIXED >> insn.dst() | PREFIXED >> insn.src()) & 1;
    }

    private static int arithmetic(Insn insn) {
        int plain = 2 + prefix(insn, !insn.narrow());
        return switch (insn.alu()) {
            case MUL, DIV, MOD -> product(insn);
            case LSH, RSH, ARSH -> plain + (insn.usesSource() ? 3 : 1);
            case NEG -> plain;
            case END -> !insn.swaps() ? 0 : insn.imm() == 16 ? 2 * plain + 6 : 2 + prefix(insn, insn.imm() == 64);
            case MOV -> insn.usesSource() ? 3 : plain + 4;
            default -> plain + (insn.usesSource() ? 0 : 4);
        };
    }

    private static int product(Insn insn) {
        int zeroTest = insn.alu() == Alu.MUL ? 0 : 18;
        int saved = (insn.dst() == R0 ? 0 : 2) + (insn.dst() == R3 ? 0 : 2);
        int result = insn.dst() == (insn.alu() == Alu.MOD ? R3 : R0) ? 0 : 3;
        return zeroTest + saved + (insn.imm() == 0 ? 3 : 7) + 3 + (insn.narrow() ? 2 : 3) + result;
    }

    private static int access(Insn insn) {
        int size = insn.size();
        boolean load = insn.form() == Insn.Form.LOAD;
        boolean alwaysOffset = insn.base() == R10 || insn.base() == R7;
        int offset = insn.offset() == 0 && !alwaysOffset ? 0 : insn.offset() == (byte) insn.offset() ? 1 : 4;
        int width = size == 2 || load && size == 1 ? 1 : 0;
        int immediate = load || insn.usesSource() ? 0 : Math.min(size, 4);
        return 2 + prefix(insn, size == 8 || size == 1 && insn.usesSource()) + width + offset + immediate;
    }
}
