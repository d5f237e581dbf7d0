package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;

import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/** Writes how a frame enters and leaves the tables' program, which is all that differs between TC and XDP. */
final class FrameCode {
    private static final int CONTEXT = -8;
    private static final int KEY = -12;
    // Offsets in the context at TC.
    private static final int SKB_LENGTH = 0;
    private static final int SKB_TAGGED = 20;
    private static final int SKB_TAG = 24;
    private static final int SKB_TAG_TYPE = 28;

    private final Code code;
    private final Assembler asm;
    private final Shared shared;
    private final Egress egress;
    private final Map<Scratch.Loss, Label> losses = new EnumMap<>(Scratch.Loss.class);

    FrameCode(Code code, Shared shared, Egress egress) {
        this.code = code;
        this.asm = code.asm();
        this.shared = shared;
        this.egress = egress;
    }

    /** The small program on a port, which names the port and goes on in whichever tables are current. */
    static ProgramHandle loadForPort(Shared shared, int port) {
        return loadEntry(shared, "oko_port_" + port, shared.hook().drop(), code -> code.asm()
            .storeImm(4, R0, Scratch.IN_PORT, port).movImm(R1, 1L << port - 1).store(8, R0, Scratch.IN_PORT_BIT, R1)
            .storeImm(8, R0, Scratch.ORIGIN, Scratch.Origin.PORT.ordinal()).storeImm(8, R0, Scratch.NOW, 0));
    }

    /** The same for the agent's own frames, with the particulars that it has left in the control block. */
    static ProgramHandle loadForAgent(Shared shared) {
        return loadEntry(shared, "oko_agent", 0, code -> code.address(R2, shared.control(), Shared.INJECTED)
            .load(8, R1, R2, 0).store(4, R0, Scratch.IN_PORT, R1)
            .load(8, R1, R2, 8).store(8, R0, Scratch.IN_PORT_BIT, R1)
            .load(8, R1, R2, 16).store(8, R0, Scratch.ORIGIN, R1).load(8, R1, R2, 24).store(8, R0, Scratch.NOW, R1));
    }

    private static ProgramHandle loadEntry(Shared shared, String name, int withoutTables, Consumer<Code> setUp) {
        Code code = new Code();
        code.asm().mov(R6, R1);
        shared.findScratch(code, KEY);
        setUp.accept(code);
        code.asm().mov(R1, R6);
        shared.jumpTo(code, Shared.TABLES_PROGRAM);
        code.returning(withoutTables);
        return ProgramHandle.load(shared.hook(), name, code);
    }

    void context(int register) {
        asm.load(8, register, R10, CONTEXT);
    }

    /** Puts the scratch block in r6, counts the frame, and copies as much of it as anybody will read. */
    void receive(int reach) {
        asm.store(8, R10, CONTEXT, R1);
        shared.findScratch(code, KEY);
        asm.mov(R6, R0).storeImm(8, R6, Scratch.OUT_PORT_BITS, 0);
        context(R1);
        if (shared.hook() == Hook.XDP) {
            code.helper(Code.XDP_LENGTH);
        } else {
            retag();
            asm.load(4, R0, R1, SKB_LENGTH);
        }
        asm.store(8, R6, Scratch.LENGTH, R0).load(8, R0, R6, Scratch.ORIGIN);
        code.when(Cond.EQ, R0, Scratch.Origin.PORT.ordinal(), () -> {
            asm.load(4, R1, R6, Scratch.IN_PORT).aluImm(Alu.AND, R1, 2 * Scratch.MAX_PORTS - 1)
                .aluImm(Alu.MUL, R1, 2 * Scratch.COUNTER_SIZE).alu(Alu.ADD, R1, R6);
            Shared.countPacket(code, R1, Scratch.port(0, false));
        });
        copy(reach);
    }

