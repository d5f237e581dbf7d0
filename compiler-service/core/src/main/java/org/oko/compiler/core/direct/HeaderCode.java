package org.oko.compiler.core.direct;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;
import static org.oko.compiler.core.direct.Registers.FRAME;
import static org.oko.compiler.core.direct.Registers.IP;
import static org.oko.compiler.core.direct.Registers.LEFT;
import static org.oko.compiler.core.direct.Registers.LENGTH;
import static org.oko.compiler.core.direct.Registers.OFFSET;
import static org.oko.compiler.core.direct.Registers.TCP;

import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.bpf.Target;

/** The code from the start of the frame to the TCP options. Constants are as a little-endian load sees them. */
final class HeaderCode {
    private static final int IPV4 = 0x0008;
    private static final int IPV6 = 0xdd86;
    private static final int VLAN = 0x0081;
    private static final int SERVICE_VLAN = 0xa888;
    private static final int MAX_TAGS = 2;
    private static final int MAX_EXTENSIONS = 4;
    private static final int PROTOCOL_TCP = 6;
    private static final int FRAGMENT = 44;
    private static final int AUTHENTICATION = 51;
    private static final int DESTINATION_OPTIONS = 60;
    /** TCP, and the extension headers that may lead to it. */
    private static final long WAYS_TO_TCP =
        1L | 1L << PROTOCOL_TCP | 1L << 43 | 1L << FRAGMENT | 1L << AUTHENTICATION | 1L << DESTINATION_OPTIONS;

    private final Assembler code;
    private final Label miss;
    /** Whether to jump over steps that are not needed. Each such jump multiplies the upstream verifier's work. */
    private final boolean shortcuts;

    HeaderCode(Assembler code, Label miss, Target target) {
        this.code = code;
        this.miss = miss;
        shortcuts = target == Target.EXTENDED;
    }

    static void needBytes(Assembler code, int bytes, Label miss) {
        code.mov(R0, OFFSET).aluImm(Alu.ADD, R0, bytes).jumpIf(Cond.GT, R0, LENGTH, miss);
    }

    /** Goes to the label for the IP version, with {@code OFFSET} at the IP header. */
    void ethernet(Label four, Label six) {
        code.jumpIfImm(Cond.LT, LENGTH, 14 + 40, miss).movImm(OFFSET, 14).load(2, R0, FRAME, 12);
        for (int tag = 1; tag <= MAX_TAGS; tag++) {
            if (shortcuts) {
                code.jumpIfImm(Cond.EQ, R0, IPV4, four).jumpIfImm(Cond.EQ, R0, IPV6, six);
            }
            code.mov(R3, R0).aluImm(Alu.XOR, R3, VLAN).mov(R4, R0).aluImm(Alu.XOR, R4, SERVICE_VLAN)
                .alu(Alu.MUL, R3, R4);
            onesIfZero(R3);
            code.load(2, R4, FRAME, 12 + 4 * tag).alu(Alu.XOR, R4, R0).alu(Alu.AND, R4, R3).alu(Alu.XOR, R0, R4)
                .aluImm(Alu.AND, R3, 4).alu(Alu.ADD, OFFSET, R3);
        }
        code.jumpIfImm(Cond.EQ, R0, IPV4, four).jumpIfImm(Cond.EQ, R0, IPV6, six).jump(miss);
    }

    /** Leaves {@code OFFSET} at the TCP header and R4 at the end of the packet. */
    void ipv4() {
        point(IP, 40);
        code.load(1, R0, IP, 9).jumpIfImm(Cond.NE, R0, PROTOCOL_TCP, miss)
            .load(2, R0, IP, 6).jumpIfImm(Cond.SET, R0, 0xff3f, miss)
            .load(2, R4, IP, 2).toBigEndian(R4, 16).alu(Alu.ADD, R4, OFFSET)
            .load(1, R3, IP, 0).jumpIfImm(Cond.LT, R3, 0x45, miss).jumpIfImm(Cond.GT, R3, 0x4f, miss)
            .aluImm(Alu.AND, R3, 15).aluImm(Alu.LSH, R3, 2).alu(Alu.ADD, OFFSET, R3);
    }

