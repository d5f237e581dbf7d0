package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.dapper.core.Script.EPOCH_MILLIS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.history.History;
import org.oko.dapper.core.history.Retention;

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
            false).over(FLOW.samples()), FLOW.samples());
    }

    private static List<Detail> read(History history, long id) {
        List<Detail> chunks = new ArrayList<>();
        history.read(id, chunks::add);
        return chunks;
    }

    @Test
    void whatWasWrittenIsReadBackAfterACrash(@TempDir Path copy) throws IOException {
        try (History history = new History(folder)) {
            history.append(List.of(flow(-1), flow(2)), EPOCH_MILLIS, ROOMY);
            Files.copy(folder.resolve(EPOCH_MILLIS + ".mv.db"), copy.resolve(EPOCH_MILLIS + ".mv.db"));
        }
        try (History history = new History(copy)) {
            assertThat(read(history, -1)).containsExactly(flow(-1));
        }
    }

    @Test
    void theOldestGoesWhenTheBytesAreUsedUp() throws IOException {
        Retention small = new Retention(Duration.ofDays(2), 1 << 20);
        try (History history = new History(folder)) {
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
        try (History history = new History(folder)) {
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
        try (History history = new History(folder)) {
            history.append(List.of(flow(1)), EPOCH_MILLIS, ROOMY);
            assertThat(read(history, 1)).hasSize(1);
        }
    }
}
