package org.oko.vswitch.kernel;

import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;
import static org.oko.bpf.Insn.R6;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.oko.bpf.Alu;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.WallClock;
import org.oko.vswitch.kernel.sys.Code;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Wire;
import org.oko.vswitch.ports.Interfaces;
import org.oko.vswitch.ports.PortUse;

/** Puts the kernel datapath on Linux interfaces, once it has checked that the machine can run it. */
public final class KernelProvider implements DatapathProvider {
    /** The oldest that is tested. The datapath uses nothing that came after 6.0. */
    private static final int[] OLDEST_KERNEL = {6, 1};
    /** The counters of all CPUs have to fit one buffer. */
    private static final int MAX_CPUS = Integer.MAX_VALUE / Scratch.SIZE;

    @Override
    public Datapath.Kind kind() {
        return Datapath.Kind.KERNEL;
    }

    @Override
    public List<String> preflight(Config config) {
        List<String> problems = new ArrayList<>(systemProblems(System.getProperty("os.name"),
            System.getProperty("os.arch"), System.getProperty("os.version")));
        if (!problems.isEmpty()) {
            return problems;
        }
        if (config.state() != null && !Files.isDirectory(Pins.FILE_SYSTEM)) {
            problems.add("There is no " + Pins.FILE_SYSTEM + ", where the state that outlives the agent is pinned");
        }
        problems.addAll(Interfaces.problemsOf(config, useOf(config)));
        try {
            new Wire().close();
            probe(config.xdp() ? Hook.XDP : Hook.TC, problems);
        } catch (KernelException e) {
            problems.add(e.getMessage() + (e.errno() == KernelException.EPERM
                ? ". Run it as root" : ""));
        } catch (IOException e) {
            problems.add("Cannot count the CPUs: " + e.getMessage());
        }
        return problems;
    }

    @Override
    public Datapath open(Config config) throws DatapathException {
        List<String> problems = preflight(config);
        if (!problems.isEmpty()) {
            throw new DatapathException(String.join("\n", problems));
        }
        return KernelDatapath.open(config, WallClock.SYSTEM);
    }

    @Override
    public void detach(Path state) throws DatapathException {
        KernelDatapath.detach(state);
    }

    static List<String> systemProblems(String system, String processor, String version) {
        if (!system.equals("Linux") || !processor.matches("amd64|aarch64")) {
            return List.of("The kernel datapath needs Linux on x86-64 or arm64, not " + system + " on " + processor);
        }
        Matcher numbers = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})").matcher(version);
        if (numbers.lookingAt() && Arrays.compare(new int[] {Integer.parseInt(numbers.group(1)),
            Integer.parseInt(numbers.group(2))}, OLDEST_KERNEL) < 0) {
            return List.of("The kernel datapath needs Linux 6.1 or later, not " + version);
        }
        return List.of();
    }

    static PortUse useOf(Config config) {
        return config.normal() == Normal.HOST ? PortUse.HOST : config.xdp() ? PortUse.XDP : PortUse.TC;
    }

    /** Loads a program that needs what ours do: a jump from inside a function, and subtracting pointers. */
    private static void probe(Hook hook, List<String> problems) throws IOException {
        try (MapHandle programs = MapHandle.create("oko_probe", MapHandle.Shape.table(MapHandle.PROGRAM_ARRAY, 1))) {
            Code code = new Code(Map.of());
            code.asm().mov(R6, R10).alu(Alu.SUB, R6, R10);
            code.call("jump", () -> {
                code.map(R2, programs).movImm(R3, 0);
                code.helper(Code.TAIL_CALL);
                code.returning(0);
            }).exit();
            ProgramHandle.load(hook, "oko_probe", code).close();
        }
        if (Shared.possibleCpus() > MAX_CPUS) {
            problems.add("The kernel datapath runs on at most " + MAX_CPUS + " CPUs");
        }
        if (!Posix.awaitRunningPrograms()) {
            problems.add("The kernel has no global membarrier(2), by which a change of rules is confirmed; it lacks "
                + "CONFIG_MEMBARRIER or runs with nohz_full");
        }
    }
}
