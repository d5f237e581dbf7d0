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
import org.oko.lab.dapper.study.Score;
import org.oko.lab.dapper.study.Study;
import org.oko.lab.dapper.study.Vantage;
import org.oko.systemtests.SharedController;

@Tag("alone")
class StudyTest {
    /** One connection is 4% of the short sample and 11% of a class, so its bounds are those of a sample that size. */
    @Test
    void realLinuxConnectionsGetTheVerdictOfTheirBottleneck(@TempDir Path folder) throws IOException {
        SharedController.assumeRoot();
        List<Study> studies = Score.runBatches(LONG ? Score.FULL_BATCHES : 1, folder);
        for (Vantage vantage : Vantage.values()) {
            Score score = Score.of(studies, vantage);
            assertThat(score.share(Outcome::isConfirmed)).as("labels that tcp_info confirms").isGreaterThan(0.8);
            assertThat(score.share(Outcome::isRight)).as("%s, wrong: %s", vantage, score.wrong())
                .isGreaterThanOrEqualTo(LONG ? 0.97 : 0.8);
            for (Limit limit : List.of(Limit.SENDER, Limit.NETWORK, Limit.RECEIVER)) {
                assertThat(score.ofClass(limit).share(Outcome::isRight)).as("%s, %s: %s", vantage, limit, score.wrong())
                    .isGreaterThanOrEqualTo(LONG ? 0.95 : 0.6);
            }
            assertThat(score.meanRttError()).as("RTT from %s", vantage).isLessThan(0.1);
        }
        Score atSender = Score.of(studies, Vantage.SENDER);
        assertThat(atSender.retransmissions()).isPositive();
        assertThat(atSender.miscountedRetransmissions()).isLessThanOrEqualTo(atSender.retransmissions() / 50);
    }
}
