package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.dapper.core.Script.EPOCH_MILLIS;
import static org.oko.dapper.core.Script.MSS;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.program.OneTable;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.FlowPage;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Sort;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Capabilities;

class LiveTest {
    @TempDir
    Path folder;

    private static Config config(long maxRecords, long promoteAfter, Config.Tracked... tracked) {
        Config usual = Config.DEFAULT;
        return new Config(usual.interval(), maxRecords, promoteAfter, usual.idleTimeout(), usual.slowBelowBps(),
            usual.retention(), List.of(tracked));
    }

    private static Script client(int number) {
        return new Script("10.0." + number / 200 + "." + number % 200, 30_000 + number, "198.51.100.1", number);
    }

    private static Filter between(long fromMillis, long toMillis) {
        return new Filter(IpPrefix.parse("192.0.2.0/24"), null, null, null, false,
            new Period(fromMillis, toMillis));
    }

    private Rig rig(Config config) {
        return new Rig(folder, Capabilities.EXTENDED, config);
    }

    @Test
    void aSlowFlowIsAnnouncedOnceAndIsNoLongerSlowWhenItFallsSilent() {
        try (Rig rig = rig(Config.DEFAULT)) {
            Script script = new Script().handshake();
            int notices = 0;
            for (int second = 0; second < 6; second++) {
                rig.play(script.rounds(second * 20, 5, 158));
                notices += rig.report == null ? 0 : rig.report.newlySlow().size();
            }
            assertThat(notices).isEqualTo(1);
            assertThat(rig.dapper.overview().slowBySender()).isEqualTo(1);
            rig.play(script.tail(120));
            rig.pass(6);
            assertThat(rig.list(Filter.SLOW_NOW)).isEmpty();
            assertThat(rig.list(Filter.LIVE)).singleElement().extracting(flow -> flow.figures().bytes())
                .as("with the last interval, which no packet pushed").isEqualTo(120L * MSS + 10);
            assertThat(rig.dropped).isZero();
        }
    }

    @Test
    void aStuckFlowIsSlowOnlyWhileItsSwitchIsWatched() {
        try (Rig rig = rig(Config.DEFAULT)) {
            rig.play(new Script().handshake().rounds(0, 20, 158).data(80));
            rig.pass(6);
            assertThat(rig.list(Filter.SLOW_NOW)).hasSize(1);
            rig.dapper.configure(Optional.empty());
            rig.pass(1);
            assertThat(rig.list(Filter.SLOW_NOW)).isEmpty();
        }
    }

    @Test
    void troubleIsPushedAtOnceButABadPathCannotFloodTheController() {
        try (Rig rig = rig(Config.DEFAULT)) {
            Script script = new Script().handshake().rounds(0, 2, 0).data(8);
            rig.play(script);
            int before = rig.pushes;
            rig.play(script.after(1).data(8));
            assertThat(rig.pushes).isEqualTo(before + 1);
            rig.play(script.data(8, 8, 8, 8, 8, 8, 8, 8));
            assertThat(rig.pushes).isEqualTo(before + 1);
        }
    }

    @Test
    void manyRecordsAtOneMomentArePushedInBatches() {
        try (Rig rig = rig(Config.DEFAULT)) {
            for (int i = 0; i < 641; i++) {
                rig.play(client(i).at(EPOCH_MILLIS - 1).data(0));
            }
            assertThat(rig.pushes).isEqualTo(11);
        }
    }

