package org.oko.bpf;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R5;

import java.util.List;

/**
 * The code put in front of a program for the upstream switch, which always passes 8 as the length. It takes the length
 * from the IP header instead, behind at most one VLAN tag, which is as far as that switch checks it. Other frames get
 * the length of their Ethernet header. It has no branch that rejoins, since each would double upstream's work.
 *
 * <p>Our switch knows the true length, so it verifies and runs such a program from the end of the prologue.
 */
public final class LengthPrologue {
    public static final List<Insn> CODE = assemble();

    private LengthPrologue() {
    }

    /** The index of the program's first instruction of its own. */
    public static int entryOf(List<Insn> code) {
        return code.size() > CODE.size() && code.subList(0, CODE.size()).equals(CODE) ? CODE.size() : 0;
    }

    private static List<Insn> assemble() {
        Assembler code = new Assembler();
        Label tooLong = code.label();
        Label start = code.label();
        // Once it has seen an upper bound on the length, upstream's verifier allows every offset from zero up.
        code.movImm(R0, 0).jumpIfImm(Cond.GT, R2, 0xffff, tooLong).jump(start).bind(tooLong).exit().bind(start);

        code.load(2, R3, R1, 12);
        allOnesIfType(code, R3, 0x8100);
        code.aluImm(Alu.AND, R3, 4).mov(R4, R1).alu(Alu.ADD, R4, R3);

        code.load(2, R2, R4, 16).toBigEndian(R2, 16).load(2, R5, R4, 12);
        allOnesIfType(code, R5, 0x0800);
        code.alu(Alu.AND, R2, R5);

        code.load(2, R0, R4, 18).toBigEndian(R0, 16).aluImm(Alu.ADD, R0, 40).load(2, R5, R4, 12);
        allOnesIfType(code, R5, 0x86dd);
        code.alu(Alu.AND, R0, R5).alu(Alu.OR, R2, R0);

        return code.alu(Alu.ADD, R2, R3).aluImm(Alu.ADD, R2, 14).movImm(R0, 0).code();
    }

    private static void allOnesIfType(Assembler code, int register, int etherType) {
        code.aluImm(Alu.XOR, register, Character.reverseBytes((char) etherType)).aluImm(Alu.ADD, register, -1)
            .aluImm(Alu.ARSH, register, 63);
    }
}