    /** As {@link #ipv4}. */
    void ipv6() {
        Label tcp = code.label();
        point(IP, 60);
        code.load(1, R0, IP, 0).aluImm(Alu.RSH, R0, 4).jumpIfImm(Cond.NE, R0, 6, miss).aluImm(Alu.ADD, OFFSET, 40)
            .load(2, R4, IP, 4).toBigEndian(R4, 16).alu(Alu.ADD, R4, OFFSET).load(1, R3, IP, 6);
        for (int i = 0; i < MAX_EXTENSIONS; i++) {
            if (shortcuts || i == 0) {
                code.jumpIfImm(Cond.EQ, R3, PROTOCOL_TCP, tcp);
            }
            extensionHeader();
        }
        code.jumpIfImm(Cond.NE, R3, PROTOCOL_TCP, miss).bind(tcp);
    }

    /** Steps over the header whose type is in R3, or changes nothing if that is TCP. */
    private void extensionHeader() {
        code.jumpIfImm(Cond.GT, R3, DESTINATION_OPTIONS, miss).movImm(R0, WAYS_TO_TCP).alu(Alu.RSH, R0, R3)
            .aluImm(Alu.AND, R0, 1).jumpIfImm(Cond.EQ, R0, 0, miss);
        point(TCP, 8);
        // A fragment header must say that the packet is whole, and has no length field.
        code.mov(R9, R3).aluImm(Alu.XOR, R9, FRAGMENT);
        onesIfZero(R9);
        code.load(2, R0, TCP, 2).alu(Alu.AND, R0, R9).jumpIfImm(Cond.SET, R0, 0xf9ff, miss)
            .load(1, R0, TCP, 1).aluImm(Alu.XOR, R9, -1).alu(Alu.AND, R0, R9).aluImm(Alu.LSH, R0, 3);
        // An authentication header counts in units half as large.
        code.mov(R9, R3).aluImm(Alu.XOR, R9, AUTHENTICATION).aluImm(Alu.SUB, R9, 1).aluImm(Alu.RSH, R9, 63)
            .alu(Alu.RSH, R0, R9).aluImm(Alu.ADD, R0, 8);
        code.mov(R8, R3).aluImm(Alu.XOR, R8, PROTOCOL_TCP).neg(R8).aluImm(Alu.ARSH, R8, 63)
            .alu(Alu.AND, R0, R8).aluImm(Alu.AND, R0, 0xfff).alu(Alu.ADD, OFFSET, R0)
            .load(1, R3, TCP, 0).aluImm(Alu.XOR, R3, PROTOCOL_TCP).alu(Alu.AND, R3, R8)
            .aluImm(Alu.XOR, R3, PROTOCOL_TCP);
    }

    /** Checks the flags and the lengths, and sets {@code TCP}, {@code LEFT} and the payload's slot. */
    void tcp(boolean synAck) {
        point(TCP, 20);
        code.load(1, R0, TCP, 13).aluImm(Alu.AND, R0, 0x16).jumpIfImm(Cond.NE, R0, synAck ? 0x12 : 0x02, miss)
            .jumpIf(Cond.GT, R4, LENGTH, miss)
            .load(1, LEFT, TCP, 12).aluImm(Alu.RSH, LEFT, 4).aluImm(Alu.LSH, LEFT, 2)
            .alu(Alu.SUB, R4, OFFSET).alu(Alu.SUB, R4, LEFT).jumpIfImm(Cond.SLT, R4, 0, miss)
            .store(8, Registers.STACK, Registers.PAYLOAD_SLOT, R4);
    }

    private void point(int pointer, int bytes) {
        needBytes(code, bytes, miss);
        code.mov(pointer, FRAME).alu(Alu.ADD, pointer, OFFSET);
    }

    private void onesIfZero(int register) {
        code.aluImm(Alu.SUB, register, 1).aluImm(Alu.ARSH, register, 63);
    }
}
