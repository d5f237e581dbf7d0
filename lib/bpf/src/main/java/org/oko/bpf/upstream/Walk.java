package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.oko.bpf.Insn;

/** One path through the program, as far as upstream's verifier has followed it. */
final class Walk {
    final Belief[] registers;
    int pc;
    /** How many bytes of the packet may be read, without sign. */
    long packetRange;

    /** What was spilled at each offset, and which bytes are set. Shared with forks until either writes. */
    private Map<Integer, Belief> spills = new HashMap<>();
    private BitSet written = new BitSet();
    private boolean shared;

    Walk() {
        registers = new Belief[Insn.REGISTERS];
        Arrays.fill(registers, Belief.NOTHING);
        registers[R1] = Belief.of(Belief.PACKET);
        registers[R2] = Belief.ANY_NUMBER.as(Belief.LENGTH);
        registers[R10] = Belief.of(Belief.STACK);
    }

    private Walk(Walk parent, int target) {
        registers = parent.registers.clone();
        pc = target;
        packetRange = parent.packetRange;
        spills = parent.spills;
        written = parent.written;
        shared = true;
    }

    Walk fork(int target) {
        shared = true;
        return new Walk(this, target);
    }

    Belief read(int register) {
        if (registers[register].type() == Belief.UNSET) {
            throw Rejection.at(pc, "uninitialized register " + register, "set every variable on every path");
        }
        return registers[register];
    }

    /** The first byte from {@code from} up that is not set. */
    int firstUnset(int from) {
        return written.nextClearBit(from);
    }

    Belief spillAt(int at) {
        return spills.getOrDefault(at, Belief.of(Belief.NUMBER));
    }

    /** A narrow write changes the type of what was spilled there, and leaves its bounds. */
    void write(int at, int size, Belief value) {
        if (shared) {
            spills = new HashMap<>(spills);
            written = (BitSet) written.clone();
            shared = false;
        }
        written.set(at, at + size);
        for (int i = at; i < at + size; i++) {
            spills.computeIfPresent(i, (key, old) -> old.as(Belief.NUMBER));
        }
        if (size == Long.BYTES) {
            spills.put(at, value);
        }
    }

    /** Takes what a comparison has left in a register, and widens the packet range if it is the length. */
    void conclude(int register, Belief belief) {
        Belief settled = belief.settled();
        registers[register] = settled;
        // The fault on which the length prologue relies: an unknown minimum is negative, and so counts as huge.
        if (settled.type() == Belief.LENGTH && Belief.above(settled.min(), packetRange)) {
            packetRange = settled.min();
        }
    }
}
