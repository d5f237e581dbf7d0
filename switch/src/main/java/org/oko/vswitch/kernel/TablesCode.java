package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;
import org.oko.pipeline.Field;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.Tables.Effect;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/**
 * Writes a set of flow tables as one program: OpenFlow's own, between receiving a frame and sending it, or those of a
 * stage, which leave their verdict in the scratch block. That block is in r6.
 */
final class TablesCode {
    private static final int CONTEXT = -8;
    private static final int KEY = -12;

    private final Code code;
    private final Assembler asm;
    private final Tables tables;
    private final Shared shared;
    private final Counters counters;
    private final StepCode steps;
    private final Map<Integer, Label> starts = new HashMap<>();
    private final Label stopped;
    private final Label passed;
    private final Label tooManyPrograms;

    TablesCode(Tables tables, Shared shared, Counters counters) {
        this.tables = tables;
        this.shared = shared;
        this.counters = counters;
        code = shared.code();
        asm = code.asm();
        steps = new StepCode(code, tables, counters);
        stopped = asm.label();
        passed = asm.label();
        tooManyPrograms = asm.label();
        asm.store(8, R10, CONTEXT, R1);
        shared.findScratch(code, KEY);
        asm.mov(R6, R0);
    }

    ProgramHandle loadAsOpenFlows() {
        callWithFrame("receive").jumpIfImm(Cond.EQ, R0, 0, stopped);
        forEachTable(table -> {
            Shared.increment(code, R6, Scratch.table(table, false));
            search(table);
            Shared.increment(code, R6, Scratch.table(table, true));
            asm.jump(stopped);
        });
        asm.bind(tooManyPrograms).storeImm(4, R6, Scratch.OUTPUT, 0);
        Shared.increment(code, R6, Scratch.Loss.TOO_MANY_PROGRAMS.offset());
        asm.bind(stopped);
        callWithFrame("send").exit();
        return ProgramHandle.load(shared.hook(), "oko_tables", code);
    }

    ProgramHandle loadAsStage(int id, long clearedMetadata) {
        writeMetadata(clearedMetadata, () -> { });
        forEachTable(table -> {
            search(table);
            asm.jump(passed);
        });
        end(passed, Scratch.MATCHED);
        end(stopped, Scratch.STOPPED);
        end(tooManyPrograms, Scratch.NOT_RUN);
        return ProgramHandle.load(shared.hook(), "oko_stage_" + id, code);
    }

    /** Every rule that matches selects the stage whose place is its metadata. */
    ProgramHandle loadAsSelector() {
        tables.allSteps().forEach(step -> steps.write(step, (effect, next) -> {
            asm.mov(R1, R6).mov(R2, R8);
            code.call("select_stage");
        }));
        end(passed, Scratch.MATCHED);
        return ProgramHandle.load(shared.hook(), "oko_selector", code);
    }

    private void end(Label label, int verdict) {
        asm.bind(label).storeImm(8, R6, Scratch.VERDICT, verdict);
        code.returning(0);
    }

    /** Tables lead only to later ones, so those that are reached are known by the time that they are due. */
    private void forEachTable(IntConsumer writer) {
        start(0);
        for (int table = 0; table < Flow.TABLES; table++) {
            if (starts.containsKey(table)) {
                asm.bind(start(table));
                writer.accept(table);
            }
        }
    }

    private void search(int table) {
        tables.steps().getOrDefault(table, List.of()).forEach(step -> steps.write(step, this::apply));
    }

