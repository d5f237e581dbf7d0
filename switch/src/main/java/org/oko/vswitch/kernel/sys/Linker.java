package org.oko.vswitch.kernel.sys;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.Insn;

/**
 * Lays code out for the kernel, which refuses unreachable instructions. Linux 6.1 has 16 bits for every jump, so the
 * code is cut into stretches, and a jump past the next stretch goes by way of a stepping stone at the start of each.
 */
final class Linker {
    /** Even if the kernel makes two stretches and their stones three times as long, a jump across them still fits. */
    private static final int STRETCH = 4096;
    private static final Insn GOTO = new Insn(Insn.GOTO, 0, 0, 0, 0);

    /** An instruction, and where it comes to stand. */
    private static final class Node {
        private final Insn insn;
        private final int stretch;
        private @Nullable Node target;
        private int position;

        Node(Insn insn, int stretch) {
            this.insn = insn;
            this.stretch = stretch;
        }
    }

    private final List<Insn> code;
    private final BitSet reached = new BitSet();
    private final Set<Integer> functions = new TreeSet<>();
    private final Node[] nodes;
    /** The stones before each stretch, by the instruction that they lead to. */
    private final Map<Integer, Map<Node, Node>> stones = new HashMap<>();
    private final List<Node> laidOut = new ArrayList<>();

    Linker(List<Insn> code) {
        this.code = code;
        nodes = new Node[code.size()];
        findReached();
        int count = 0;
        for (int pc = 0; pc >= 0; pc = reached.nextSetBit(pc + 1)) {
            boolean secondHalf = code.get(pc).opcode() == 0;
            nodes[pc] = new Node(code.get(pc), secondHalf ? nodes[pc - 1].stretch : count / STRETCH);
            count++;
        }
        reached.stream().forEach(this::connect);
        reached.stream().forEach(pc -> layOut(nodes[pc]));
    }

    int size() {
        return laidOut.size();
    }

    /** Where each function starts, in order. */
    IntStream functions() {
        return IntStream.concat(IntStream.of(0), functions.stream().mapToInt(pc -> nodes[pc].position));
    }

    byte[] bytes() {
        ByteBuffer out = ByteBuffer.allocate(size() * Insn.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        laidOut.forEach(node -> out.putLong(placed(node).encode()));
        return out.array();
    }

    private void findReached() {
        Deque<Integer> pending = new ArrayDeque<>(List.of(0));
        while (!pending.isEmpty()) {
            for (int pc = pending.pop(); !reached.get(pc); pc++) {
                Insn insn = code.get(pc);
                reached.set(pc);
                if (insn.jumps() || namesFunction(insn)) {
                    pending.push(insn.target(pc));
                }
                if (namesFunction(insn)) {
                    functions.add(insn.target(pc));
                }
                if (!insn.fallsThrough()) {
                    break;
                }
            }
        }
    }

    private void connect(int pc) {
        Node node = nodes[pc];
        if (namesFunction(node.insn)) {
            node.target = nodes[node.insn.target(pc)];
        } else if (node.insn.jumps()) {
            Node goal = nodes[node.insn.target(pc)];
            int distance = goal.stretch - node.stretch;
            node.target = Math.abs(distance) < 2 ? goal : stone(distance > 0 ? node.stretch + 1 : node.stretch, goal);
        }
    }

    private Node stone(int stretch, Node goal) {
        Map<Node, Node> here = stones.computeIfAbsent(stretch, key -> new LinkedHashMap<>());
        Node stone = here.get(goal);
        if (stone == null) {
            stone = new Node(GOTO, stretch);
            here.put(goal, stone);
            boolean beside = goal.stretch == stretch || goal.stretch == stretch - 1;
            stone.target = beside ? goal : stone(stretch + Integer.signum(goal.stretch - stretch), goal);
        }
        return stone;
    }

    private void layOut(Node node) {
        Map<Node, Node> before = stones.remove(node.stretch);
        if (before != null) {
            if (laidOut.getLast().insn.fallsThrough()) {
                Node past = new Node(GOTO, node.stretch);
                past.target = node;
                add(past);
            }
            before.values().forEach(this::add);
        }
        // The kernel would remove a jump to the next instruction itself, at the cost of copying all code for each.
        if (node.insn.equals(GOTO) && before == null && node.target != null && node.target.stretch == node.stretch) {
            node.position = laidOut.size();
        } else {
            add(node);
        }
    }

    private void add(Node node) {
        node.position = laidOut.size();
        laidOut.add(node);
    }

    private static Insn placed(Node node) {
        Insn insn = node.insn;
        Node target = node.target;
        if (target == null) {
            return insn;
        }
        int distance = target.position - node.position - 1;
        if (namesFunction(insn)) {
            return new Insn(insn.opcode(), insn.dst(), insn.src(), 0, distance);
        }
        if (distance != (short) distance) {
            throw new BpfException("The code has too many long jumps for the kernel");
        }
        return new Insn(insn.opcode(), insn.dst(), insn.src(), distance, insn.imm());
    }

    private static boolean namesFunction(Insn insn) {
        return insn.opcode() == Insn.CALL && insn.src() == Code.CALL_FUNCTION
            || insn.opcode() == Insn.WIDE && insn.src() == Code.WIDE_FUNCTION;
    }
}
