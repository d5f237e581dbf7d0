package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.BitSet;
import java.util.stream.Stream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;
import org.oko.pipeline.Field;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.Code;

/** Writes the actions of rules. Outputs only collect ports; the frame leaves once the last table is done. */
final class ActionCode {
    private static final long GOLDEN = 0x9e3779b97f4a7c15L;
    private static final long LINK_LOCAL_GROUPS = 0x0180c2000000L;
    private static final int GROUP_BIT = 40;
    /** Stations are aged in ticks of 2^30 nanoseconds. */
    private static final int TICK_BITS = 30;
    private static final int AGE_TICKS = (int) (300_000_000_000L >> TICK_BITS);

    private final Code code;
    private final Assembler asm;
    private final Shared shared;
    private final Egress egress;
    private final FrameCode frame;

    ActionCode(Code code, Shared shared, Egress egress, FrameCode frame) {
        this.code = code;
        this.asm = code.asm();
        this.shared = shared;
        this.egress = egress;
        this.frame = frame;
    }

    /** The words of the flow key that NORMAL reads. */
    BitSet wordsNeeded() {
        BitSet words = new BitSet();
        if (egress.learns()) {
            Stream.of(Field.VLAN_VID, Field.ETH_DST, Field.ETH_SRC).forEach(field -> words.set(field.word()));
        }
        return words;
    }

    void apply(FlowAction action, int program) {
        switch (action) {
            case FlowAction.Output(int port, int maxLength) when port == Ports.CONTROLLER -> packetIn(maxLength);
            case FlowAction.Output output -> output(output.port());
            case FlowAction.SendMaps(int maps) -> {
                if (program != 0 && maps != 0) {
                    mark(program, maps);
                }
            }
        }
    }

    void output(int port) {
        if (port == Ports.IN_PORT) {
            asm.load(8, R0, R6, Scratch.IN_PORT_BIT);
        } else {
            if (port == Ports.NORMAL && egress.learns()) {
                asm.mov(R1, R6);
                code.call("normal", this::normal);
            } else {
                asm.movImm(R0, egress.bits(port));
            }
            asm.load(8, R1, R6, Scratch.IN_PORT_BIT).aluImm(Alu.XOR, R1, -1).alu(Alu.AND, R0, R1);
        }
        asm.load(8, R1, R6, Scratch.OUT_PORT_BITS).alu(Alu.OR, R0, R1).store(8, R6, Scratch.OUT_PORT_BITS, R0);
    }

    private void packetIn(int maxLength) {
        asm.store(8, R6, Scratch.EVENT_SUBJECT, R9).mov(R1, R6);
        frame.context(R2);
        int limit = Math.min(maxLength, Scratch.MAX_FRAME);
        code.call("packet-in " + limit, () -> {
            asm.mov(R6, R1).storeImm(4, R6, Scratch.EVENT_KIND, Scratch.Event.PACKET_IN.ordinal())
                .load(8, R0, R6, Scratch.key(Field.METADATA.word())).store(8, R6, Scratch.EVENT_METADATA, R0)
                .mov(R1, R2);
            frame.copyFrom(limit, R7);
            code.point(R2, R6, Scratch.EVENT);
            code.point(R3, R7, Scratch.FRAME - Scratch.EVENT);
            shared.report(code);
            code.returning(0);
        });
    }

    /** Only the mark that finds none before it wakes the agent. */
    private void mark(int program, int maps) {
        Label done = asm.label();
        code.address(R1, shared.control(), Shared.MARKS + program * Integer.BYTES).load(4, R0, R1, 0)
            .aluImm(Alu.XOR, R0, -1).alu32Imm(Alu.AND, R0, maps).jumpIfImm(Cond.EQ, R0, 0, done)
            .alu32Imm(Alu.MOV, R0, maps).atomic(Alu.OR.code() | Insn.ATOMIC_FETCH, 4, R1, 0, R0)
            .jumpIfImm(Cond.NE, R0, 0, done).storeImm(4, R6, Scratch.EVENT_KIND, Scratch.Event.MAPS_MARKED.ordinal())
            .storeImm(8, R6, Scratch.EVENT_SUBJECT, program).movImm(R3, Scratch.FRAME - Scratch.EVENT);
        code.point(R2, R6, Scratch.EVENT);
        shared.report(code);
        asm.bind(done);
    }

    /**
     * The function that learns the source and returns the bits of the destination's ports. An entry is two words: the
     * tick and the port, and the station mixed with those, so that one which two CPUs tore apart matches nobody.
     */
    private void normal() {
        Label learnt = asm.label();
        Label flood = asm.label();
        asm.mov(R6, R1);
        shared.now(code, R6);
        asm.aluImm(Alu.RSH, R0, TICK_BITS).mov(R7, R0).movImm(R8, GOLDEN)
            .load(8, R9, R6, Scratch.key(Field.VLAN_VID.word())).aluImm(Alu.AND, R9, 0xfff).aluImm(Alu.LSH, R9, 48)
            .load(8, R2, R6, Scratch.key(Field.ETH_SRC.word())).mov(R0, R2).aluImm(Alu.RSH, R0, GROUP_BIT)
            .jumpIfImm(Cond.SET, R0, 1, learnt).load(4, R3, R6, Scratch.IN_PORT)
            .jumpIfImm(Cond.GT, R3, Scratch.MAX_PORTS, learnt);
        entry();
        asm.mov(R0, R7).aluImm(Alu.LSH, R0, 8).alu(Alu.OR, R3, R0).mov(R0, R3).alu(Alu.MUL, R0, R8)
            .alu(Alu.XOR, R2, R0).load(8, R0, R1, 0).jumpIf(Cond.EQ, R0, R2, learnt)
            .store(8, R1, 0, R2).store(8, R1, 8, R3).bind(learnt);

        asm.load(8, R2, R6, Scratch.key(Field.ETH_DST.word())).aluImm(Alu.LSH, R2, 16).aluImm(Alu.RSH, R2, 16)
            .movImm(R0, LINK_LOCAL_GROUPS).alu(Alu.XOR, R0, R2);
        code.when(Cond.LE, R0, 0xf, () -> code.returning(0));
        entry();
        asm.load(8, R3, R1, 8).load(8, R0, R1, 0).alu(Alu.XOR, R0, R2).alu(Alu.MUL, R8, R3)
            .jumpIf(Cond.NE, R0, R8, flood).mov(R0, R3).aluImm(Alu.RSH, R0, 8).alu(Alu.SUB, R7, R0)
            .jumpIfImm(Cond.SGT, R7, AGE_TICKS, flood).aluImm(Alu.AND, R3, 0xff).jumpIfImm(Cond.EQ, R3, 0, flood)
            .aluImm(Alu.SUB, R3, 1).aluImm(Alu.AND, R3, Scratch.MAX_PORTS - 1).movImm(R0, 1).alu(Alu.LSH, R0, R3)
            .exit();
        asm.bind(flood).movImm(R0, egress.bits(Ports.FLOOD)).exit();
    }

    /** Adds the VLAN to the address in r2, and leaves the address of that station's entry in r1. */
    private void entry() {
        asm.alu(Alu.OR, R2, R9).mov(R0, R2).alu(Alu.MUL, R0, R8).aluImm(Alu.RSH, R0, Long.SIZE - Shared.STATION_BITS)
            .aluImm(Alu.LSH, R0, 4);
        code.address(R1, shared.control(), Shared.STATIONS).alu(Alu.ADD, R1, R0);
    }
}
