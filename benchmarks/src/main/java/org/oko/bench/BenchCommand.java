package org.oko.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.oko.bench.compile.CompileBenchmark;
import org.oko.bench.dapper.DapperBenchmark;
import org.oko.bench.firewall.FirewallBenchmark;
import org.oko.bench.isolation.IsolationBenchmark;
import org.oko.bench.kernel.CookiesBenchmark;
import org.oko.bench.kernel.KernelBenchmark;
import org.oko.bench.kernel.SetsBenchmark;
import org.oko.bench.mitigation.MitigationBenchmark;
import org.oko.bench.offload.OffloadBenchmark;
import org.oko.bench.plugin.PluginBenchmark;
import org.oko.bench.scale.ScaleBenchmark;
import org.oko.bench.vswitch.SwitchBenchmark;
import org.oko.cli.BadInputException;
import org.oko.cli.FailedException;
import org.oko.cli.Output;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Run benchmarks beside their peers. A missed target is reported, and is no failure.")
public final class BenchCommand implements Callable<Integer> {
    private static final List<String> NAMES = List.of("compile", "plugin", "switch", "mitigation", "floods",
        "cookies", "firewall", "dapper", "kernel", "sets", "isolation", "offload", "scale");
    private static final List<String> PARTS = List.of("dapper-accuracy", "dapper-capture", "dapper-live");

    @Mixin
    private final Output output = new Output();
    @Parameters(paramLabel = "NAME", description = "compile, plugin, switch, mitigation, floods, cookies, firewall, "
        + "dapper, kernel, sets, isolation, offload or scale. Default: all. "
        + "The parts of dapper are dapper-accuracy, dapper-capture and dapper-live.")
    private List<String> names = new ArrayList<>();
    @Option(names = "--quick", description = "Use fewer repetitions.")
    private boolean quick;
    @Option(names = "--state", paramLabel = "DIR",
        description = "Use the controller in this state folder, and replace its config, instead of booting one.")
    private Optional<Path> state = Optional.empty();

    @Override
    public Integer call() throws Exception {
        for (String name : names) {
            if (!NAMES.contains(name) && !PARTS.contains(name)) {
                throw new BadInputException("there is no benchmark '" + name + "'; choose from " + NAMES);
            }
        }
        int status = 0;
        for (String name : names.isEmpty() ? NAMES : names) {
            try (var run = new Run(output, state, quick)) {
                load(name).run(run);
            } catch (FailedException e) {
                output.progress("oko bench " + name + ": " + e.getMessage());
                status = 1;
            }
        }
        return status;
    }

    private static Benchmark load(String name) {
        return switch (name) {
            case "compile" -> new CompileBenchmark();
            case "plugin" -> new PluginBenchmark();
            case "switch" -> new SwitchBenchmark();
            case "mitigation" -> MitigationBenchmark.race();
            case "floods" -> MitigationBenchmark.floods();
            case "cookies" -> new CookiesBenchmark();
            case "firewall" -> new FirewallBenchmark();
            case "dapper" -> new DapperBenchmark();
            case "dapper-accuracy" -> DapperBenchmark::accuracy;
            case "dapper-capture" -> DapperBenchmark::capture;
            case "dapper-live" -> DapperBenchmark::live;
            case "kernel" -> new KernelBenchmark();
            case "sets" -> new SetsBenchmark();
            case "isolation" -> new IsolationBenchmark();
            case "offload" -> new OffloadBenchmark();
            case "scale" -> new ScaleBenchmark();
            default -> throw new IllegalArgumentException(name);
        };
    }
}
