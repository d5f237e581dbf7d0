package org.oko.compiler.core.direct;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;

/**
 * Finds the first row whose conditions all hold, by searching one value at a time. A row with a wildcard goes down
 * every branch of a search, so a budget bounds that copying; when it is spent the rows are tested one after another.
 */
final class FieldTree {
    /** How many times over a row may be copied, on average. */
    private static final int COPIES = 2;

    /** A rule of the set, with the conditions that are still open. */
    record Row(int rule, Map<Value, Range> open) {
        Row without(Value value) {
            Map<Value, Range> rest = new LinkedHashMap<>(open);
            rest.remove(value);
            return new Row(rule, rest);
        }
    }

    /** The rows that survive for each range of a value; {@code size} counts them, each distinct list once. */
    private record Split(Value value, Map<Range, List<Integer>> parts, int size) {
        int cost() {
            // A multiple is dear to compute and forks the verifier's walk, so at equal size it comes last.
            return size * 1024 + (value instanceof Value.Multiple ? 1023 : 1000 - Math.min(parts.size(), 1000));
        }
    }

    private final Assembler code;
    private final Label miss;
    private final IntConsumer hit;

    /** {@code hit} writes the code for a packet that belongs to a rule, and must not fall through. */
    FieldTree(Assembler code, Label miss, IntConsumer hit) {
        this.code = code;
        this.miss = miss;
        this.hit = hit;
    }

    void emit(List<Row> rows) {
        decide(rows, COPIES * rows.size());
    }

    private void decide(List<Row> rows, int budget) {
        if (rows.isEmpty()) {
            code.jump(miss);
        } else if (rows.size() == 1 || rows.getFirst().open().isEmpty()) {
            testAlone(rows.getFirst());
        } else {
            Split best = rows.getFirst().open().keySet().stream().map(value -> split(rows, value))
                .min(Comparator.comparingInt(Split::cost)).orElseThrow();
            if (best.size() <= Math.max(budget, rows.size())) {
                search(rows, best, budget);
            } else {
                testInTurn(rows);
            }
        }
    }

    private static Split split(List<Row> rows, Value value) {
        List<Range> ranges = rows.stream().map(row -> row.open().getOrDefault(value, Range.from(0))).toList();
        var starts = new TreeSet<Integer>();
        for (Range range : ranges) {
            starts.add(range.low());
            starts.add(range.high() == Range.UNBOUNDED ? range.low() : range.high() + 1);
        }
        Map<Range, List<Integer>> parts = new LinkedHashMap<>();
        for (int start : starts) {
            List<Integer> survivors = new ArrayList<>();
            for (int i = 0; i < rows.size(); i++) {
                if (ranges.get(i).contains(start)) {
                    survivors.add(i);
                }
            }
            Integer following = starts.higher(start);
            if (!survivors.isEmpty()) {
                parts.put(new Range(start, following == null ? Range.UNBOUNDED : following - 1), survivors);
            }
        }
        return new Split(value, parts, parts.values().stream().distinct().mapToInt(List::size).sum());
    }

    private void search(List<Row> rows, Split split, int budget) {
        split.value().emit(code, R0);
        var search = new Switch(code, R0, miss);
        Map<List<Integer>, Switch.Arm> arms = new HashMap<>();
        split.parts().forEach((range, survivors) -> search.on(range, arms.computeIfAbsent(survivors,
            chosen -> search.arm(() -> decide(chosen.stream().map(i -> rows.get(i).without(split.value())).toList(),
                budget * chosen.size() / split.size())))));
        search.emit();
    }

    private void testAlone(Row row) {
        row.open().forEach((value, range) -> {
            value.emit(code, R0);
            if (range.low() == range.high()) {
                code.jumpIfImm(Cond.NE, R0, range.low(), miss);
                return;
            }
            if (range.low() > 0) {
                code.jumpIfImm(Cond.LT, R0, range.low(), miss);
            }
            if (range.high() != Range.UNBOUNDED) {
                code.jumpIfImm(Cond.GT, R0, range.high(), miss);
            }
        });
        hit.accept(row.rule());
    }

    /** One branch a row: with one for each condition, the paths through the rows would multiply. */
    private void testInTurn(List<Row> rows) {
        rows.stream().flatMap(row -> row.open().keySet().stream()).filter(Value.Multiple.class::isInstance).findFirst()
            .ifPresent(multiple -> {
                multiple.emit(code, R0);
                code.store(8, Registers.STACK, Registers.MULTIPLE_SLOT, R0);
            });
        for (Row row : rows) {
            if (row.open().isEmpty()) {
                hit.accept(row.rule());
                return;
            }
            code.movImm(R2, 0);
            row.open().forEach(this::signIfOutside);
            Label next = code.label();
            code.jumpIfImm(Cond.SLT, R2, 0, next);
            hit.accept(row.rule());
            code.bind(next);
        }
        code.jump(miss);
    }

    private void signIfOutside(Value value, Range range) {
        (value instanceof Value.Multiple ? new Value.Load(8, Registers.STACK, Registers.MULTIPLE_SLOT) : value)
            .emit(code, R0);
        if (range.high() != Range.UNBOUNDED) {
            code.movImm(R3, range.high()).alu(Alu.SUB, R3, R0).alu(Alu.OR, R2, R3);
        }
        if (range.low() > 0) {
            code.aluImm(Alu.SUB, R0, range.low()).alu(Alu.OR, R2, R0);
        }
    }
}
