package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.bpf.Insn.R9;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.pipeline.Field;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.Tables.Effect;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.ProgramHandle;

/**
 * Writes all flow tables as one program. The scratch block is in r6. A rule that matches puts its counter's slot in r7,
 * its metadata in r8 and its id in r9, and jumps to the code of its effect.
 */
final class TablesCode {
    private final Code code = new Code();
    private final Assembler asm = code.asm();
    private final Tables tables;
    private final Shared shared;
    private final Counters counters;
    private final FrameCode frame;
    private final ActionCode actions;
    private final Map<Integer, Label> starts = new TreeMap<>();
    private final Label send = asm.label();

    private TablesCode(Tables tables, Shared shared, Counters counters, Egress egress) {
        this.tables = tables;
        this.shared = shared;
        this.counters = counters;
        frame = new FrameCode(code, shared, egress);
        actions = new ActionCode(code, shared, egress, frame);
    }

    /** The reach is how many bytes of a frame the rules' programs can read. */
    static ProgramHandle load(Tables tables, Shared shared, Counters counters, Egress egress, int reach) {
        return ProgramHandle.load(shared.hook(), "oko_tables",
            new TablesCode(tables, shared, counters, egress).write(reach));
    }

    private Code write(int reach) {
        BitSet words = actions.wordsNeeded();
        tables.allSteps().flatMapToInt(step -> IntStream.of(step.usedWords())).forEach(words::set);
        frame.receive(Math.max(reach, KeyCode.USUAL_REACH));
        new KeyCode(code, words, frame::copy).write();
        asm.load(8, R0, R6, Scratch.ORIGIN);
        code.when(Cond.EQ, R0, Scratch.Origin.AGENT_TO_NORMAL.ordinal(), () -> {
            actions.output(Ports.NORMAL);
            asm.jump(send);
        });
        start(0);
        for (int table = 0; table < Flow.TABLES; table++) {
            if (starts.containsKey(table)) {
                asm.bind(start(table));
                Shared.increment(code, R6, Scratch.table(table, false));
                tables.steps().getOrDefault(table, List.of()).forEach(this::step);
                Shared.increment(code, R6, Scratch.table(table, true));
                asm.jump(send);
            }
        }
        asm.bind(send);
        frame.send();
        return code;
    }

    private void step(Step step) {
        Label next = asm.label();
        Map<Effect, Label> effects = new LinkedHashMap<>();
        Tables.effects(step).keySet().forEach(effect -> effects.put(effect, asm.label()));
        Optional<MapHandle> map = tables.mapOf(step);
        if (map.isPresent()) {
            lookUp(step, map.get(), List.copyOf(effects.values()), next);
        } else {
            compare(step, effects, next);
        }
        effects.forEach((effect, label) -> {
            asm.bind(label);
            apply(effect, next);
        });
        asm.bind(next);
    }

    private void lookUp(Step step, MapHandle map, List<Label> effects, Label next) {
        int[] words = step.usedWords();
        for (int i = 0; i < words.length; i++) {
            masked(R0, step, words[i]).store(8, R6, Scratch.TEMPORARY + i * Long.BYTES, R0);
        }
        code.map(R1, map);
        code.point(R2, R6, Scratch.TEMPORARY);
        code.helper(Code.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, next).load(4, R7, R0, Tables.SLOT)
            .aluImm(Alu.AND, R7, Scratch.COUNTER_SLOTS - 1).aluImm(Alu.MUL, R7, Scratch.COUNTER_SIZE)
            .aluImm(Alu.ADD, R7, Scratch.COUNTERS).load(8, R8, R0, Tables.METADATA).load(8, R9, R0, Tables.FLOW_ID)
            .load(4, R0, R0, Tables.EFFECT);
        choose(effects, 0, effects.size());
    }