    @Test
    void onlyChosenOrTroubledConnectionsLeaveTheFirstPhase() {
        Config.Tracked chosen =
            new Config.Tracked(IpPrefix.parse("10.0.0.2"), Instant.ofEpochMilli(EPOCH_MILLIS + 30_000));
        try (Rig rig = rig(config(5000, Settings.NEVER, chosen))) {
            rig.play(client(1).handshake().rounds(0, 10, 100).tail(40));
            rig.play(client(2).at(rig.millis()).handshake().rounds(0, 11, 100).tail(44));
            rig.play(client(3).at(rig.millis()).handshake().data(0).after(300).rounds(0, 12, 100).tail(48));
            rig.pass(40);
            rig.play(new Script("10.0.0.2", 1024, "198.51.100.1", 0).at(rig.millis()).handshake().rounds(0, 13, 100)
                .tail(52));
            rig.pass(5);
            List<Summary> flows = rig.list(Filter.LIVE);
            assertThat(flows).extracting(flow -> flow.figures().bytes() / MSS).containsExactly(40L, 44L, 48L, 52L);
            assertThat(flows).extracting(flow -> flow.current().cause()).containsExactly(Cause.COUNTERS_ONLY,
                Cause.LITTLE_TO_SEND, Cause.LITTLE_TO_SEND, Cause.COUNTERS_ONLY);
        }
    }

    @Test
    void finishedAndSilentConnectionsLeaveBothTablesButNotTheHistory() {
        try (Rig rig = rig(Config.DEFAULT)) {
            rig.play(new Script().handshake().rounds(0, 10, 100).close(40));
            rig.play(client(1).at(rig.millis()).handshake().rounds(0, 1, 0));
            rig.pass(40);
            assertThat(rig.list(Filter.LIVE)).hasSize(1);
            assertThat(rig.map(DapperProgram.TRACKED).dump().join()).isEmpty();
            rig.pass(300);
            assertThat(rig.list(Filter.LIVE)).isEmpty();
            assertThat(rig.map(DapperProgram.COUNTED).dump().join()).isEmpty();
            assertThat(rig.list(between(0, Long.MAX_VALUE))).singleElement().matches(flow -> !flow.live());
        }
    }

    @Test
    void aSearchByTimeGivesTheVerdictOfThatTimeAcrossARestart() {
        try (Rig rig = rig(Config.DEFAULT)) {
            Script script = new Script().handshake().rounds(0, 500, 158);
            rig.play(script);
            long change = rig.millis();
            rig.dapper.stop();
            rig.start(Config.DEFAULT);
            for (int next = 2000; next < 2100; next += 2) {
                script.data(next, next + 1).after(40).add(script.up((next + 2L) * MSS).window(0))
                    .after(360).ack(next + 2);
            }
            rig.play(script);

            assertThat(rig.list(between(change - 9000, change - 5000))).singleElement().satisfies(flow -> {
                assertThat(flow.tally().percent(Limit.SENDER)).isEqualTo(100);
                assertThat(flow.tally().time()).isBetween(4_000_000L, 6_500_000L);
                assertThat(flow.live()).isTrue();
            });
            assertThat(rig.list(between(change + 5000, change + 9000)).getFirst().tally().limit())
                .isEqualTo(Limit.RECEIVER);
            assertThat(rig.list(between(0, EPOCH_MILLIS - 1))).isEmpty();
            Detail whole = rig.dapper.flow(rig.list(Filter.LIVE).getFirst().id(), 10, null).join().orElseThrow();
            assertThat(whole.samples()).hasSizeLessThanOrEqualTo(10);
            assertThat(whole.samples().stream().mapToLong(Sample::duration).sum()).as("no time counts twice")
                .isBetween(116_000_000L, 120_100_000L);
        }
    }

    @Test
    void intervalsStretchUnderLoadAndShrinkAgain() {
        try (Rig rig = rig(config(10, 0))) {
            for (int i = 0; i < 80; i++) {
                rig.play(client(i).at(rig.millis()).data(0));
            }
            rig.pass(3);
            assertThat(rig.report.switches().getFirst().interval()).isEqualTo(Duration.ofSeconds(8));
            rig.pass(30);
            assertThat(rig.report.switches().getFirst().interval()).isEqualTo(Duration.ofSeconds(1));
        }
    }

