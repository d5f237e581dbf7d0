package org.oko.compiler.core.direct;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R3;
import static org.oko.compiler.core.direct.Registers.LEFT;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Label;
import org.oko.compiler.core.direct.OptionValues.Fact;
import org.oko.compiler.core.direct.Value.Load;
import org.oko.p0f.OptionLayout;
import org.oko.p0f.Quirk;
import org.oko.p0f.Signature;

/**
 * Walks the TCP options as p0f does, but only along the layouts of the signatures at hand. Layouts share the code for
 * what they start with, and offsets stay constant until an option of variable size.
 */
final class LayoutTrie {
    /** A signature with its position in the set. */
    record Candidate(int rule, Signature signature) {
        List<Integer> kinds() {
            return signature.layout().kinds();
        }

        boolean isBad() {
            return signature.quirks().contains(Quirk.BAD_OPTIONS);
        }

        /** Whether the walk may break off in the option at this depth. */
        boolean mayBreakAt(int depth) {
            return isBad() && depth == kinds().size() - 1;
        }
    }

    /**
     * A place in the walk.
     *
     * @param at the next option, from the register {@code base}
     * @param proved how many bytes from {@code base} are known to be in the header and in the frame
     */
    private record Place(int depth, int base, int at, int proved, OptionValues values) {
        Place after(int size, OptionValues seen) {
            return new Place(depth + 1, base, at + size, proved, seen);
        }

        Load load(int bytes, int offset) {
            return new Load(bytes, base, at + offset);
        }
    }

    private final Assembler code;
    private final Label miss;
    private final FieldTree fields;
    private final int version;
    private final boolean synAck;
    /** Bytes that must have one value, by offset. They are held back so that neighbours take one load. */
    private final TreeMap<Integer, Integer> expected = new TreeMap<>();

    LayoutTrie(Assembler code, Label miss, FieldTree fields, int version, boolean synAck) {
        this.code = code;
        this.miss = miss;
        this.fields = fields;
        this.version = version;
        this.synAck = synAck;
    }

    void emit(List<Candidate> candidates) {
        node(new Place(0, Registers.TCP, 20, 20, OptionValues.NONE), candidates);
    }

    private void node(Place place, List<Candidate> candidates) {
        List<Candidate> ending = candidates.stream().filter(one -> one.kinds().size() == place.depth()).toList();
        List<Candidate> going = candidates.stream().filter(one -> one.kinds().size() > place.depth()).toList();
        if (ending.isEmpty()) {
            branchOnKind(place, going);
            return;
        }
        checkExpected(place);
        Label longer = going.isEmpty() && place.depth() < OptionLayout.MAX_OPTIONS ? miss : code.label();
        code.jumpIfImm(Cond.NE, LEFT, place.at(), longer);
        leaf(place.values(), ending);
        if (!going.isEmpty()) {
            code.bind(longer);
            branchOnKind(place, going);
        } else if (place.depth() == OptionLayout.MAX_OPTIONS) {
            code.bind(longer);
            brokenLeaf(place, ending);
        }
    }

    private void branchOnKind(Place before, List<Candidate> candidates) {
        Place place = need(before, leastEnd(before, candidates));
        Map<Integer, List<Candidate>> byKind = group(candidates, one -> one.kinds().get(place.depth()));
        if (byKind.size() == 1) {
            int kind = byKind.keySet().iterator().next();
            expected.put(place.at(), kind);
            option(place, kind, candidates);
            return;
        }
        checkExpected(place);
        place.load(1, 0).emit(code, R0);
        var kinds = new Switch(code, R0, miss);
        byKind.forEach((kind, group) -> kinds.on(Range.only(kind), kinds.arm(() -> option(place, kind, group))));
        kinds.emit();
    }

    private void option(Place place, int kind, List<Candidate> candidates) {
        if (kind == OptionLayout.NOP) {
            node(place.after(1, place.values()), candidates);
            return;
        }
        if (kind == OptionLayout.EOL) {
            endOfList(place, candidates);
            return;
        }
        List<Candidate> breaking = candidates.stream().filter(one -> one.mayBreakAt(place.depth())).toList();
        int least = place.at() + leastSize(kind);
        boolean fixed = OptionLayout.fixedSize(kind) > 0;
        Label broken = breaking.isEmpty() ? miss : code.label();
        if (!breaking.isEmpty()) {
            checkExpected(place);
            code.jumpIfImm(Cond.LT, LEFT, least, broken);
        }
        Place whole = need(place, Math.max(least, leastEnd(place, candidates)));
        node(fixed ? fixedOption(whole, kind, candidates) : variableOption(whole, kind, broken), candidates);
        if (!breaking.isEmpty()) {
            code.bind(broken);
            brokenLeaf(place, breaking);
        }
    }

