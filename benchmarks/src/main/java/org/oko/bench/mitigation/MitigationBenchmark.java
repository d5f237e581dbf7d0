package org.oko.bench.mitigation;

import java.io.IOException;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.tools.cli.FailedException;
import org.oko.tools.lab.Lab;

/** {@code ./oko bench mitigation}. The race comes first, so that its first flood is the first after boot. */
public final class MitigationBenchmark implements Benchmark {
    @Override
    public void run(Run run) throws IOException {
        if (!Lab.permitted()) {
            throw new FailedException("the mitigation benchmark makes network namespaces, which needs root");
        }
        try (App app = new App(run.controller())) {
            new Race(run, app).measure();
            new Load(run, app).measure();
        }
    }
}
