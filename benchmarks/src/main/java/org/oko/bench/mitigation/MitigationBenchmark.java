package org.oko.bench.mitigation;

import java.io.IOException;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.lab.Lab;
import org.oko.tools.run.Installation;

/** {@code ./oko bench mitigation}. The race comes first, so that its first flood is the first after boot. */
public final class MitigationBenchmark implements Benchmark {
    @Override
    public void run(Run run) throws IOException {
        if (!Lab.permitted()) {
            throw new FailedException("the mitigation benchmark makes network namespaces, which needs root");
        }
        try (App app = new App(run.controller())) {
            if (wanted("race")) {
                new Race(run, app).measure();
            }
            if (wanted("rates")) {
                new Load(run, app).compareRates();
            }
            if (wanted("cycles")) {
                new Load(run, app).cycle();
            }
            if (wanted("upstream") && Installation.environment("OKO_HOME").isPresent()) {
                new Churn(run, app).measure();
            }
        }
    }

    private static boolean wanted(String part) {
        return Installation.environment("OKO_BENCH_PART").map(part::equals).orElse(true);
    }
}
