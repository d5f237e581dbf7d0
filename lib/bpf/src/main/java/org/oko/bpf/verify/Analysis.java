package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R0;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.oko.bpf.Contents;
import org.oko.bpf.Finding;
import org.oko.bpf.Insn;
import org.oko.bpf.RefusedException;

/**
 * Follows a program from its entry until no state is left, which proves that it ends and that each instruction is safe.
 * It first merges all paths that meet. If that loses too much, it tries again and keeps more of them apart.
 */
public final class Analysis {
    /** The steps that one verification may take, retries included. A run takes no more instructions than this. */
    public static final int BUDGET = 4_000_000;
    /** The rounds of one loop, summed over the rounds of those around it. */
    public static final int MAX_ROUNDS = 8192;

    private static final int[] PATHS_KEPT_APART = {1, 2, 8, 32};
    /** On a retry, the further paths that are kept apart because their pointers differ. */
    private static final int UNLIKE_PATHS = 8;

    private final Contents object;
    private final Flow flow;
    private final Context context;
    private final int width;
    private final Proof proof;
    private final Transfer transfer;
    private final Branching branching;
    private final TreeMap<Integer, List<State>> waiting = new TreeMap<>();
    private final Map<Integer, Integer> rounds = new HashMap<>();
    /** The most instructions that a run has taken when it gets to each place that waits. */
    private final Map<Integer, Long> taken = new HashMap<>();
    private int pc;
    private long run;

    private Analysis(Contents object, Flow flow, Context context, int width) {
        this.object = object;
        this.flow = flow;
        this.context = context;
        this.width = width;
        proof = new Proof(flow, object.code().size());
        transfer = new Transfer(object, context, proof);
        branching = new Branching(context);
    }

    /** Proves a program safe, or throws a {@link RefusedException}. */
    public static Proof prove(Contents object, int entry) {
        Structure.check(object, entry);
        Flow flow = new Flow(object.code(), entry);
        Context context = new Context();
        Finding finding = null;
        for (int width : PATHS_KEPT_APART) {
            Analysis analysis = new Analysis(object, flow, context, width);
            try {
                return analysis.run();
            } catch (Refusal refusal) {
                if (finding == null || !context.exhausted()) {
                    finding = refusal.at(object, analysis.pc);
                }
            }
        }
        throw new RefusedException(finding);
    }

    private Proof run() {
        enqueue(flow.placeOf(flow.entry()), State.initial(context));
        while (!waiting.isEmpty()) {
            Map.Entry<Integer, List<State>> next = waiting.pollFirstEntry();
            int at = flow.at(next.getKey());
            pc = at < 0 ? ~at : at;
            if (at < 0 && rounds.merge(pc, 1, Integer::sum) > MAX_ROUNDS) {
                throw new Refusal("this loop may not end within " + MAX_ROUNDS + " rounds",
                    "count the rounds, and leave the loop at a small constant");
            }
            long before = taken.remove(next.getKey());
            for (State state : next.getValue()) {
                run = before;
                if (at < 0) {
                    enqueue(flow.placeOf(~at), state);
                } else {
                    pc = at;
                    follow(state);
                }
            }
        }
        return proof;
    }

    /** Follows a state to the next place where paths part or meet. */
    private void follow(State state) {
        while (true) {
            context.spend(1);
            if (context.exhausted()) {
                throw new Refusal("the program is too complex to verify in " + BUDGET + " steps",
                    "lower the bounds of its loops, or split it");
            }
            proof.reach(pc, ++run);
            Insn insn = object.code().get(pc);
            if (insn.form() == Insn.Form.GOTO) {
                go(insn.target(pc), state);
            } else if (insn.form() == Insn.Form.BRANCH) {
                if (insn.imm() == 0 && !insn.usesSource()) {
                    proof.noteCopies(pc, state.copiesOf(insn.dst()));
                }
                proof.note(pc, 0, state.peek(insn.dst()));
                if (insn.usesSource()) {
                    proof.note(pc, 1, state.peek(insn.src()));
                }
                State jumping = state.copy();
                boolean jumps = branching.assume(jumping, insn, true);
                if (jumps) {
                    go(insn.target(pc), jumping);
                }
                boolean passes = branching.assume(state, insn, false);
                proof.branch(pc, insn.target(pc), jumps, passes);
                if (!passes) {
                    return;
                }
            } else {
                transfer.apply(state, pc, insn);
                run += RunCost.of(object, proof, pc);
            }
            if (!insn.fallsThrough()) {
                return;
            }
            int next = pc + insn.slots();
            if (flow.isTarget(next) || flow.isLoopHead(next)) {
                go(next, state);
                return;
            }
            pc = next;
        }
    }

    private void go(int to, State state) {
        state.keepOnly(flow.live(to));
        enqueue(flow.placeAfter(pc, to), state);
    }

    private void enqueue(int place, State state) {
        taken.merge(place, run, Math::max);
        List<State> states = waiting.computeIfAbsent(place, key -> new ArrayList<>());
        int at = flow.at(place);
        int nearest = 0;
        int distance = Integer.MAX_VALUE;
        for (int i = 0; width > 1 && distance > 0 && i < states.size(); i++) {
            context.spend(4);
            int candidate = Join.distance(states.get(i), state, flow.liveSlots(Math.max(at, ~at)));
            if (candidate < distance) {
                distance = candidate;
                nearest = i;
            }
        }
        if (distance > 0 && states.size() < width + (width > 1 && distance >= Join.UNLIKE ? UNLIKE_PATHS : 0)) {
            states.add(state);
        } else if (!endsAtOnce(at, states.get(nearest), state)) {
            states.set(nearest, Join.of(context, states.get(nearest), state));
        }
    }

    /** Most paths end in a shared "return constant", which is the same for every state and needs no merge. */
    private boolean endsAtOnce(int at, State kept, State state) {
        if (at < 0) {
            return false;
        }
        Insn insn = object.code().get(at);
        if (insn.form() == Insn.Form.EXIT) {
            return kept.peek(R0).isScalar() && state.peek(R0).isScalar();
        }
        return insn.form() == Insn.Form.ALU && flow.live(at) == 0 && object.code().get(at + 1).opcode() == Insn.EXIT;
    }
}
