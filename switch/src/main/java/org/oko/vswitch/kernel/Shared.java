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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.oko.bpf.Alu;
import org.oko.bpf.Cond;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.FixedCode;
import org.oko.vswitch.kernel.sys.FixedCode.Binding;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Words;
import org.oko.vswitch.ports.PortUse;

/**
 * The maps that all of a datapath's programs use, and the pieces of code that reach into them. Counters, marks and the
 * ring pass from agent to agent. The programs and their control block are each agent's own, so that a new agent builds
 * its whole datapath beside the one that still forwards.
 */
final class Shared implements AutoCloseable {
    /** Starts the name of each pin whose layout is ours. Change it with the layout, and upgrades leave them behind. */
    static final String VERSION = "v1-";

    // Offsets in the block of marks.
    /** What to add to the kernel's monotonic clock. */
    static final int CLOCK_OFFSET = 0;
    /** In its lowest bit, the slot of the prefix maps that a packet that comes now will search. */
    static final int PREFIX_TURN = 8;
    static final int MARKS = 65_600;

    /** Each stage and the selector may have an old and a new program at once. */
    private static final int SLOTS = Control.FIRST_STAGE_SLOT + 2 * (Control.MAX_STAGES + 1);
    private static final int PROGRAM_IDS = 1 << 16;
    private static final int RING_BYTES = 4 << 20;

    private final Hook hook;
    private final MapHandle cpus;
    private final MapHandle drafts;
    private final MapHandle marks;
    private final KernelTenants tenants = new KernelTenants(possibleCpus());
    private final MapHandle programs;
    private final MapHandle ring;
    private final Control control = new Control();
    private final DeviceGroups groups;
    private final ByteBuffer cpuMemory;
    private final ByteBuffer marksMemory;
    private final Map<String, Binding> bindings;
    private final Map<Integer, Integer> fixedPrograms = new HashMap<>();

    Shared(DatapathProvider.Config config, Pins pins) throws IOException {
        hook = config.xdp() ? Hook.XDP : Hook.TC;
        cpus = pins.map(VERSION + "cpus", "oko_cpus", Shape.memory(Scratch.SIZE, possibleCpus()));
        drafts = MapHandle.create("oko_drafts", Shape.memory(FixedCode.number("sizeof.draft"), possibleCpus()));
        marks = pins.map(VERSION + "control", "oko_marks", Shape.memory(MARKS + PROGRAM_IDS * Integer.BYTES, 1));
        programs = pins.map("programs-" + UUID.randomUUID(), "oko_programs",
            Shape.table(MapHandle.PROGRAM_ARRAY, SLOTS));
        ring = pins.map(VERSION + "ring", "oko_ring", new Shape(MapHandle.RING, 0, 0, RING_BYTES, 0));
        groups = new DeviceGroups(config.xdp() ? PortUse.XDP.maxPorts() : 1);
        cpuMemory = cpus.memory();
        marksMemory = marks.memory();
        bindings = Map.of("cpus", Binding.map(cpus), "drafts", Binding.map(drafts), "programs", Binding.map(programs),
            "ring", Binding.map(ring), "groups", Binding.map(groups.map()), "control", Binding.memory(control.map()),
            "at_xdp", Binding.flag(config.xdp()), "learns", Binding.flag(config.normal() == Normal.LEARNING),
            "host_mode", Binding.flag(config.normal() == Normal.HOST), "meters", Binding.map(tenants.meters()));
    }

    static int possibleCpus() throws IOException {
        String[] numbers = Files.readString(Path.of("/sys/devices/system/cpu/possible")).strip().split("\\D");
        return Integer.parseInt(numbers[numbers.length - 1]) + 1;
    }

    Hook hook() {
        return hook;
    }

    /** Starts a program that belongs to no port. */
    Code code() {
        return code(0);
    }

    Code code(int port) {
        Map<String, Binding> all = new HashMap<>(bindings);
        all.put("port", Binding.number(port));
        return new Code(all);
    }

    Control control() {
        return control;
    }

    KernelTenants tenants() {
        return tenants;
    }

    DeviceGroups groups() {
        return groups;
    }

    MapHandle marks() {
        return marks;
    }

    /** Puts a program where others can jump to it. */
    void install(int slot, ProgramHandle program) {
        programs.put(MapHandle.ints(slot), MapHandle.ints(program.descriptor()));
    }

    /** Most switches have no program that answers, and are spared the editor's load. */
    void requireEditor() {
        require(Control.EDITOR_SLOT, "take_draft", "oko_editor");
    }

    /** Returns how many instructions the verifier went through. */
    int requireTenants() {
        return require(Control.TENANTS_SLOT, "serve_tenants", "oko_tenants");
    }

    private synchronized int require(int slot, String function, String name) {
        return fixedPrograms.computeIfAbsent(slot, absent -> {
            Code code = code();
            code.call(function).exit();
            try (ProgramHandle program = ProgramHandle.load(hook, name, code)) {
                install(slot, program);
                return program.verifiedInstructions();
            }
        });
    }

    void uninstall(int slot) {
        programs.delete(MapHandle.ints(slot));
    }

    MapHandle ring() {
        return ring;
    }

    ByteBuffer marksMemory() {
        return marksMemory;
    }

    /** The sum over all CPUs of the counter at an offset in {@link Scratch}. */
    long total(int offset) {
        long total = 0;
        for (int cpu = 0; cpu < cpus.shape().entries(); cpu++) {
            total += (long) Words.LONGS.getOpaque(cpuMemory, cpu * cpus.stride() + offset);
        }
        return total;
    }

    RuleStats counted(int offset) {
        return new RuleStats(total(offset), total(offset + Long.BYTES));
    }

    /** Clears the packets and bytes at an offset, which no program counts any more. */
    void clearCounter(int offset) {
        for (int cpu = 0; cpu < cpus.shape().entries(); cpu++) {
            cpuMemory.put(cpu * cpus.stride() + offset, new byte[Scratch.COUNTER_SIZE]);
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
            code.address(R1, marks, CLOCK_OFFSET).load(8, R1, R1, 0).alu(Alu.ADD, R0, R1)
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
        List.of(cpus, drafts, marks, programs, ring).forEach(MapHandle::close);
        tenants.close();
        control.close();
        groups.close();
    }
}