    private void choose(List<Label> effects, int from, int to) {
        int middle = (from + to) / 2;
        if (middle == from) {
            asm.jump(effects.get(from));
        } else {
            code.when(Cond.LT, R0, middle, () -> choose(effects, from, middle));
            choose(effects, middle, to);
        }
    }

    /** Words on which all the rules agree are tested once, and the first of the others stays in r3. */
    private void compare(Step step, Map<Effect, Label> effects, Label next) {
        Flow first = step.flows().getFirst();
        List<Integer> varying = new ArrayList<>();
        for (int word : step.usedWords()) {
            if (step.flows().stream().allMatch(flow -> flow.match().valueWord(word) == first.match().valueWord(word))) {
                masked(R0, step, word);
                unless(R0, first.match().valueWord(word), next);
            } else {
                varying.add(word);
            }
        }
        varying.stream().limit(1).forEach(word -> masked(R3, step, word));
        for (Flow flow : step.flows()) {
            Label other = asm.label();
            for (int i = 0; i < varying.size(); i++) {
                if (i > 0) {
                    masked(R0, step, varying.get(i));
                }
                unless(i == 0 ? R3 : R0, flow.match().valueWord(varying.get(i)), other);
            }
            asm.movImm(R7, Scratch.counter(counters.slot(flow.id())));
            if (flow.instructions().metadataMask() != 0) {
                asm.movImm(R8, Tables.metadata(flow));
            }
            if (flow.instructions().outputsTo(Ports.CONTROLLER)) {
                asm.movImm(R9, flow.id());
            }
            asm.jump(effects.get(Effect.of(flow)));
            asm.bind(other);
        }
        if (!varying.isEmpty()) {
            asm.jump(next);
        }
    }

    private Assembler masked(int register, Step step, int word) {
        long mask = step.mask(word);
        asm.load(8, register, R6, Scratch.key(word));
        if (mask != (int) mask) {
            return asm.movImm(R1, mask).alu(Alu.AND, register, R1);
        }
        return mask == -1 ? asm : asm.aluImm(Alu.AND, register, (int) mask);
    }

    private void unless(int register, long value, Label otherwise) {
        if (value == (int) value) {
            asm.jumpIfImm(Cond.NE, register, (int) value, otherwise);
        } else {
            asm.movImm(R1, value).jumpIf(Cond.NE, register, R1, otherwise);
        }
    }

    private void apply(Effect effect, Label next) {
        if (effect.program() != 0) {
            run(effect.program(), next);
        }
        asm.alu(Alu.ADD, R7, R6);
        Shared.countPacket(code, R7, 0);
        effect.actions().forEach(action -> actions.apply(action, effect.program()));
        if (effect.metadataMask() != 0) {
            int metadata = Scratch.key(Field.METADATA.word());
            asm.load(8, R0, R6, metadata).movImm(R1, ~effect.metadataMask()).alu(Alu.AND, R0, R1).alu(Alu.OR, R0, R8)
                .store(8, R6, metadata, R0);
        }
        asm.jump(effect.nextTable() == Instructions.STOP ? send : start(effect.nextTable()));
    }

    /**
     * A jump to another program from inside a function comes back to the function's caller. So each filter program is
     * verified once, when it is loaded, and not again with every change of the rules.
     */
    private void run(int program, Label noMatch) {
        code.point(R1, R6, Scratch.counter(counters.slot(Counters.ownerOfProgram(program))));
        Shared.increment(code, R1, 0);
        asm.storeImm(8, R6, Scratch.VERDICT, Scratch.NOT_RUN);
        frame.context(R1);
        code.call("program " + program, () -> {
            shared.jumpTo(code, program);
            code.returning(0);
        });
        asm.load(8, R0, R6, Scratch.VERDICT).jumpIfImm(Cond.EQ, R0, 0, noMatch)
            .jumpIfImm(Cond.NE, R0, 1, frame.lose(Scratch.Loss.TOO_MANY_PROGRAMS));
    }

    private Label start(int table) {
        return starts.computeIfAbsent(table, key -> asm.label());
    }
}