    /**
     * Linux has moved the outer VLAN tag out of the frame. Pushing it a second time moves it back in, and one pop at
     * the end undoes that.
     */
    private void retag() {
        asm.load(4, R0, R1, SKB_TAGGED).store(8, R6, Scratch.RETAGGED, R0);
        code.when(Cond.NE, R0, 0, () -> {
            asm.load(4, R2, R1, SKB_TAG_TYPE).load(4, R3, R1, SKB_TAG);
            code.helper(Code.VLAN_PUSH).jumpIfImm(Cond.NE, R0, 0, lose(Scratch.Loss.FRAME_UNREADABLE));
            context(R1);
        });
    }

    /** Copies the start of the frame to the scratch block. */
    void copy(int limit) {
        context(R1);
        copyFrom(Math.min(limit, Scratch.MAX_FRAME), R4);
        asm.jumpIfImm(Cond.NE, R0, 0, lose(Scratch.Loss.FRAME_UNREADABLE));
    }

    /** The same with the context in r1. The count of bytes goes to a register, and r0 is 0 if all went well. */
    void copyFrom(int limit, int count) {
        asm.load(4, count, R6, Scratch.LENGTH).movImm(R0, 0);
        code.when(Cond.GT, count, limit, () -> asm.movImm(count, limit));
        code.when(Cond.GT, count, 0, () -> {
            code.point(R3, R6, Scratch.FRAME).movImm(R2, 0).mov(R4, count);
            code.helper(shared.hook().loadBytes());
        });
    }

    /** Where to jump to drop the packet and count why. */
    Label lose(Scratch.Loss why) {
        return losses.computeIfAbsent(why, key -> asm.label());
    }

    /** Sends the frame out of the ports that the rules have collected, and ends the program. */
    void send() {
        asm.load(8, R7, R6, Scratch.OUT_PORT_BITS);
        Label drop = asm.label();
        asm.jumpIfImm(Cond.EQ, R7, 0, drop).load(8, R0, R6, Scratch.ORIGIN);
        code.when(Cond.NE, R0, Scratch.Origin.PORT.ordinal(), () -> asm.mov(R0, R7).exit());
        if (shared.hook() == Hook.TC) {
            asm.load(8, R0, R6, Scratch.RETAGGED);
            code.when(Cond.NE, R0, 0, () -> {
                context(R1);
                code.helper(Code.VLAN_POP).jumpIfImm(Cond.NE, R0, 0, lose(Scratch.Loss.FRAME_UNREADABLE));
            });
        }
        for (int port = 1; port <= egress.count(); port++) {
            Label other = asm.label();
            asm.movImm(R0, egress.bits(port)).jumpIf(Cond.NE, R7, R0, other);
            Shared.countPacket(code, R6, Scratch.port(port, true));
            asm.movImm(R1, egress.device(port).index()).movImm(R2, 0);
            code.helper(Code.REDIRECT).exit().bind(other);
        }
        sendCopies(drop);
        losses.forEach((why, label) -> {
            asm.jump(drop).bind(label);
            Shared.increment(code, R6, why.offset());
        });
        asm.bind(drop).load(8, R0, R6, Scratch.ORIGIN);
        code.when(Cond.NE, R0, Scratch.Origin.PORT.ordinal(), () -> code.returning(0));
        code.returning(shared.hook().drop());
    }

    private void sendCopies(Label drop) {
        for (int port = 1; port <= egress.count(); port++) {
            Label other = asm.label();
            asm.load(8, R0, R6, Scratch.OUT_PORT_BITS).aluImm(Alu.RSH, R0, port - 1).aluImm(Alu.AND, R0, 1)
                .jumpIfImm(Cond.EQ, R0, 0, other);
            Shared.countPacket(code, R6, Scratch.port(port, true));
            if (shared.hook() == Hook.TC) {
                context(R1);
                asm.movImm(R2, egress.device(port).index()).movImm(R3, 0);
                code.helper(Code.CLONE_REDIRECT);
            }
            asm.bind(other);
        }
        egress.groups().ifPresent(groups -> {
            asm.store(4, R10, KEY, R7);
            code.map(R1, groups);
            code.point(R2, R10, KEY);
            code.helper(Code.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, drop).mov(R1, R0).movImm(R2, 0)
                .movImm(R3, Code.BROADCAST);
            code.helper(Code.REDIRECT_MAP).exit();
        });
    }
}