    private void apply(Effect effect, Label next) {
        if (effect.program() != 0) {
            run(effect.program(), next);
        }
        asm.alu(Alu.ADD, R7, R6);
        Shared.countPacket(code, R7, 0);
        for (FlowAction action : effect.actions()) {
            if (action instanceof FlowAction.Output output) {
                output(output);
            } else if (action instanceof FlowAction.SendMaps(int maps) && effect.program() != 0 && maps != 0) {
                mark(effect.program(), maps);
            }
        }
        writeMetadata(effect.metadataMask(), () -> asm.alu(Alu.OR, R0, R8));
        if (effect.actions().contains(FlowAction.RUN_STAGES)) {
            callWithFrame("run_stages").jumpIfImm(Cond.EQ, R0, Scratch.STOPPED, stopped)
                .jumpIfImm(Cond.NE, R0, Scratch.MATCHED, tooManyPrograms);
        }
        asm.jump(switch (effect.nextTable()) {
            case Instructions.STOP -> stopped;
            case Instructions.PASS -> passed;
            default -> start(effect.nextTable());
        });
    }

    /** Clears bits of the metadata, and lets the caller set some in r0. */
    private void writeMetadata(long mask, Runnable setter) {
        if (mask != 0) {
            int metadata = Scratch.key(Field.METADATA.word());
            asm.load(8, R0, R6, metadata).movImm(R1, ~mask).alu(Alu.AND, R0, R1);
            setter.run();
            asm.store(8, R6, metadata, R0);
        }
    }

    private void output(FlowAction.Output output) {
        asm.mov(R1, R6);
        switch (output.port()) {
            case Ports.CONTROLLER -> {
                asm.movImm(R3, Math.min(output.maxLength(), Scratch.MAX_FRAME)).mov(R4, R9);
                callWithFrame("packet_in");
            }
            case Ports.HOLD -> callWithFrame("hold");
            case Ports.IN_PORT -> code.call("output_back");
            case Ports.NORMAL -> code.call("normal");
            case Ports.FLOOD, Ports.ALL -> code.call("flood");
            default -> {
                if (Integer.compareUnsigned(output.port(), Control.MAX_PORTS) <= 0) {
                    asm.movImm(R2, output.port());
                    code.call("output");
                }
            }
        }
    }

    /** Only the mark that finds none before it wakes the agent. */
    private void mark(int program, int maps) {
        Label done = asm.label();
        code.address(R1, shared.marks(), Shared.MARKS + program * Integer.BYTES).load(4, R0, R1, 0)
            .aluImm(Alu.XOR, R0, -1).alu32Imm(Alu.AND, R0, maps).jumpIfImm(Cond.EQ, R0, 0, done)
            .alu32Imm(Alu.MOV, R0, maps).atomic(Alu.OR.code() | Insn.ATOMIC_FETCH, 4, R1, 0, R0)
            .jumpIfImm(Cond.NE, R0, 0, done).storeImm(4, R6, Scratch.EVENT, Scratch.MAPS_MARKED)
            .storeImm(8, R6, Scratch.EVENT_SUBJECT, program).movImm(R3, Scratch.FRAME - Scratch.EVENT);
        code.point(R2, R6, Scratch.EVENT);
        shared.report(code);
        asm.bind(done);
    }

    /**
     * A jump to another program from inside a function comes back to the function's caller. So each filter program is
     * verified once, when it is loaded, and not again with every change of the rules.
     */
    private void run(int program, Label noMatch) {
        code.point(R1, R6, Scratch.counter(counters.slot(Counters.ownerOfProgram(program))));
        Shared.increment(code, R1, 0);
        Shared.increment(code, R6, Scratch.JUMPS);
        asm.storeImm(8, R6, Scratch.VERDICT, Scratch.NOT_RUN).load(8, R1, R10, CONTEXT);
        code.call("program " + program, () -> {
            shared.jumpTo(code, program);
            code.returning(0);
        });
        asm.load(8, R0, R6, Scratch.VERDICT).jumpIfImm(Cond.EQ, R0, Scratch.STOPPED, noMatch)
            .jumpIfImm(Cond.NE, R0, Scratch.MATCHED, tooManyPrograms);
    }

    private Assembler callWithFrame(String function) {
        asm.load(8, R1, R10, CONTEXT).mov(R2, R6);
        return code.call(function);
    }

    private Label start(int table) {
        return starts.computeIfAbsent(table, key -> asm.label());
    }
}
