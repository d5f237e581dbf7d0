package org.oko.bench.mitigation;

import java.io.IOException;
import java.util.List;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.lab.Lab;
import org.oko.tools.run.Installation;

/** {@code ./oko bench mitigation} and {@code ./oko bench floods}. {@code OKO_BENCH_PART} picks one part of either. */
public final class MitigationBenchmark implements Benchmark {
    private final List<String> parts;

    private MitigationBenchmark(String... usual) {
        parts = Installation.environment("OKO_BENCH_PART").map(List::of).orElse(List.of(usual));
    }

    /** How soon a flood is stopped. */
    public static Benchmark race() {
        return new MitigationBenchmark("race");
    }

    /** What floods cost the controller and the switch. */
    public static Benchmark floods() {
        return new MitigationBenchmark("rates", "cycles", "upstream");
    }

    @Override
    public void run(Run run) throws IOException {
        if (!Lab.permitted()) {
            throw new FailedException("the mitigation benchmark makes network namespaces, which needs root");
        }
        try (App app = new App(run.controller())) {
            if (parts.contains("race")) {
                new Race(run, app).measure();
            }
            if (parts.contains("rates")) {
                new Load(run, app).compareRates();
            }
            if (parts.contains("cycles")) {
                new Load(run, app).cycle();
            }
            if (parts.contains("upstream") && Installation.environment("OKO_HOME").isPresent()) {
                new Churn(run, app).measure();
            }
        }
    }
}
