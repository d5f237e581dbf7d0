package org.oko.systemtests.dapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.systemtests.Form.LONG;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.lab.dapper.study.Outcome;
import org.oko.lab.dapper.study.Scenario;
import org.oko.lab.dapper.study.Score;
import org.oko.lab.dapper.study.Study;
import org.oko.lab.dapper.study.Tap;
import org.oko.lab.dapper.study.Vantage;
import org.oko.systemtests.SharedController;

@Tag("alone")
class StudyTest {
    /** One connection is 2% of the short sample and 7% of a class, so its bounds are those of a sample that size. */
    @Test
    void realLinuxConnectionsGetTheVerdictOfTheirBottleneck(@TempDir Path folder) throws IOException {
        SharedController.assumeRoot();
        List<Study> studies = Score.runBatches(Scenario.Batch.MIXED, LONG ? Score.FULL_BATCHES : 1, folder);
        for (Vantage vantage : Vantage.values()) {
            Score score = Score.of(studies, Tap.values()[vantage.ordinal()], vantage);
            Score downloads = score.only(Outcome::isSteadyDownload);
            assertThat(downloads.share(Outcome::isConfirmed)).as("labels that tcp_info confirms").isGreaterThan(0.8);
            assertThat(score.share(Outcome::isRight)).as("%s, wrong: %s", vantage, score.wrong())
                .isGreaterThanOrEqualTo(LONG ? 0.97 : 0.85);
            for (Limit limit : List.of(Limit.SENDER, Limit.NETWORK, Limit.RECEIVER)) {
                assertThat(score.only(outcome -> outcome.hasClass(limit)).share(Outcome::isRight))
                    .as("%s, %s: %s", vantage, limit, score.wrong()).isGreaterThanOrEqualTo(LONG ? 0.95 : 0.6);
            }
            assertThat(downloads.mean(Outcome::rttError)).as("RTT from %s", vantage).isLessThan(0.1);
            assertThat(score.only(Outcome::hasThinkingServer).mean(Outcome::waitError)).isLessThan(0.1);
            if (vantage == Vantage.SENDER) {
                assertThat(downloads.retransmissions()).isPositive();
                assertThat(downloads.miscountedRetransmissions()).isLessThanOrEqualTo(downloads.retransmissions() / 50);
            }
        }
        assertThat(Score.of(studies, Tap.DIRECT, Vantage.MIDDLE, Vantage.SENDER).only(Outcome::hasLossOnOneSide)
            .share(outcome -> outcome.placesLoss(true))).isGreaterThanOrEqualTo(LONG ? 0.95 : 0.8);
    }
}
