package org.oko.compiler.core.direct;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R6;
import static org.oko.bpf.Insn.R7;
import static org.oko.bpf.Insn.R8;
import static org.oko.compiler.core.direct.Registers.STACK;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Field;
import org.oko.bpf.Helper;
import org.oko.bpf.Label;
import org.oko.bpf.Layout;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Target;
import org.oko.compiler.core.SignatureSet;
import org.oko.p0f.Signature;

/** Writes the program for a set of signatures. */
public final class DirectBackend {
    /**
     * A program that is not verified yet.
     *
     * @param useless the rules that no packet can reach: they contradict themselves, or earlier ones cover them
     */
    public record Result(BpfObject object, List<Integer> useless) {
    }

    private static final Field MATCHED = new Field("matched", 0, 8, Field.Kind.UNSIGNED);
    private static final Field DROPPED = new Field("dropped", 8, 8, Field.Kind.UNSIGNED);
    private static final Field NEXT = new Field("next_ns", 16, 8, Field.Kind.UNSIGNED);
    private static final Layout KEY = Layout.of(4, new Field("signature", 0, 4, Field.Kind.UNSIGNED));
    private static final Layout COUNTERS = Layout.of(24, MATCHED, DROPPED, NEXT);
    private static final int RULE = R6;
    private static final int INTERVAL = R7;
    private static final int ENTRY = R8;
    private static final int KEY_SLOT = -8;
    private static final int VALUE_SLOT = -32;

    private final Assembler code = new Assembler();
    private final Label miss = code.label();
    private final Label count = code.label();
    private final BitSet reached = new BitSet();
    private final SignatureSet set;
    private final boolean limited;
    private final MapDef hits;

    private DirectBackend(SignatureSet set) {
        this.set = set;
        limited = set.rules().stream().anyMatch(rule -> rule.limitPerSecond() > 0);
        hits = new MapDef("hits", MapType.HASH, KEY.size(), COUNTERS.size(), set.rules().size(), 0, KEY, COUNTERS);
    }

    public static Result write(SignatureSet set, Target target) {
        return new DirectBackend(set).program(target);
    }

    private Result program(Target target) {
        var headers = new HeaderCode(code, miss, target);
        List<LayoutTrie.Candidate> forFour = candidates(4);
        List<LayoutTrie.Candidate> forSix = candidates(6);
        Label four = forFour.isEmpty() ? miss : code.label();
        Label six = forSix.isEmpty() ? miss : code.label();
        headers.ethernet(four, six);
        if (!forFour.isEmpty()) {
            code.bind(four);
            headers.ipv4();
            classify(headers, 4, forFour);
        }
        if (!forSix.isEmpty()) {
            code.bind(six);
            headers.ipv6();
            classify(headers, 6, forSix);
        }
        if (!reached.isEmpty()) {
            countAndDecide();
        }
        code.bind(miss).movImm(R0, 0).exit();
        return new Result(code.build(),
            IntStream.range(0, set.rules().size()).filter(rule -> !reached.get(rule)).boxed().toList());
    }

    private List<LayoutTrie.Candidate> candidates(int version) {
        return IntStream.range(0, set.rules().size())
            .mapToObj(rule -> new LayoutTrie.Candidate(rule, set.rules().get(rule).signature()))
            .filter(one -> one.signature().version() == version || one.signature().version() == Signature.ANY)
            .toList();
    }

    private void classify(HeaderCode headers, int version, List<LayoutTrie.Candidate> candidates) {
        headers.tcp(set.synAck());
        new LayoutTrie(code, miss, new FieldTree(code, miss, this::hit), version, set.synAck()).emit(candidates);
    }

    private void hit(int rule) {
        reached.set(rule);
        code.movImm(RULE, rule);
        if (limited) {
            code.movImm(INTERVAL, set.rules().get(rule).intervalNanos());
        }
        code.jump(count);
    }

    private void countAndDecide() {
        Label found = code.label();
        Label drop = code.label();
        Label match = code.label();
        code.bind(count).store(4, STACK, KEY_SLOT, RULE);
        withKey().call(Helper.LOOKUP).jumpIfImm(Cond.NE, R0, 0, found);
        code.movImm(R3, 0);
        COUNTERS.fields().forEach(field -> code.store(8, STACK, VALUE_SLOT + field.offset(), R3));
        withKey().mov(R3, STACK).aluImm(Alu.ADD, R3, VALUE_SLOT).call(Helper.UPDATE);
        withKey().call(Helper.LOOKUP).jumpIfImm(Cond.EQ, R0, 0, match);
        code.bind(found).mov(ENTRY, R0);
        increment(MATCHED);
        if (limited) {
            limit(drop);
        }
        code.bind(drop);
        increment(DROPPED);
        code.bind(match).movImm(R0, 1).exit();
    }

    /** The generic cell rate algorithm: a packet passes unless those before it have used up the near future. */
    private void limit(Label drop) {
        Label idle = code.label();
        code.jumpIfImm(Cond.EQ, INTERVAL, 0, drop).call(Helper.TIME)
            .load(8, R1, ENTRY, NEXT.offset()).mov(R2, R1).alu(Alu.SUB, R2, R0)
            .jumpIfImm(Cond.GT, R2, SignatureSet.HORIZON_NANOS, idle)
            .jumpIfImm(Cond.GT, R2, SignatureSet.BURST_NANOS, drop).mov(R0, R1)
            .bind(idle).alu(Alu.ADD, R0, INTERVAL).store(8, ENTRY, NEXT.offset(), R0).jump(miss);
    }

    private Assembler withKey() {
        return code.loadMap(R1, hits).mov(R2, STACK).aluImm(Alu.ADD, R2, KEY_SLOT);
    }

    private void increment(Field counter) {
        code.movImm(R1, 1).atomicAdd(8, ENTRY, counter.offset(), R1);
    }
}
