package org.oko.bpf.verify;

import static org.oko.bpf.Insn.R10;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.oko.bpf.Alu;
import org.oko.bpf.Finding;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.RefusedException;

/**
 * The control flow of a well-formed program: which registers are live, and an order for its instructions in which each
 * comes after all that lead to it, and each loop is contiguous. A jump back to the head of a loop waits at a place
 * after the loop's body, so that a round is finished on all paths before the next begins.
 */
final class Flow {
    static final int MAX_LOOPS = 128;

    private final List<Insn> code;
    private final int entry;
    private final BitSet targets = new BitSet();
    private final BitSet loopHeads = new BitSet();
    /** The body of the innermost loop around each instruction that is in one. */
    private final Map<Integer, BitSet> loops = new HashMap<>();
    private final int[] live;
    private final long[] liveSlots;
    /** The rank of each instruction in reverse postorder. */
    private final int[] rank;
    /** Instructions, and the complement of a loop head for the place where its next round waits. */
    private int[] order;
    private final int[] places;
    private final Map<Integer, Integer> waitingPlaces = new HashMap<>();

    Flow(List<Insn> code, int entry) {
        this.code = code;
        this.entry = entry;
        live = new int[code.size()];
        liveSlots = new long[code.size()];
        rank = new int[code.size()];
        places = new int[code.size()];
        order = reversePostorder();
        for (int i = 0; i < order.length; i++) {
            rank[order[i]] = i;
        }
        for (int pc : order) {
            if (code.get(pc).jumps()) {
                targets.set(code.get(pc).target(pc));
            }
            for (int way = 0; way < 2; way++) {
                if (successor(pc, way) >= 0 && rank[successor(pc, way)] <= rank[pc]) {
                    loopHeads.set(successor(pc, way));
                }
            }
        }
        if (loopHeads.cardinality() > MAX_LOOPS) {
            throw new RefusedException(Finding.of("the program has more than " + MAX_LOOPS + " loops", "split it"));
        }
        findLive();
        if (!loopHeads.isEmpty()) {
            gatherLoops();
        }
        for (int place = 0; place < order.length; place++) {
            if (order[place] >= 0) {
                places[order[place]] = place;
            } else {
                waitingPlaces.put(~order[place], place);
            }
        }
    }

    int entry() {
        return entry;
    }

    int live(int pc) {
        return live[pc];
    }

    /** A bit for each stack slot that may later be loaded straight through r10. It guides choices, not proofs. */
    long liveSlots(int pc) {
        return liveSlots[pc];
    }

    boolean isTarget(int pc) {
        return targets.get(pc);
    }

    boolean isLoopHead(int pc) {
        return loopHeads.get(pc);
    }

    boolean leavesLoop(int from, int to) {
        return loops.containsKey(from) && !loops.get(from).get(to);
    }

    int at(int place) {
        return order[place];
    }

    int placeOf(int pc) {
        return places[pc];
    }

    /** Where a state waits after going from one instruction to another. */
    int placeAfter(int from, int to) {
        return rank[to] <= rank[from] ? waitingPlaces.get(to) : places[to];
    }

    static int written(Insn insn) {
        return switch (insn.form()) {
            case ALU, LOAD, WIDE -> 1 << insn.dst();
            case ATOMIC -> insn.fetchesInto() < 0 ? 0 : 1 << insn.fetchesInto();
            case CALL -> 0x3f;
            default -> 0;
        };
    }

    private static int read(Insn insn) {
        int source = insn.usesSource() ? 1 << insn.src() : 0;
        return switch (insn.form()) {
            case ALU -> source | (insn.alu() == Alu.MOV ? 0 : 1 << insn.dst());
            case LOAD -> 1 << insn.src();
            case STORE, BRANCH -> source | 1 << insn.dst();
            case ATOMIC -> source | 1 << insn.dst() | (insn.imm() == Insn.ATOMIC_COMPARE_EXCHANGE ? 1 : 0);
            case CALL -> (1 << (insn.imm() == Helper.PRINTF.id() ? 5 : Helper.of(insn.imm()).arguments())) - 1 << 1;
            case EXIT -> 1;
            default -> 0;
        };
    }

