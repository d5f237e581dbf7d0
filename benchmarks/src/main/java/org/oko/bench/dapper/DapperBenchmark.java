package org.oko.bench.dapper;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.lab.Lab;
import org.oko.lab.dapper.study.Outcome;
import org.oko.lab.dapper.study.Score;
import org.oko.lab.dapper.study.Study;
import org.oko.lab.dapper.study.Vantage;
import org.oko.tools.run.Folders;

/** {@code oko bench dapper}. The method is in docs/benchmarks/dapper.md. */
public final class DapperBenchmark implements Benchmark {
    @Override
    public void run(Run run) throws IOException {
        Path folder = Folders.temporary("oko-bench-dapper");
        try {
            accuracy(run, folder);
            new CaptureSpeed(run, folder).measure();
        } finally {
            Folders.delete(folder);
        }
        new LiveLoad(run).measure();
    }

    static void accuracy(Run run, Path folder) throws IOException {
        if (!Lab.permitted()) {
            run.progress("Leaving out the accuracy study, which needs root.");
            return;
        }
        run.progress("Running real connections with known bottlenecks");
        List<Study> studies = Score.runBatches(Score.FULL_BATCHES, folder);
        for (Vantage vantage : Vantage.values()) {
            Score score = Score.of(studies, vantage);
            String where = ", seen at the " + vantage.name().toLowerCase(Locale.ROOT);
            run.atLeast("right verdicts" + where, score.count(Outcome::isRight), score.size(), "connections", 0.97);
            for (Limit limit : List.of(Limit.SENDER, Limit.NETWORK, Limit.RECEIVER)) {
                Score part = score.ofClass(limit);
                run.atLeast("right " + limit.label() + " verdicts" + where, part.count(Outcome::isRight), part.size(),
                    "connections", 0.95);
            }
            run.atMost("mean RTT error" + where, 100 * score.meanRttError(), 100, "% of the kernel's", 0.1);
            run.compare("RTT within 10%" + where, score.count(outcome -> outcome.rttError() <= 0.1), score.size(),
                "connections");
            run.atMost("miscounted retransmissions" + where, score.miscountedRetransmissions(), score.retransmissions(),
                "segments", 0.02);
            if (vantage == Vantage.SENDER) {
                run.compare("labels confirmed by tcp_info", score.count(Outcome::isConfirmed), score.size(),
                    "connections");
            }
        }
    }
}
