package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.oko.dapper.core.Script.EPOCH_MILLIS;
import static org.oko.dapper.core.Script.MSS;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Phases;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Services;
import org.oko.packet.Headers;
import org.oko.pipeline.Capabilities;

class RequestTest {
    @TempDir
    Path folder;

    private Rig rig() {
        return new Rig(folder, Capabilities.EXTENDED, Config.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource({"2, true", "2, false", "6, true", "60, true", "500, true"})
    void aServerThatSleepsIsSlowToAnswerLiveWithDefaultSettings(int kilobytes, boolean closes) {
        try (Rig rig = rig()) {
            Script script = new Script().handshake().request(80, 0).after(40);
            script.add(script.down(0)).after(7962);
            int sent = 0;
            for (int flight = 10; sent < kilobytes; flight = Math.min(100, 2 * flight)) {
                int end = Math.min(kilobytes, sent + flight);
                script.data(IntStream.range(sent, end).toArray()).after(40).ack(end).after(2);
                sent = end;
            }
            rig.play(closes ? script.close(sent) : script.tail(sent));
            rig.pass(5);
            Summary flow = rig.download();
            assertThat(flow.verdict().cause()).isEqualTo(Cause.SLOW_ANSWER);
            assertThat(flow.tally().slowTime()).isBetween(7_900_000L, 8_600_000L);
            assertThat(flow.figures().phases().serverWait()).isCloseTo(8_000_000, within(5000L));
        }
    }

    @ParameterizedTest
    @CsvSource({"true", "false"})
    void theTimeOfAConnectionIsSplitFromItsFirstPacketOnEitherKindOfSwitch(boolean upstream) {
        try (Rig rig = new Rig(folder, upstream ? Capabilities.UPSTREAM : Capabilities.EXTENDED, Config.DEFAULT)) {
            rig.play(new Script().handshake().request(80, 0).after(2 + 100).answer(0, 500).after(700).request(80, 500)
                .after(2 + 30).answer(500, 500).close(1));
            rig.pass(2);
            Phases phases = rig.download().figures().phases();
            assertThat(phases.connecting()).isCloseTo(42_000, within(100L));
            assertThat(phases.serverWait()).isCloseTo(130_000, within(1000L));
            assertThat(phases.clientWait()).isCloseTo(702_000, within(1000L));
            assertThat(rig.list(Filter.LIVE)).as("no wait passes for a round trip").hasSize(2)
                .allSatisfy(flow -> assertThat(flow.rtt()).isCloseTo(42_000, within(1000L)));
            assertThat(phases.total()).isCloseTo(42_000 + 2000 + 142_000 + 700_000 + 72_000 + 42_000, within(100L));
        }
    }

    @Test
    void aConnectionThatNeverOpensSaysWhyAndALoneSynIsNothing() {
        try (Rig rig = rig()) {
            Script refused = new Script("10.0.0.1", 1024, "198.51.100.1", 0).syn(MSS).after(2);
            rig.play(refused.add(refused.down(0).flags(Headers.RST | Headers.ACK)));
            rig.play(new Script("10.0.0.2", 1024, "198.51.100.1", 0).at(rig.millis()).syn(MSS));
            Script unanswered = new Script("10.0.0.3", 1024, "198.51.100.1", 0).at(rig.millis());
            rig.play(unanswered.syn(MSS).after(1000).syn(MSS).after(2000).syn(MSS));
            rig.pass(5);
            assertThat(rig.list(new Filter(null, null, null, null, false, null, null, true)))
                .extracting(flow -> flow.ends().src() + " " + flow.figures().opening() + " " + flow.verdict().cause())
                .containsExactlyInAnyOrder("10.0.0.1 REFUSED REFUSED", "10.0.0.3 NO_ANSWER NO_ANSWER");
            assertThat(rig.list(Filter.SLOW_NOW)).singleElement()
                .satisfies(flow -> assertThat(flow.tally().slowTime()).isCloseTo(3_000_000, within(100L)));

            rig.play(unanswered.at(rig.millis()).handshake());
            rig.pass(5);
            assertThat(rig.dapper.overview().unopened()).as("it has opened after all").isEqualTo(1);
            assertThat(rig.list(Filter.SLOW_NOW)).isEmpty();
        }
    }

    @Test
    void aConnectionThatHasSaidAllAndStaysOpenIsNotSlow() {
        try (Rig rig = rig()) {
            rig.play(new Script().handshake().request(80, 0).after(2).answer(0, 500));
            Script halfClosed = new Script("10.0.0.1", 1024, "198.51.100.1", 0).at(rig.millis()).handshake()
                .rounds(0, 5, 0);
            rig.play(halfClosed);
            rig.pass(10);
            rig.play(halfClosed.at(rig.millis()).add(halfClosed.down(20 * MSS).flags(Headers.FIN | Headers.ACK)));
            rig.pass(20);
            assertThat(rig.list(Filter.LIVE)).hasSize(3).noneMatch(Summary::slow);
        }
    }

    @Test
    void aScanIsReportedOnlyUpToItsQuota() {
        try (Rig rig = rig()) {
            for (int port = 1024; port < 1524; port++) {
                Script script = new Script("10.0.0.1", port, "198.51.100.1", 0).syn(MSS);
                rig.play(script.add(script.down(0).flags(Headers.RST | Headers.ACK)));
            }
            rig.pass(2);
            assertThat(rig.list(Filter.LIVE)).hasSize(20);
            assertThat(rig.report.switches().getFirst().totals().unreportedOpenings()).isEqualTo(480);
        }
    }

    @Test
    void aBlackHoleIsSeenFromBothItsSides() {
        Script before = new Script().handshake(1460).request(80, 0).after(2);
        for (int pause = 250; pause <= 4000; pause *= 2) {
            before.add(before.down(0).payload(1460)).after(pause);
        }
        assertThat(before.download().verdict()).isEqualTo(new Verdict(Cause.BLACK_HOLE, 1460, 0));
        try (Rig rig = rig()) {
            Script behind = new Script().handshake(1460).request(80, 0).after(2);
            rig.play(behind.add(behind.down(2920).payload(300)).after(40).ack(0));
            rig.pass(10);
            assertThat(rig.download().verdict().cause()).isEqualTo(Cause.BLACK_HOLE);
        }
    }

    @Test
    void aServicesPercentilesFollowItsAnswersThroughTime() {
        try (Rig rig = rig()) {
            for (int i = 0; i < 200; i++) {
                Script script = new Script("10.0.0.1", 1024 + i, "198.51.100.1", 0).at(EPOCH_MILLIS + 1000L * i);
                rig.play(script.handshake().request(80, 0).after(2 + (i < 100 ? i + 1 : 600)).answer(0, MSS).close(1));
            }
            Services.Request request = new Services.Request(
                new Filter(null, null, null, null, false, new Period(EPOCH_MILLIS, EPOCH_MILLIS + 200_000)), 2, 5);
            rig.pass(2);
            Services.Service service = rig.dapper.services(request).join().services().getFirst();
            assertThat(service.name()).isEqualTo("198.51.100.1:443");
            assertThat(service.total().waits().size()).isEqualTo(200);
            assertThat(service.steps().get(0).waits().percentile(50)).isCloseTo(50_000, withinPercentage(2));
            assertThat(service.steps().get(0).waits().percentile(90)).isCloseTo(90_000, withinPercentage(2));
            assertThat(service.steps().get(1).waits().percentile(50)).isCloseTo(600_000, withinPercentage(2));
            assertThat(service.total().rtts().percentile(99)).isCloseTo(42_000, withinPercentage(2));
        }
    }
}