    /** The jump target for way 0 and the next instruction for way 1, or -1. */
    private int successor(int pc, int way) {
        Insn insn = code.get(pc);
        if (way == 0) {
            return insn.jumps() ? insn.target(pc) : -1;
        }
        return insn.fallsThrough() ? pc + insn.slots() : -1;
    }

    private int[] reversePostorder() {
        int[] finished = new int[code.size()];
        int first = finished.length;
        int[] path = new int[code.size()];
        int[] nextWay = new int[code.size()];
        BitSet seen = new BitSet();
        path[0] = entry;
        seen.set(entry);
        for (int depth = 0; depth >= 0;) {
            int pc = path[depth];
            if (nextWay[pc] == 2) {
                finished[--first] = pc;
                depth--;
            } else {
                int next = successor(pc, nextWay[pc]++);
                if (next >= 0 && !seen.get(next)) {
                    seen.set(next);
                    path[++depth] = next;
                }
            }
        }
        return Arrays.copyOfRange(finished, first, finished.length);
    }

    private void findLive() {
        boolean again = true;
        while (again) {
            again = false;
            for (int i = order.length - 1; i >= 0; i--) {
                int pc = order[i];
                int after = 0;
                long slots = 0;
                for (int way = 0; way < 2; way++) {
                    after |= successor(pc, way) < 0 ? 0 : live[successor(pc, way)];
                    slots |= successor(pc, way) < 0 ? 0 : liveSlots[successor(pc, way)];
                }
                int before = after & ~written(code.get(pc)) | read(code.get(pc));
                slots = slotsBefore(code.get(pc), slots);
                again |= (before != live[pc] || slots != liveSlots[pc]) && loopHeads.get(pc);
                liveSlots[pc] = slots;
                live[pc] = before;
            }
        }
    }

    private static long slotsBefore(Insn insn, long after) {
        long slot = insn.base() == R10 ? 1L << (insn.offset() >> 3) : 0;
        if (insn.form() == Insn.Form.LOAD) {
            return after | slot;
        }
        return insn.form() == Insn.Form.STORE && insn.size() == Long.BYTES ? after & ~slot : after;
    }

    /** Pulls the body of each loop together behind its head, outer loops first. */
    private void gatherLoops() {
        Map<Integer, List<Integer>> predecessors = new HashMap<>();
        for (int pc : order) {
            for (int way = 0; way < 2; way++) {
                predecessors.computeIfAbsent(successor(pc, way), key -> new ArrayList<>()).add(pc);
            }
        }
        for (int head : IntStream.of(order).filter(loopHeads::get).toArray()) {
            BitSet body = bodyOf(head, predecessors);
            body.stream().forEach(pc -> loops.put(pc, body));
            int[] gathered = new int[order.length + 1];
            int count = 0;
            int start = 0;
            while (order[start] != head) {
                gathered[count++] = order[start++];
            }
            for (int i = start; i < order.length; i++) {
                if (order[i] >= 0 && body.get(order[i])) {
                    gathered[count++] = order[i];
                }
            }
            gathered[count++] = ~head;
            for (int i = start; i < order.length; i++) {
                if (order[i] < 0 || !body.get(order[i])) {
                    gathered[count++] = order[i];
                }
            }
            order = gathered;
        }
    }

    private BitSet bodyOf(int head, Map<Integer, List<Integer>> predecessors) {
        BitSet body = new BitSet();
        body.set(head);
        Deque<Integer> pending = new ArrayDeque<>(List.of(head));
        while (!pending.isEmpty()) {
            for (int before : predecessors.getOrDefault(pending.pop(), List.of())) {
                if (rank[before] > rank[head] && !body.get(before)) {
                    body.set(before);
                    pending.push(before);
                }
            }
        }
        return body;
    }
}
