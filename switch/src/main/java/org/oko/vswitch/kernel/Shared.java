package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R4;
import static org.oko.bpf.Insn.R6;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.oko.bpf.Alu;
import org.oko.bpf.Cond;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;
import org.oko.vswitch.kernel.sys.Words;

/** The maps that all of a datapath's programs use, and the pieces of code that reach into them. */
final class Shared implements AutoCloseable {
    /** Starts the name of each pin whose layout is ours. Change it with the layout, and upgrades leave them behind. */
    static final String VERSION = "v1-";
    /** The index of the tables' program among the filter programs, whose ids start at 1. */
    static final int TABLES_PROGRAM = 0;
    static final int STATION_BITS = 12;

    // Offsets in the control block.
    /** What to add to the kernel's monotonic clock. */
    static final int CLOCK_OFFSET = 0;
    /** The port, its bit, the origin and the time of the frame that the agent is running. */
    static final int INJECTED = 8;
    static final int STATIONS = 64;
    static final int MARKS = STATIONS + (16 << STATION_BITS);

    private static final int PROGRAM_IDS = 1 << 16;
    private static final int RING_BYTES = 4 << 20;

    private final Hook hook;
    private final MapHandle cpus;
    private final MapHandle control;
    private final MapHandle programs;
    private final MapHandle ring;
    private final ByteBuffer cpuMemory;
    private final ByteBuffer controlMemory;

    Shared(Hook hook, Pins pins) throws IOException {
        this.hook = hook;
        cpus = pins.map(VERSION + "cpus", "oko_cpus", Shape.memory(Scratch.SIZE, possibleCpus()));
        control = pins.map(VERSION + "control", "oko_control", Shape.memory(MARKS + PROGRAM_IDS * Integer.BYTES, 1));
        programs = pins.map(VERSION + "programs-" + hook.label(), "oko_programs",
            Shape.table(MapHandle.PROGRAM_ARRAY, PROGRAM_IDS));
        ring = pins.map(VERSION + "ring", "oko_ring", new Shape(MapHandle.RING, 0, 0, RING_BYTES, 0));
        cpuMemory = cpus.memory();
        controlMemory = control.memory();
    }

    static int possibleCpus() throws IOException {
        String[] numbers = Files.readString(Path.of("/sys/devices/system/cpu/possible")).strip().split("\\D");
        return Integer.parseInt(numbers[numbers.length - 1]) + 1;
    }

    Hook hook() {
        return hook;
    }

    MapHandle control() {
        return control;
    }

    MapHandle programs() {
        return programs;
    }

    MapHandle ring() {
        return ring;
    }

    ByteBuffer controlMemory() {
        return controlMemory;
    }

    /** The sum over all CPUs of the counter at an offset in {@link Scratch}. */
    long total(int offset) {
        long total = 0;
        for (int cpu = 0; cpu < cpus.shape().entries(); cpu++) {
            total += (long) Words.LONGS.getOpaque(cpuMemory, cpu * cpus.stride() + offset);
        }
        return total;
    }

    /** Clears a counter that no program uses any more. */
    void clearCounter(int slot) {
        for (int cpu = 0; cpu < cpus.shape().entries(); cpu++) {
            cpuMemory.put(cpu * cpus.stride() + Scratch.counter(slot), new byte[Scratch.COUNTER_SIZE]);
        }
    }

    /** Leaves this CPU's scratch block in r0. It uses 4 bytes of stack at the given offset. */
    void findScratch(Code code, int stack) {
        code.helper(Code.PROCESSOR).store(4, R10, stack, R0);
        code.map(R1, cpus);
        code.point(R2, R10, stack);
        code.helper(Code.LOOKUP);
        code.when(Cond.EQ, R0, 0, () -> code.returning(hook.drop()));
    }

    /** Leaves the time in r0. The clock is read once a packet. The scratch block is in r6, r7, r8 or r9. */
    void now(Code code, int scratch) {
        code.asm().load(8, R0, scratch, Scratch.NOW);
        code.when(Cond.EQ, R0, 0, () -> {
            code.helper(Code.MONOTONIC_TIME);
            code.address(R1, control, CLOCK_OFFSET).load(8, R1, R1, 0).alu(Alu.ADD, R0, R1)
                .store(8, scratch, Scratch.NOW, R0);
        });
    }

    /** Sends the r3 bytes at r2 to the agent, or counts their loss. The scratch block is in r6. */
    void report(Code code) {
        code.map(R1, ring).movImm(R4, 0);
        code.helper(Code.RING_OUTPUT);
        code.when(Cond.NE, R0, 0, () -> increment(code, R6, Scratch.Loss.RING_BUFFER_FULL.offset()));
    }

    /** Goes on in another program, with the context in r1. If there is none, the next instruction runs. */
    void jumpTo(Code code, int program) {
        code.map(R2, programs).movImm(R3, program);
        code.helper(Code.TAIL_CALL);
    }

    /** Adds 1 to a counter of this CPU's, using r0. */
    static void increment(Code code, int base, int offset) {
        code.asm().load(8, R0, base, offset).aluImm(Alu.ADD, R0, 1).store(8, base, offset, R0);
    }

    /** Counts the packet and its bytes, using r0 and r2. The scratch block is in r6. */
    static void countPacket(Code code, int base, int offset) {
        increment(code, base, offset);
        code.asm().load(8, R0, base, offset + Long.BYTES).load(8, R2, R6, Scratch.LENGTH).alu(Alu.ADD, R0, R2)
            .store(8, base, offset + Long.BYTES, R0);
    }

    @Override
    public void close() {
        List.of(cpus, control, programs, ring).forEach(MapHandle::close);
    }
}
