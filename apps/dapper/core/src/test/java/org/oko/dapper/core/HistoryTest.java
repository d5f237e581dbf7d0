package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.dapper.core.Script.EPOCH_MILLIS;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.app.history.History;
import org.oko.app.history.Period;
import org.oko.app.history.Retention;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.history.Chunks;
import org.oko.packet.IpPrefix;

class HistoryTest {
    private static final Detail FLOW =
        new Script("2001:db8::1", 40_000, "fd00::2", 0).handshake().rounds(0, 30, 100).diagnose().getFirst();
    private static final Retention ROOMY = new Retention(Duration.ofDays(2), 1 << 30);
    private static final long HOUR = 3600_000;

    @TempDir
    Path folder;

    private static Detail flow(long id) {
        Summary model = FLOW.summary();
        return new Detail(new Summary(id, model.ends(), false, true, model.figures(), model.tally(), model.current(), 0,
            false, model.route(), null).over(FLOW.samples(), null), FLOW.samples());
    }

    private static List<Detail> read(History<Detail> history, long id) {
        List<Detail> chunks = new ArrayList<>();
        history.read(id, chunks::add);
        return chunks;
    }

    @Test
    void whatWasWrittenIsReadBackAfterACrash(@TempDir Path copy) throws IOException {
        try (History<Detail> history = new History<>(folder, Chunks.FORMAT)) {
            history.append(List.of(flow(-1), flow(2)), EPOCH_MILLIS, ROOMY);
            Files.copy(folder.resolve(EPOCH_MILLIS + ".mv.db"), copy.resolve(EPOCH_MILLIS + ".mv.db"));
        }
        try (History<Detail> history = new History<>(copy, Chunks.FORMAT)) {
            assertThat(read(history, -1)).singleElement().usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes(".*tally.parts.*(first|second)", ".*rttArea").isEqualTo(flow(-1));
        }
    }

    @Test
    void theOldestGoesWhenTheBytesAreUsedUp() throws IOException {
        Retention small = new Retention(Duration.ofDays(2), 1 << 20);
        try (History<Detail> history = new History<>(folder, Chunks.FORMAT)) {
            for (long first = 0; first < 60_000; first += 3000) {
                history.append(LongStream.range(first, first + 3000).mapToObj(HistoryTest::flow).toList(),
                    EPOCH_MILLIS + first, small);
                assertThat(history.bytes()).isLessThanOrEqualTo(small.bytes());
            }
            assertThat(history.bytes()).isGreaterThan(small.bytes() / 2);
            assertThat(read(history, 0)).isEmpty();
            assertThat(read(history, 59_999)).hasSize(1);
        }
    }

    @Test
    void theOldestGoesWhenItsDaysAreOverEvenIfNothingNewComes() throws IOException {
        try (History<Detail> history = new History<>(folder, Chunks.FORMAT)) {
            history.append(List.of(flow(1)), EPOCH_MILLIS, ROOMY);
            history.append(List.of(), EPOCH_MILLIS + 47 * HOUR, ROOMY);
            assertThat(read(history, 1)).hasSize(1);
            history.append(List.of(), EPOCH_MILLIS + 55 * HOUR, ROOMY);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void aDamagedFileCostsOnlyItself() throws IOException {
        Files.writeString(folder.resolve(EPOCH_MILLIS - 1 + ".mv.db"), "x".repeat(20_000));
        Files.createFile(folder.resolve(EPOCH_MILLIS - 2 + ".mv.db"));
        try (History<Detail> history = new History<>(folder, Chunks.FORMAT)) {
            history.append(List.of(flow(1)), EPOCH_MILLIS, ROOMY);
            assertThat(read(history, 1)).hasSize(1);
        }
        assertThat(folder).isDirectoryContaining("glob:**.mv.db.damaged-*");
    }

    /** Release 1.0's own history wrote the file, with these two flows. */
    @Test
    void aFileOfTheFirstReleaseOpensWhole() throws IOException {
        try (InputStream released = new GZIPInputStream(getClass().getResourceAsStream("/history-1.0.mv.db.gz"))) {
            Files.copy(released, folder.resolve(EPOCH_MILLIS + ".mv.db"));
        }
        try (History<Detail> history = new History<>(folder, Chunks.FORMAT)) {
            List<Detail> found = new ArrayList<>();
            history.search(Period.ALWAYS, IpPrefix.parse("2001:db8::/32"), found::add);
            assertThat(found).extracting(flow -> flow.summary().id()).containsExactlyInAnyOrder(-1L, 2L);
            assertThat(read(history, 2)).singleElement().satisfies(flow -> {
                assertThat(flow.summary().ends()).hasToString("[2001:db8::1]:40000 -> [fd00::2]:443");
                assertThat(flow.summary().figures().bytes()).isEqualTo(123_456);
                assertThat(flow.samples()).extracting(Sample::rtt).containsExactly(40_000L, 41_000L);
            });
        }
    }
}
