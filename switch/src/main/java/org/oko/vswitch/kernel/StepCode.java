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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.Tables.Effect;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.MapHandle;

/**
 * Writes the search of one {@link Step}. The scratch block is in r6. A rule that matches puts the offset of its counter
 * in r7, its metadata in r8 and its id in r9, and jumps to the code of its effect.
 */
final class StepCode {
    private final Code code;
    private final Assembler asm;
    private final Tables tables;
    private final Counters counters;

    StepCode(Code code, Tables tables, Counters counters) {
        this.code = code;
        this.asm = code.asm();
        this.tables = tables;
        this.counters = counters;
    }

    /** The writer of an effect is given the label of what comes after the step. */
    void write(Step step, BiConsumer<Effect, Label> effectWriter) {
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
            effectWriter.accept(effect, next);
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
}
