package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.dapper.core.Script.EPOCH_MILLIS;
import static org.oko.dapper.core.Script.MSS;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.query.Filter;
import org.oko.pipeline.Capabilities;

class OutageTest {
    @TempDir
    Path folder;

    private Rig rig() {
        return new Rig(folder, Capabilities.EXTENDED, Config.DEFAULT);
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, 198.51.100.1, true, OUTAGE_BEFORE", "2001:db8::1, 2001:db8::2, true, OUTAGE_BEFORE",
        "192.0.2.1, 198.51.100.1, false, STALLED"})
    void aCutBeforeTheSwitchIsSlowWhileItLastsAndNeverTheSendersFault(String client, String server, boolean linux,
            Cause expected) {
        try (Rig rig = rig()) {
            Script script = new Script(client, 40_000, server, 5000);
            (linux ? script.likeLinux() : script).handshake().answer(0, MSS).after(2).rounds(1, 50, 0);
            rig.play(script);
            rig.pass(60);
            assertThat(rig.list(Filter.SLOW_NOW)).singleElement().satisfies(flow -> {
                assertThat(flow.verdict().cause()).isEqualTo(Cause.STALLED);
                assertThat(flow.tally().time(Limit.UNKNOWN)).isBetween(58_000_000L, 61_000_000L);
            });
            rig.play((linux ? script.unseen(12) : script).after(85_000).data(201).after(40).ack(202).after(2)
                .rounds(202, 10, 0).close(242));
            Summary flow = rig.download();
            assertThat(flow.verdict().cause()).isEqualTo(expected);
            assertThat(flow.tally().time()).as("the silence counts once").isBetween(87_000_000L, 88_500_000L);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 1000,", "true, 1000,", "false, 0, SLOW_READER"})
    void anAckWithTheTimeOfTheLastRecordStillCounts(boolean closedFirst, int window, Cause expected) {
        try (Rig rig = rig()) {
            Script script = new Script().handshake().rounds(0, 2, 0).after(2000);
            script.add(script.down(8 * MSS).payload(10));
            if (closedFirst) {
                script.add(script.up(8 * MSS + 10).window(0));
            }
            rig.play(script.add(script.up(8 * MSS + 10).window(window)));
            rig.pass(20);
            assertThat(rig.list(Filter.SLOW_NOW)).map(flow -> flow.verdict().cause())
                .isEqualTo(Stream.ofNullable(expected).toList());
        }
    }

    @Test
    void theSamePauseWithNoPacketMissingIsTheSendersOwn() {
        assertThat(new Script().likeLinux().handshake().answer(0, MSS).after(2).rounds(1, 50, 0).after(85_000)
            .rounds(201, 10, 0).download().verdict().cause()).isEqualTo(Cause.LITTLE_TO_SEND);
    }

    @Test
    void oneLostAnswerDoesNotExcuseASleepingServer() {
        Script script = new Script().likeLinux().handshake().rounds(0, 2, 0).request(80, 8 * MSS).after(8300).unseen(1);
        assertThat(script.answer(8 * MSS, 300).download().verdict().cause()).isEqualTo(Cause.SLOW_ANSWER);
    }

    @Test
    void repeatsOfWhatWasAcknowledgedShowThatTheAcksWereCut() {
        assertThat(new Script().handshake().rounds(0, 10, 0).after(9000).data(36).after(40).ack(40).after(2)
            .rounds(40, 2, 0).download().verdict().cause()).isEqualTo(Cause.OUTAGE_BEFORE);
    }

    @Test
    void aLongBackoffGivesTheShareOfSegmentsAndNotOfTime() {
        Script script = new Script().handshake().rounds(0, 8, 0).data(32);
        for (int seconds = 3; seconds <= 48; seconds *= 2) {
            script.after(1000 * seconds).data(32);
        }
        Verdict verdict = script.after(40).ack(33).download().verdict();
        assertThat(verdict.cause()).isEqualTo(Cause.OUTAGE_BEHIND);
        assertThat(verdict.sentence()).contains("repeat 13% of its segments");
    }

    @Test
    void aConnectionThatTurnsSlowSpeaksUpAlthoughIntervalsAreStretched() {
        Config usual = Config.DEFAULT;
        try (Rig rig = new Rig(folder, Capabilities.EXTENDED, new Config(usual.interval(), 10, 0, usual.idleTimeout(),
                500_000, usual.retention(), List.of()))) {
            for (int i = 0; i < 300; i++) {
                rig.play(new Script("10.0.0.1", 1024 + i, "10.0.0.2", 0).answer(0, 10).at(EPOCH_MILLIS));
            }
            rig.pass(2);
            Script script = new Script().at(rig.millis()).handshake().rounds(0, 200, 0);
            rig.play(script);
            assertThat(rig.report.switches().getFirst().interval()).isGreaterThan(Duration.ofSeconds(20));
            assertThat(rig.list(Filter.SLOW_NOW)).isEmpty();
            rig.play(script.rounds(800, 12, 158));
            assertThat(rig.list(Filter.SLOW_NOW)).as("after 2.4 s").singleElement()
                .extracting(flow -> flow.verdict().cause()).isEqualTo(Cause.LITTLE_TO_SEND);
        }
    }
}
