package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.dapper.core.Script.MSS;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.query.Export;
import org.oko.packet.Headers;
import org.oko.packet.TcpOptions;

class VerdictTest {
    private static Verdict verdict(Script script) {
        return script.download().tally().verdict();
    }

    @Test
    void aSenderThatPausesHasLittleToSend() {
        assertThat(verdict(new Script().handshake().rounds(0, 20, 126)).sentence())
            .startsWith("The sender had nothing in flight 7");
    }

    @Test
    void aServerThatThinksIsSlowToAnswer() {
        Script script = new Script().handshake().request(200, 0).after(3000).rounds(0, 1, 0).close(4);
        assertThat(script.download()).satisfies(flow -> {
            assertThat(flow.tally().verdict().cause()).isEqualTo(Cause.SLOW_ANSWER);
            assertThat(flow.tally().slowTime()).isGreaterThan(2_900_000);
        });
    }

    @Test
    void aSteadySmallFlightOnAFreePathIsTheSendersOwnLimit() {
        assertThat(verdict(new Script().handshake().rounds(0, 100, 0)).sentence())
            .startsWith("The sender kept only 4 kB in flight of the 128 kB");
    }

    @Test
    void theSameFlightInAWindowOfItsSizeIsTheReceiversLimit() {
        Script script = new Script().handshake();
        for (int next = 0; next < 400; next += 4) {
            script.data(next, next + 1, next + 2, next + 3).after(40).add(script.up((next + 4L) * MSS).window(32))
                .after(2);
        }
        assertThat(verdict(script).cause()).isEqualTo(Cause.SMALL_WINDOW);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSmallWindowWhoseOneAckComesLateIsNoQueue(boolean stamps) {
        Script script = stamps ? new Script().stampedHandshake() : new Script().handshake();
        for (int next = 0; next < 300; next += 6) {
            long acked = (next + 6L) * MSS;
            script.data(next, next + 1, next + 2, next + 3, next + 4, next + 5).after(200)
                .add((stamps ? script.echoing(acked, 200) : script.up(acked)).window(47)).after(2);
        }
        assertThat(verdict(script).cause()).isEqualTo(Cause.SMALL_WINDOW);
    }

    @Test
    void aLateFinAddsNothingToTheTimeline() {
        List<Sample> open = new Script().handshake().rounds(0, 10, 0).diagnose().getFirst().samples();
        assertThat(new Script().handshake().rounds(0, 10, 0).after(2000).ack(40).after(180_000).close(40).diagnose()
            .getFirst().samples()).map(Sample::goodputBytes).doesNotContain(1L).hasSameSizeAs(open);
    }

    @Test
    void aStandingQueueIsAFullLink() {
        Script script = new Script().handshake().data(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        for (int next = 10; next < 400; next++) {
            script.after(10).ack(next - 9).after(2).data(next);
        }
        assertThat(verdict(script).cause()).isEqualTo(Cause.QUEUE);
    }

    @Test
    void ecnMarksAreCongestion() {
        Script script = new Script().handshake();
        for (int next = 0; next < 400; next += 20) {
            script.rounds(next, 5, 0).add(script.up((next + 20L) * MSS).flags(Headers.ACK | Headers.ECE));
        }
        assertThat(verdict(script).cause()).isEqualTo(Cause.CONGESTION_MARKS);
    }

    @Test
    void aWindowThatCreepsUpLongAfterALossIsStillTheNetworksLimit() {
        Script script = new Script().handshake().rounds(0, 3, 0).data(12).after(300).data(12)
            .after(40).ack(13).after(2);
        int next = 13;
        for (int round = 0; round < 400; round++) {
            for (int sent = 0; sent < 4 + round / 10; sent++) {
                script.data(next++);
            }
            script.after(40).ack(next).after(2);
        }
        assertThat(script.download().tally().percent(Limit.NETWORK)).isGreaterThan(95);
    }

    @Test
    void aSenderThatPacesItselfAtWhatAPolicerLetThroughIsHeldBackByTheNetwork() {
        assertThat(afterLossyRounds(160).cause()).isEqualTo(Cause.POLICED);
        assertThat(afterLossyRounds(4000).cause()).isEqualTo(Cause.LITTLE_TO_SEND);
    }

    /** Each of 15 rounds takes 200 ms, because it is lost once. Rounds without loss follow, each after a pause. */
    private static Verdict afterLossyRounds(double pauseMillis) {
        Script script = new Script().handshake();
        for (int next = 0; next < 60; next += 4) {
            script.data(next, next + 1, next + 2, next + 3).after(158).data(next, next + 1, next + 2, next + 3)
                .after(40).ack(next + 4).after(2);
        }
        return verdict(script.rounds(60, 50, pauseMillis));
    }

    @Test
    void withoutEnoughEvidenceTheVerdictIsUnknownAndSaysWhy() {
        assertThat(verdict(new Script().handshake().rounds(0, 1, 0)).cause()).isEqualTo(Cause.TOO_LITTLE_DATA);
        assertThat(verdict(new Script().rounds(0, 100, 0)).cause()).isEqualTo(Cause.NO_HANDSHAKE);
        Script oneWay = new Script();
        for (int next = 0; next < 100; next++) {
            oneWay.data(next).after(50);
        }
        assertThat(verdict(oneWay).cause()).isEqualTo(Cause.ONE_WAY);
    }

    @Test
    void aConnectionSeenMidwayStillShowsAClosedWindow() {
        Script script = new Script();
        for (int next = 0; next < 40; next += 2) {
            script.data(next, next + 1).after(40).add(script.up((next + 2L) * MSS).window(0)).after(300).ack(next + 2);
        }
        assertThat(verdict(script).cause()).isEqualTo(Cause.SLOW_READER);
    }

    @Test
    void nonsenseNeverBreaksTheDiagnosis() {
        Random random = new Random(11);
        Script script = new Script();
        for (int packet = 0; packet < 30_000; packet++) {
            int spread = 1 << random.nextInt(31);
            long position = random.nextInt(spread);
            script.after(random.nextInt(1 << random.nextInt(24)) - 3)
                .add((random.nextBoolean() ? script.up(position) : script.down(position))
                    .flags(random.nextInt(20) == 0 ? random.nextInt(256) : Headers.ACK).window(random.nextInt(3) * 999)
                    .payload(random.nextInt(3) * random.nextInt(2000)).options(new TcpOptions().mss(random.nextInt(99))
                        .windowScale(random.nextInt(20)).timestamps(random.nextInt(spread), random.nextInt(spread))
                        .sack(random.nextInt(spread), random.nextInt(spread))));
        }
        List<Detail> flows = script.diagnose();
        assertThat(flows).hasSizeGreaterThan(100).allSatisfy(flow -> {
            Tally tally = flow.summary().tally();
            assertThat(Arrays.stream(Limit.values()).mapToInt(tally::percent).sum())
                .isEqualTo(tally.time() > 0 ? 100 : 0);
            assertThat(Export.jsonLine(flow.summary())).doesNotContain(":-", "NaN", "Infinity");
        });
    }
}
