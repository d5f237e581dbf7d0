package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R10;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Contents;
import org.oko.bpf.Insn;
import org.oko.bpf.verify.State.Slot;

/**
 * Merges the states of two paths into one that holds on both. A value that differs gets a fresh symbol, and the facts
 * of each side are restated with those symbols and kept as far as the other side proves them too.
 */
final class Join {
    /** From this distance on, the states disagree about what some pointer is. */
    static final int UNLIKE = 256;

    private static final long SMALL = Integer.MAX_VALUE;
    private static final int COST = 16;

    /** A fresh symbol and what it stands for on each side. */
    private record Choice(Linear symbol, Linear left, Linear right) {
        Choice mirrored() {
            return new Choice(symbol, right, left);
        }
    }

    private record Origins(int left, int right, boolean leftNullable, boolean rightNullable) {
    }

    private final Context context;
    private final State left;
    private final State right;
    /** By the difference between the sides: values that differ by the same amount share a symbol. */
    private final Map<Linear, Choice> choices = new LinkedHashMap<>();
    private final Map<Origins, Integer> origins = new HashMap<>();
    private final Set<Integer> liveSymbols = new HashSet<>();

    private Join(Context context, State left, State right) {
        this.context = context;
        this.left = left;
        this.right = right;
    }

    static State of(Context context, State left, State right) {
        context.spend(COST);
        return new Join(context, left, right).state();
    }

    /** How much a merge would lose: 0 if the states differ in nothing that is likely to matter. */
    static int distance(State left, State right, long liveSlots) {
        int distance = left.facts().quickLowerBound(Context.LENGTH) == right.facts().quickLowerBound(Context.LENGTH)
            ? 0 : 4;
        for (int i = 0; i < R10; i++) {
            distance += distance(left.peek(i), right.peek(i));
        }
        for (int i = 0; i < State.SLOTS; i++) {
            distance += (left.slot(i).written() == right.slot(i).written() ? 0 : 1)
                + ((liveSlots >> i & 1) == 0 ? 0 : distance(left.slot(i).value(), right.slot(i).value()));
        }
        return distance;
    }

    private static int distance(Value left, Value right) {
        if (left.kind() != right.kind() || left.nullable() != right.nullable() || left.maps() != right.maps()) {
            return UNLIKE;
        }
        if (left.form().equals(right.form())) {
            return 0;
        }
        return left.kind().isPointer() || left.range().isConstant() || right.range().isConstant() ? 2
            : left.range().within(0, Contents.MAX_FRAME) ? 1 : 0;
    }

    private State state() {
        Value[] registers = new Value[Insn.REGISTERS];
        Arrays.setAll(registers, i -> live(value(left.peek(i), right.peek(i))));
        Slot[] stack = new Slot[State.SLOTS];
        Arrays.setAll(stack, i -> slot(left.slot(i), right.slot(i)));
        return new State(registers, stack, facts());
    }

    private Value live(Value value) {
        addSymbols(value.form(), liveSymbols);
        return value;
    }

    private static void addSymbols(Linear form, Set<Integer> ids) {
        for (int i = 0; i < form.terms(); i++) {
            ids.add(form.symbol(i).id());
        }
    }

    private Slot slot(Slot one, Slot other) {
        if (one.size() == 0 && one.written() == other.readable()) {
            return one;
        }
        if (one.size() == other.size() && one.offset() == other.offset()) {
            return new Slot(one.written() & other.written(), one.offset(), one.size(),
                live(value(one.value(), other.value())));
        }
        return Slot.holding(one.readable() & other.readable());
    }

    private Value value(Value one, Value other) {
        if (one.kind() == Kind.UNUSABLE || other.kind() == Kind.UNUSABLE) {
            return Value.UNUSABLE;
        }
        if (one.kind() != other.kind()) {
            Value pointer = one.isScalar() ? other : one;
            if (!pointer.kind().isPointer() || !left.tighten(one).isZero() && !right.tighten(other).isZero()) {
                return Value.UNUSABLE;
            }
            return new Value(pointer.kind(), pointer.maps(), context.freshName(), true, pointer.range(),
                context.fresh(pointer.range()));
        }
        if (one.equals(other)) {
            return one;
        }
        Range range = left.tighten(one).range().hull(right.tighten(other).range());
        boolean nullable = one.nullable() || other.nullable();
        int origin = one.origin() == other.origin() && one.nullable() == other.nullable() ? one.origin()
            : origins.computeIfAbsent(new Origins(one.origin(), other.origin(), one.nullable(), other.nullable()),
                key -> context.freshName());
        return new Value(one.kind(), one.maps() | other.maps(), origin, nullable, range,
            nullable ? context.fresh(range) : form(one.form(), other.form(), range));
    }