    @Test
    void pagesAndRollupsAgreeWithAPlainSortOfEverything() {
        Random random = new Random(5);
        try (Rig rig = rig(config(5000, 0))) {
            for (int i = 0; i < 300; i++) {
                int rounds = 1 + random.nextInt(4);
                Script script = client(i).at(rig.millis()).handshake().rounds(0, rounds, random.nextInt(100));
                rig.play(random.nextBoolean() ? script.close(4L * rounds) : script.tail(4L * rounds));
            }
            List<Summary> all = rig.list(Filter.LIVE);
            assertThat(all.size()).as("some have left").isBetween(150, 299);
            Filter some = new Filter(IpPrefix.parse("10.0.0.0/24"), null, null, Limit.SENDER, false, null);
            List<Summary> matching = all.stream()
                .filter(flow -> some.matches(flow.ends()) && flow.verdict().limit() == Limit.SENDER).toList();
            assertThat(matching).hasSizeGreaterThan(7);
            for (Sort sort : Sort.values()) {
                for (Filter filter : List.of(Filter.LIVE, some)) {
                    Query query = new Query(filter, sort, random.nextBoolean(), 7);
                    assertThat(rig.dapper.list(query).join())
                        .isEqualTo(FlowPage.of(filter == some ? matching : all, query, false));
                }
            }
            List<Rollups.Group> groups = rig.dapper.rollups(new Rollups.Request(Rollups.By.CLIENT_PREFIX, Filter.LIVE))
                .join().groups();
            assertThat(groups).extracting(Rollups.Group::name).containsExactlyInAnyOrder("10.0.0.0/24", "10.0.1.0/24");
            assertThat(groups.stream().mapToLong(Rollups.Group::bytes).sum())
                .isEqualTo(all.stream().mapToLong(flow -> flow.figures().bytes()).sum());
        }
    }

    @Test
    void removingTheConfigClearsTheStage() {
        try (Rig rig = rig(Config.DEFAULT)) {
            rig.dapper.configure(Optional.empty());
            rig.play(new Script().handshake().rounds(0, 20, 100));
            assertThat(rig.pushes).isZero();
            assertThat(rig.report.switches()).isEmpty();
        }
    }

    @Test
    void aPolledSwitchMeasuresTheSameAsOneThatPushes() {
        try (Rig polled = new Rig(folder, Capabilities.UPSTREAM, Config.DEFAULT)) {
            Summary expected = lossyDownload().download();
            polled.play(lossyDownload());
            polled.pass(2);
            Summary actual = polled.list(Filter.LIVE).getFirst();
            assertThat(actual.figures()).usingRecursiveComparison().ignoringFields("farRtt")
                .isEqualTo(expected.figures());
            assertThat(actual.tally().limit()).isEqualTo(expected.tally().limit()).isEqualTo(Limit.NETWORK);
        }
    }

    private static Script lossyDownload() {
        Script script = new Script().handshake();
        for (int next = 0; next < 240; next += 12) {
            script.rounds(next, 2, 0).data(next + 8, next + 9, next + 11, next + 10).after(40)
                .sack(next + 8, next + 9, next + 12).after(2).data(next + 8).after(40).ack(next + 12).after(2);
        }
        return script.close(240);
    }

    @Test
    void aFullPolledTableCountsWhatItMissesAndReclaimsFinishedConnections() {
        try (Rig rig = new Rig(folder, Capabilities.UPSTREAM, Config.DEFAULT)) {
            int capacity = OneTable.capacity();
            for (int i = 0; i < capacity + 5; i++) {
                rig.play(client(i).at(rig.millis()).data(0));
            }
            rig.pass(2);
            assertThat(rig.list(Filter.LIVE)).hasSize(capacity);
            assertThat(rig.report.switches().getFirst().totals().untrackedPackets()).isEqualTo(5);
            rig.pass(400);
            for (int i = 0; i < 30; i++) {
                rig.play(client(500 + i).at(rig.millis()).data(0));
                rig.pass(1);
            }
            assertThat(rig.list(Filter.LIVE)).hasSize(30);
        }
    }
}