    private Place fixedOption(Place place, int kind, List<Candidate> candidates) {
        int size = OptionLayout.fixedSize(kind);
        OptionValues values = place.values();
        if (candidates.stream().anyMatch(Candidate::isBad)) {
            values = values.or(Fact.BAD, new Value.Computed(place.load(1, 1), Alu.XOR, size));
        } else {
            expected.put(place.at() + 1, size);
        }
        if (kind == OptionLayout.MSS) {
            values = values.with(Fact.MSS, new Value.BigEndian(place.base(), place.at() + 2));
        } else if (kind == OptionLayout.WINDOW_SCALE) {
            Value scale = place.load(1, 2);
            values = values.with(Fact.SCALE, scale).or(Fact.EXCESSIVE_SCALE, new Value.Above(scale, 14));
        } else if (kind == OptionLayout.TIMESTAMP) {
            Value stamp = place.load(4, 2);
            values = values.with(Fact.TIMESTAMP, stamp).or(Fact.ZERO_TIMESTAMP, new Value.Below(stamp, 1));
            values = synAck ? values : values.or(Fact.TIMESTAMP_ECHO, place.load(4, 6));
        }
        return place.after(size, values);
    }

    private Place variableOption(Place place, int kind, Label broken) {
        checkExpected(place);
        place.load(1, 1).emit(code, R3);
        code.jumpIfImm(Cond.LT, R3, OptionLayout.shortest(kind), broken)
            .jumpIfImm(Cond.GT, R3, OptionLayout.longest(kind), broken)
            .aluImm(Alu.ADD, R3, place.at()).jumpIf(Cond.GT, R3, LEFT, broken)
            .alu(Alu.SUB, LEFT, R3).alu(Alu.ADD, Registers.OFFSET, R3);
        OptionValues saved = place.values().save(code);
        code.mov(Registers.OPTIONS, Registers.FRAME).alu(Alu.ADD, Registers.OPTIONS, Registers.OFFSET);
        return new Place(place.depth() + 1, Registers.OPTIONS, 0, 0, saved);
    }

    private void endOfList(Place place, List<Candidate> candidates) {
        checkExpected(place);
        var lengths = new Switch(code, LEFT, miss);
        group(candidates, one -> place.at() + 1 + one.signature().layout().padding()).forEach((end, group) -> {
            if (end <= 60) {
                lengths.on(Range.only(end), lengths.arm(() -> leaf(padding(need(place, end), end), group)));
            }
        });
        lengths.emit();
    }

    /** p0f does not notice the last byte of the padding. */
    private static OptionValues padding(Place place, int end) {
        OptionValues values = place.values();
        int at = place.at() + 1;
        while (at < end - 1) {
            int bytes = Integer.highestOneBit(Math.min(4, end - 1 - at));
            values = values.or(Fact.DATA_AFTER_EOL, new Load(bytes, place.base(), at));
            at += bytes;
        }
        return values;
    }

    private void brokenLeaf(Place place, List<Candidate> candidates) {
        leaf(place.values().with(Fact.BAD, new Value.Constant(1)), candidates);
    }

    private void leaf(OptionValues values, List<Candidate> candidates) {
        List<FieldTree.Row> rows = new ArrayList<>();
        for (Candidate candidate : candidates) {
            Conditions.of(candidate.signature(), version, synAck, values)
                .ifPresent(open -> rows.add(new FieldTree.Row(candidate.rule(), open)));
        }
        fields.emit(rows);
    }

    /** Makes sure of the bytes up to {@code end}, for all the options that follow at once. */
    private Place need(Place place, int end) {
        if (end <= place.proved()) {
            return place;
        }
        code.jumpIfImm(Cond.LT, LEFT, end, miss);
        // The header is in the frame, so this never jumps; it tells a verifier what it may not work out.
        HeaderCode.needBytes(code, end, miss);
        return new Place(place.depth(), place.base(), place.at(), end, place.values());
    }

    private static int leastEnd(Place place, List<Candidate> candidates) {
        int least = Integer.MAX_VALUE;
        for (Candidate candidate : candidates) {
            int end = place.at() + candidate.signature().layout().padding();
            for (int depth = place.depth(); depth < candidate.kinds().size(); depth++) {
                end += candidate.mayBreakAt(depth) ? 1 : leastSize(candidate.kinds().get(depth));
            }
            least = Math.min(least, end);
        }
        return least;
    }

    private static int leastSize(int kind) {
        int fixed = OptionLayout.fixedSize(kind);
        return fixed > 0 ? fixed : kind == OptionLayout.EOL ? 1 : OptionLayout.shortest(kind);
    }

    private void checkExpected(Place place) {
        while (!expected.isEmpty()) {
            int at = expected.firstKey();
            int run = 1;
            while (run < 4 && expected.containsKey(at + run)) {
                run++;
            }
            // An immediate is sign-extended, so a word with its top bit set goes in halves.
            int bytes = run == 4 && expected.get(at + 3) > 127 ? 2 : Integer.highestOneBit(run);
            int word = 0;
            for (int i = 0; i < bytes; i++) {
                word |= expected.remove(at + i) << 8 * i;
            }
            code.load(bytes, R0, place.base(), at).jumpIfImm(Cond.NE, R0, word, miss);
        }
    }

    private static Map<Integer, List<Candidate>> group(List<Candidate> all, Function<Candidate, Integer> key) {
        return all.stream().collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    }
}
