package org.oko.bench.dapper;

import java.io.IOException;
import java.nio.file.Path;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.lab.Lab;
import org.oko.tools.run.Folders;

/** {@code oko bench dapper}. The method is in docs/benchmarks/dapper.md. */
public final class DapperBenchmark implements Benchmark {
    @Override
    public void run(Run run) throws IOException {
        accuracy(run);
        capture(run);
        live(run);
    }

    public static void accuracy(Run run) throws IOException {
        if (!Lab.permitted()) {
            run.progress("Leaving out the accuracy study, which needs root.");
            return;
        }
        Path folder = Folders.temporary("oko-bench-dapper");
        try {
            new Accuracy(run, folder).measure();
        } finally {
            Folders.delete(folder);
        }
    }

    public static void capture(Run run) throws IOException {
        Path folder = Folders.temporary("oko-bench-dapper");
        try {
            new CaptureSpeed(run, folder).measure();
        } finally {
            Folders.delete(folder);
        }
    }

    public static void live(Run run) {
        new LiveLoad(run).measure();
    }
}
