package org.oko.bpf.verify;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.oko.bpf.Contents;

/** What the verifier found out about each instruction of a safe program. Compilers use it to make better code. */
public final class Proof {
    /** The index of the operand that arithmetic or a load leaves in its destination. */
    public static final int RESULT = 2;

    private static final int OPERANDS = 3;

    /**
     * All that an operand can be.
     *
     * @param kinds a bit for each {@link Kind}
     * @param maps a bit for each map id
     * @param lo the least number, or offset of a pointer
     */
    public record Operand(int kinds, long maps, long lo, long hi) {
        static final Operand NONE = new Operand(0, 0, Long.MAX_VALUE, Long.MIN_VALUE);

        public boolean may(Kind kind) {
            return (kinds >> kind.ordinal() & 1) != 0;
        }

        public boolean is(Kind kind) {
            return kinds == 1 << kind.ordinal();
        }

        public boolean isConstant() {
            return lo == hi;
        }

        /** The id of the only map, or -1. */
        public int map() {
            return Long.bitCount(maps) == 1 ? Long.numberOfTrailingZeros(maps) : -1;
        }
    }

    /** Other places that hold what a register holds: a bit for each register, and for each 8 bytes of stack. */
    public record Copies(int registers, long slots) {
        public static final Copies NONE = new Copies(0, 0);
    }

    private final Flow flow;
    private final Map<Integer, Copies> copies = new HashMap<>();
    private final Operand[] operands;
    private final BitSet reached = new BitSet();
    private final BitSet taken = new BitSet();
    private final BitSet passed = new BitSet();
    private final BitSet endsLoop = new BitSet();
    private final BitSet guarded = new BitSet();
    private long stackFloor;
    private long packetReach;
    private long longestRun;

    Proof(Flow flow, int size) {
        this.flow = flow;
        operands = new Operand[size * OPERANDS];
        Arrays.fill(operands, Operand.NONE);
    }

    /** Where runs start. */
    public int entry() {
        return flow.entry();
    }

    public boolean reached(int pc) {
        return reached.get(pc);
    }

    /** Whether a conditional jump can go the given way. */
    public boolean canGo(int pc, boolean jump) {
        return (jump ? taken : passed).get(pc);
    }

    /**
     * Whether a conditional jump, in some round, is sure to leave its loop. The proof that the loop ends rests on it.
     */
    public boolean endsLoop(int pc) {
        return endsLoop.get(pc);
    }

    /** Whether a packet read needs a check at run time. */
    public boolean guarded(int pc) {
        return guarded.get(pc);
    }

    /** A bit for each register that the instruction, or a later one, may read before it is written. */
    public int live(int pc) {
        return flow.live(pc);
    }

    /** Whether a jump leads here. */
    public boolean isTarget(int pc) {
        return flow.isTarget(pc);
    }

    /** The lowest offset from r10 that the program touches, rounded down to a multiple of 8. */
    public int stackFloor() {
        return (int) stackFloor & -Long.BYTES;
    }

    /** How far into a frame the program can read. */
    public int packetReach() {
        return (int) packetReach;
    }

    void touch(Value pointer, int offset, int size) {
        if (pointer.kind() == Kind.STACK) {
            stackFloor = Math.min(stackFloor, pointer.range().lo() + offset);
        } else if (pointer.kind() == Kind.PACKET) {
            long start = Math.clamp(pointer.range().hi(), Integer.MIN_VALUE, Integer.MAX_VALUE) + (long) offset;
            packetReach = Math.clamp(start + size, packetReach, Contents.MAX_FRAME);
        }
    }

    /**
     * For a memory access, operand 0 is the pointer, without the instruction's offset, and operand 1 the register that
     * is stored. For a call, operands 0 to 2 are r1 to r3. For an addition, a subtraction, an or and a conditional
     * jump, they are the destination and the source.
     */
    public Operand operand(int pc, int index) {
        return operands[pc * OPERANDS + index];
    }

    Operand note(int pc, int index, Value value) {
        Operand old = operand(pc, index);
        operands[pc * OPERANDS + index] = new Operand(old.kinds() | 1 << value.kind().ordinal(),
            old.maps() | value.maps(), Math.min(old.lo(), value.range().lo()), Math.max(old.hi(), value.range().hi()));
        return operand(pc, index);
    }

    /** For a test of a pointer for null, the copies of that pointer. */
    public Copies copies(int pc) {
        return copies.getOrDefault(pc, Copies.NONE);
    }

    void noteCopies(int pc, Copies seen) {
        copies.merge(pc, seen, (one, other) -> new Copies(one.registers() & other.registers(),
            one.slots() & other.slots()));
    }

    /** No run takes more instructions than this. Each round of a loop counts, and so does the helpers' work. */
    public long longestRun() {
        return longestRun;
    }

    void reach(int pc, long run) {
        longestRun = Math.max(longestRun, run);
        reached.set(pc);
    }

    void branch(int pc, int target, boolean jumps, boolean passes) {
        if (jumps) {
            taken.set(pc);
        }
        if (passes) {
            passed.set(pc);
        }
        if (jumps != passes && flow.leavesLoop(pc, jumps ? target : pc + 1)) {
            endsLoop.set(pc);
        }
    }

    void guard(int pc) {
        guarded.set(pc);
    }
}
