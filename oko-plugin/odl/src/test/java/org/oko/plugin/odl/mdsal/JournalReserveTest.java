package org.oko.plugin.odl.mdsal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalReserveTest {
    private static final long DISK = 100 << 20;

    @TempDir
    Path folder;
    private long others;

    @Test
    void aWriterThatTakesAllItCanGetsOneSliceForEachCommit() throws IOException {
        Path file = folder.resolve("reserve");
        JournalReserve reserve = new JournalReserve(file, () -> DISK - others - file.toFile().length());
        reserve.refill();
        assertThat(reserve.diskIsFull()).isFalse();

        int commits = 0;
        for (others += reserve.usable(); reserve.makeRoom(); others += reserve.usable()) {
            assertThat(reserve.diskIsFull()).isTrue();
            commits++;
        }

        assertThat(commits).isEqualTo(JournalReserve.SIZE / JournalReserve.SLICE);
        others = DISK - 2 * JournalReserve.LOW;
        reserve.refill();
        assertThat(reserve.diskIsFull()).as("full because of the reserve itself").isFalse();
        others = 0;
        reserve.refill();
        assertThat(file).hasSize(JournalReserve.SIZE);
    }
}
