package org.oko.plugin.admin.maps;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CursorsTest {
    @Test
    void anOwnersDumpsEndItsOwnOldestCursorsAndNobodyElses() {
        Cursors<String> cursors = new Cursors<>(128, Duration.ofHours(1));
        cursors.keep("quiet", "blue", "dump", 60);
        IntStream.range(0, 50).forEach(number -> cursors.keep("busy" + number, "acme", "dump", 30));

        assertThat(cursors.find("quiet")).isPresent();
        assertThat(IntStream.range(0, 50).filter(number -> cursors.find("busy" + number).isPresent()))
            .containsExactly(48, 49);
    }
}
