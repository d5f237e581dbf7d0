package org.oko.tools.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterFilesTest {
    private static final Settings PLAIN =
        new Settings("127.0.0.2", List.of(), List.of("127.0.0.2", "127.0.0.3", "127.0.0.4"), List.of(), "");
    private static final Settings TLS = PLAIN.withTls(Path.of("/stores"));

    @TempDir
    Path base;

    @Test
    void aNewMemberEncryptsAndSoDoesOneThatIsGivenTls() throws IOException {
        assertThat(start(TLS, Settings.on("127.0.0.1"))).contains("tls-tcp");
        assertThat(start(TLS, TLS)).contains("tls-tcp");
        assertThat(start(PLAIN, TLS)).doesNotContain("tls-tcp");
        assertThat(start(TLS, PLAIN)).contains("tls-tcp", "\"/stores\"");
    }

    @Test
    void aReleasedMemberStaysPlainUntilItIsTold() throws IOException {
        // The release wrote this file alike with and without TLS.
        start(PLAIN, PLAIN);

        assertThat(start(TLS, TLS)).doesNotContain("tls-tcp");
        assertThat(new ClusterFiles(base).awaitsEncryption(TLS)).isTrue();
        new ClusterFiles(base).forget();
        assertThat(start(TLS, TLS)).contains("tls-tcp");
        assertThat(new ClusterFiles(base).awaitsEncryption(TLS)).isFalse();
    }

    private String start(Settings settings, Settings last) throws IOException {
        new ClusterFiles(base).write(settings, last);
        return Files.readString(base.resolve("configuration/initial/pekko.conf"));
    }
}