    private Linear form(Linear one, Linear other, Range range) {
        if (one.equals(other)) {
            return one;
        }
        Linear difference = range.within(-SMALL, SMALL) && !range.isConstant() ? other.minus(one) : null;
        if (difference == null) {
            return context.fresh(range);
        }
        Choice choice = choices.computeIfAbsent(difference, key -> new Choice(context.fresh(range), one, other));
        Linear common = one.minus(choice.left());
        Linear form = common == null ? null : common.plus(1, choice.symbol());
        return form == null ? context.fresh(range) : form;
    }

    private Facts facts() {
        if (choices.isEmpty() && left.facts() == right.facts()) {
            return left.facts();
        }
        liveSymbols.add(Context.LENGTH.symbol(0).id());
        List<Choice> forward = List.copyOf(choices.values());
        List<Choice> backward = forward.stream().map(Choice::mirrored).toList();
        Facts facts = carry(new Facts(context), left.facts(), right.facts(), forward);
        facts = carry(facts, right.facts(), left.facts(), backward);
        for (Choice choice : forward) {
            if (choice.symbol().symbol(0).hi() > 1 && choice.symbol().symbol(0).lo() >= 0) {
                long slack = Math.min(left.facts().lowerBound(Context.LENGTH.minus(choice.left()), SMALL),
                    right.facts().lowerBound(Context.LENGTH.minus(choice.right()), SMALL));
                facts = slack < 0 ? facts : facts.and(lessBy(Context.LENGTH.minus(choice.symbol()), slack));
            }
        }
        return facts;
    }

    /** Adds the facts of one side, as they are and restated, each weakened until the other side proves it. */
    private Facts carry(Facts into, Facts from, Facts other, List<Choice> restatements) {
        Set<Integer> named = new HashSet<>(liveSymbols);
        restatements.forEach(choice -> addSymbols(choice.left(), named));
        Facts facts = into;
        for (Linear fact : from.about(named).all()) {
            if (fact.uses(liveSymbols)) {
                facts = facts.and(other.all().contains(fact) ? fact : weakened(fact, fact, other));
            }
            Linear restated = fact.terms() > 1 ? restated(fact, restatements, other) : null;
            if (restated != null && restated.uses(liveSymbols)) {
                facts = facts.and(restated);
            }
        }
        return facts;
    }

    private static @Nullable Linear restated(Linear fact, List<Choice> choices, Facts other) {
        Linear rest = fact;
        Linear joined = Linear.ZERO;
        Linear there = Linear.ZERO;
        for (Choice choice : choices) {
            Linear here = choice.left();
            long times = here.terms() == 0 ? 0
                : rest.factorOf(here.symbol(here.terms() - 1)) / here.factor(here.terms() - 1);
            if (times != 0) {
                rest = rest.plus(-times, here);
                joined = joined.plus(times, choice.symbol());
                there = there.plus(times, choice.right());
                if (rest == null || joined == null || there == null) {
                    return null;
                }
            }
        }
        return joined.terms() == 0 ? null : weakened(rest.plus(1, joined), rest.plus(1, there), other);
    }

    private static @Nullable Linear weakened(@Nullable Linear fact, @Nullable Linear onOtherSide, Facts other) {
        long bound = other.lowerBound(onOtherSide, 0);
        boolean relation = fact != null && fact.terms() > 1;
        // A relation that had to be weakened by much is an accident, and would only crowd out real ones.
        return bound < (relation ? -64 : -SMALL) ? null : lessBy(fact, Math.min(bound, 0));
    }

    private static @Nullable Linear lessBy(@Nullable Linear form, long amount) {
        return form == null ? null : form.plus(-amount);
    }
}
