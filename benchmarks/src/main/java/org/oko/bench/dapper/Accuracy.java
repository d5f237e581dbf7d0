package org.oko.bench.dapper;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.app.Names;
import org.oko.bench.Run;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.lab.dapper.study.Bottleneck;
import org.oko.lab.dapper.study.Outcome;
import org.oko.lab.dapper.study.Scenario;
import org.oko.lab.dapper.study.Score;
import org.oko.lab.dapper.study.Study;
import org.oko.lab.dapper.study.Tap;
import org.oko.lab.dapper.study.Vantage;

/** Real Linux connections with known bottlenecks, judged by the live Dapper from each place and through each tap. */
record Accuracy(Run run, Path folder) {
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(100);
    private static final int MOST_REPEATS = 6;
    private static final String CONNECTIONS = "connections";
    private static final String VERDICTS = "verdicts";

    void measure() throws IOException {
        run.progress("Running real connections with known bottlenecks");
        List<Study> studies = new ArrayList<>();
        for (Scenario.Batch batch : Scenario.Batch.values()) {
            studies.addAll(Score.runBatches(batch, run.quick() ? 2 : Score.FULL_BATCHES, folder));
        }
        repeatDisturbed(studies);
        run.progress("Watching them");
        Score all = new Score(List.of());
        for (Tap tap : Tap.values()) {
            Score tapped = new Score(List.of());
            for (Vantage vantage : Vantage.values()) {
                Score score = Score.of(studies, tap, vantage);
                tapped = tapped.plus(score);
                if (tap == Tap.DIRECT) {
                    figures(score, vantage);
                }
            }
            right(", " + Names.of(tap), tapped);
            all = all.plus(tapped);
        }
        kinds(all);
        run.atLeast("right verdicts in all", all.count(Outcome::isRight), all.size(), VERDICTS, 0.99);
        run.atMost("wrong culprits in all", all.count(Outcome::namesWrongCulprit), all.size(), VERDICTS, 0.003);
        twoSwitches(studies);
    }

    /** This goes by the relay's clock, before any verdict is known. */
    private void repeatDisturbed(List<Study> studies) throws IOException {
        int repeated = 0;
        for (Study study : studies) {
            if (study.longestPause().compareTo(LONGEST_PAUSE) > 0 && repeated < MOST_REPEATS) {
                study.run();
                repeated++;
            }
        }
        run.compare("batches run again because the machine held the relay up", repeated, studies.size(), "batches");
    }

    private void right(String which, Score score) {
        run.compare("right verdicts" + which, score.count(Outcome::isRight), score.size(), VERDICTS);
    }

    private void figures(Score score, Vantage vantage) {
        String where = ", seen at the " + Names.of(vantage);
        right(where, score);
        score.wrong().forEach(outcome -> run.progress("Wrong" + where + ": " + outcome));
        Score downloads = score.only(Outcome::isSteadyDownload);
        run.atMost("mean RTT error" + where, 100 * downloads.mean(Outcome::rttError), 100, "% of the kernel's", 0.1);
        run.atMost("mean error of the server's wait" + where,
            100 * score.only(Outcome::hasThinkingServer).mean(Outcome::waitError), 100, "% of the server's", 0.1);
        run.atMost("miscounted retransmissions" + where, downloads.miscountedRetransmissions(),
            downloads.retransmissions(), "segments", 0.02);
        if (vantage == Vantage.SENDER) {
            run.compare("labels confirmed by tcp_info", downloads.count(Outcome::isConfirmed), downloads.size(),
                CONNECTIONS);
        }
    }

    private void kinds(Score all) {
        for (Limit limit : List.of(Limit.SENDER, Limit.NETWORK, Limit.RECEIVER)) {
            Score part = all.only(outcome -> outcome.hasClass(limit));
            run.atLeast("right " + limit.label() + " verdicts", part.count(Outcome::isRight), part.size(), VERDICTS,
                0.95);
        }
        right(", slow paths' downloads", all.only(one -> one.isSteadyDownload() && !isFast(one)));
        right(", fast paths", all.only(Accuracy::isFast));
        right(", short requests", all.only(one -> one.hasThinkingServer() || is(one, Bottleneck.ROUND_TRIPS)));
        right(", outages", all.only(one -> is(one, Bottleneck.OUTAGE)));
        right(", black holes and failed openings", all.only(one -> one.scenario().first().cause().isPresent()));
    }

    private static boolean is(Outcome outcome, Bottleneck kind) {
        return outcome.scenario().first() == kind;
    }

    private static boolean isFast(Outcome outcome) {
        return outcome.scenario().batch() == Scenario.Batch.FAST;
    }

    private void twoSwitches(List<Study> studies) throws IOException {
        long placed = 0;
        long lossy = 0;
        for (Vantage other : List.of(Vantage.SENDER, Vantage.RECEIVER)) {
            Score score = Score.of(studies, Tap.DIRECT, Vantage.MIDDLE, other);
            right(", listed once from the middle and the " + Names.of(other), score);
            Score losing = score.only(Outcome::hasLossOnOneSide);
            placed += losing.count(outcome -> outcome.placesLoss(other == Vantage.SENDER));
            lossy += losing.size();
        }
        run.atLeast("loss placed on the right side of two switches", placed, lossy, CONNECTIONS, 0.95);
    }
}
