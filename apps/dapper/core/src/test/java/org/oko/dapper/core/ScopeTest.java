package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.oko.dapper.core.Script.EPOCH_MILLIS;
import static org.oko.dapper.core.Script.MSS;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.history.Coverage;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Rollups;
import org.oko.pipeline.Capabilities;

class ScopeTest {
    @TempDir
    Path folder;

    private Rig rig() {
        return new Rig(folder, Capabilities.EXTENDED, Config.DEFAULT);
    }

    private static Filter during(long fromSeconds, long toSeconds) {
        return new Filter(null, null, null, null, false,
            new Period(EPOCH_MILLIS + 1000 * fromSeconds, EPOCH_MILLIS + 1000 * toSeconds));
    }

    /** Twenty seconds of loss, each round sent twice, and then five of pauses. */
    private static Script lossyThenIdle() {
        Script script = new Script().handshake();
        for (int next = 0; next < 400; next += 4) {
            script.data(next, next + 1, next + 2, next + 3).after(158).data(next).after(40).ack(next + 4).after(2);
        }
        return script.rounds(400, 5, 958);
    }

    @Test
    void filtersGroupsAndExportsAgreeOnTheVerdictOfNow() {
        try (Rig rig = rig()) {
            rig.play(lossyThenIdle());
            Filter sender = new Filter(null, null, null, Limit.SENDER, false, null);
            Summary flow = rig.list(sender).getFirst();
            assertThat(flow.tally().limit()).isEqualTo(Limit.NETWORK);
            assertThat(Export.jsonLine(flow)).contains("\"limit\":\"sender\"", "\"limit_of\":\"now\"",
                "\"figures_of\":\"lifetime\"", "\"slow_ms\":" + flow.tally().slowTime() / 1000);
            assertThat(rig.dapper.rollups(new Rollups.Request(Rollups.By.SERVER, sender)).join().groups())
                .extracting(Rollups.Group::verdict).containsExactly(Limit.SENDER);
        }
    }

    @Test
    void aPeriodHasItsOwnBytesAndRetransmissionsInListsGroupsAndDetails() {
        try (Rig rig = rig()) {
            rig.play(lossyThenIdle());
            Filter period = during(5, 9);
            Summary flow = rig.list(period).getFirst();
            assertThat(flow.bytes()).isBetween(80L * MSS, 125L * MSS);
            assertThat(flow.retransmissions()).isBetween(20L, 31L);
            assertThat(rig.dapper.flow(flow.id(), 100, period.period()).join().orElseThrow().summary()).isEqualTo(flow);
            assertThat(rig.dapper.rollups(new Rollups.Request(Rollups.By.SERVER, period)).join().groups())
                .extracting(Rollups.Group::bytes).containsExactly(flow.bytes());
        }
    }

    @Test
    void burstsStayBurstsInASeriesHoweverItIsThinned() {
        Script script = new Script().handshake();
        for (int burst = 0; burst < 3; burst++) {
            script.request(80, 240L * burst * MSS).after(2).rounds(240 * burst, 60, 0).after(60_000);
        }
        List<Sample> samples = script.close(720).diagnose().stream()
            .filter(flow -> flow.summary().ends().senderIsServer()).findAny().orElseThrow().samples();
        for (List<Sample> series : List.of(samples, Sample.thin(samples, 5))) {
            assertThat(series.getFirst().startMillis()).isCloseTo(EPOCH_MILLIS + 46, within(5L));
            assertThat(series.stream().mapToLong(sample -> sample.endMillis() - sample.startMillis()).sum())
                .isCloseTo(3 * 2520, within(100L));
            assertThat(IntStream.range(1, series.size()).filter(at -> series.get(at).followsGap(series.get(at - 1))))
                .hasSize(2);
        }
    }

    @Test
    void theHistoryKnowsWhenItWasOffAndAFlowKeepsItsSharesAcrossThat() {
        try (Rig rig = rig()) {
            Script script = lossyThenIdle();
            rig.play(script);
            long network = rig.download().tally().time(Limit.NETWORK);
            rig.restartAfter(100);
            rig.play(script.at(rig.millis()).rounds(420, 20, 958));
            assertThat(rig.download().tally().time(Limit.NETWORK)).isEqualTo(network).isGreaterThan(19_000_000);
            rig.dapper.configure(Optional.empty());
            rig.pass(30);

            assertThat(rig.dapper.recorded(during(40, 100))).isEmpty();
            Filter all = during(0, 500);
            assertThat(Coverage.gaps(all.period(), rig.dapper.recorded(all), rig.millis()))
                .extracting(gap -> (gap.fromMillis() - EPOCH_MILLIS) / 1000 + " to " + (gap.toMillis() - EPOCH_MILLIS)
                / 1000)
                .containsExactly("24 to 125", "143 to 173");
        }
    }

    @Test
    void aHistoryFromBeforeCoverageWasKeptIsNotCalledUnrecorded() {
        Period past = new Period(EPOCH_MILLIS - 60_000, EPOCH_MILLIS - 30_000);
        assertThat(Coverage.gaps(past, new Coverage(folder, true, EPOCH_MILLIS).recorded(past, null), EPOCH_MILLIS))
            .isEmpty();
        assertThat(Coverage.gaps(past, new Coverage(folder, false, EPOCH_MILLIS).recorded(past, null), EPOCH_MILLIS))
            .containsExactly(past);
    }
}
