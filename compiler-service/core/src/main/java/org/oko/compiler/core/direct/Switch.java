package org.oko.compiler.core.direct;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;

/** A search over disjoint ranges of one register. Each arm's code is written in place, and must not fall through. */
final class Switch {
    /** Up to this many single values are compared one after another. */
    private static final int FEW = 3;

    /** Code that one or more ranges lead to. It goes where the last of them is decided, so all jumps are forward. */
    static final class Arm {
        private final Runnable body;
        private final Label label;
        private int uses;

        private Arm(Runnable body, Label label) {
            this.body = body;
            this.label = label;
        }
    }

    private record Segment(Range range, @Nullable Arm arm) {
    }

    private final Assembler code;
    private final int register;
    private final Label miss;
    private final List<Segment> segments = new ArrayList<>();
    private long next;

    Switch(Assembler code, int register, Label miss) {
        this.code = code;
        this.register = register;
        this.miss = miss;
    }

    Arm arm(Runnable body) {
        return new Arm(body, code.label());
    }

    /** Ranges must come in ascending order. */
    Switch on(Range range, Arm arm) {
        if (range.low() > next) {
            segments.add(new Segment(new Range((int) next, range.low() - 1), null));
        }
        if (!segments.isEmpty() && segments.getLast().arm() == arm) {
            segments.add(new Segment(new Range(segments.removeLast().range().low(), range.high()), arm));
        } else {
            segments.add(new Segment(range, arm));
            arm.uses++;
        }
        next = range.high() + 1L;
        return this;
    }

    void emit() {
        if (next <= Range.UNBOUNDED) {
            segments.add(new Segment(Range.from((int) next), null));
        }
        search(segments);
    }

    private void search(List<Segment> part) {
        List<Segment> hits = part.stream().filter(segment -> segment.arm() != null).toList();
        if (part.size() == 1) {
            reach(part.getFirst().arm());
        } else if (hits.size() <= FEW && hits.stream().allMatch(hit -> hit.range().low() == hit.range().high())) {
            compareEach(hits);
        } else {
            split(part.subList(0, part.size() / 2), part.subList(part.size() / 2, part.size()));
        }
    }

    private void compareEach(List<Segment> values) {
        for (int i = 0; i < values.size(); i++) {
            boolean last = i == values.size() - 1;
            Label other = last ? miss : code.label();
            code.jumpIfImm(Cond.NE, register, values.get(i).range().low(), other);
            reach(values.get(i).arm());
            if (!last) {
                code.bind(other);
            }
        }
    }

    private void split(List<Segment> lower, List<Segment> upper) {
        int boundary = upper.getFirst().range().low();
        if (isMiss(lower)) {
            code.jumpIfImm(Cond.LT, register, boundary, miss);
            search(upper);
        } else if (isMiss(upper)) {
            code.jumpIfImm(Cond.GE, register, boundary, miss);
            search(lower);
        } else {
            Label above = code.label();
            code.jumpIfImm(Cond.GE, register, boundary, above);
            search(lower);
            code.bind(above);
            search(upper);
        }
    }

    private static boolean isMiss(List<Segment> part) {
        return part.size() == 1 && part.getFirst().arm() == null;
    }

    private void reach(@Nullable Arm arm) {
        if (arm == null) {
            code.jump(miss);
        } else if (--arm.uses > 0) {
            code.jump(arm.label);
        } else {
            code.bind(arm.label);
            arm.body.run();
        }
    }
}
