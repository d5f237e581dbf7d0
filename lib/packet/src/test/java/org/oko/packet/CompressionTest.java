package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.packet.mend.Reason;

/** The files are written by each format's own tool. */
class CompressionTest {
    @TempDir
    Path folder;

    private byte[] packed(Compression compression, byte[] plain) throws IOException, InterruptedException {
        Path tool = Path.of("/usr/bin", compression.label());
        assumeTrue(Files.isExecutable(tool), tool + " is not installed");
        Process process = new ProcessBuilder(tool.toString(), "-c", "-1")
            .redirectInput(Files.write(folder.resolve("plain"), plain).toFile()).start();
        byte[] packed = process.getInputStream().readAllBytes();
        assertThat(process.waitFor()).isZero();
        return packed;
    }

    @ParameterizedTest
    @EnumSource
    void streamsThatWereJoinedAreReadAsOne(Compression compression) throws Exception {
        Recording sent = Recording.download();
        byte[] plain = sent.file();
        byte[] file = Recording.join(packed(compression, Arrays.copyOf(plain, 5000)), "",
            packed(compression, Arrays.copyOfRange(plain, 5000, plain.length)));
        assertThat(Compression.of(file)).contains(compression);
        assertThat(Recording.mend(file, Set.of()).frames()).isEqualTo(sent.frames);

        Recording.Mended cut = Recording.mend(Arrays.copyOf(file, file.length - 100), Set.of());
        assertThat(cut.frames()).isNotEmpty().isEqualTo(sent.frames.subList(0, cut.frames().size()));
        assertThat(cut.notes().count(Reason.CUT_OFF)).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void damageIsRefusedAndNeverCrashes(Compression compression) throws Exception {
        byte[] whole = packed(compression, Recording.download().file());
        Random random = new Random(Long.getLong("oko.seed", 1));
        int refused = 0;
        for (int round = 0; round < 100; round++) {
            byte[] file = whole.clone();
            file[random.nextInt(round % 2 == 0 ? 30 : file.length)] ^= (byte) (1 + random.nextInt(255));
            refused += CaptureFuzzer.reads(file) ? 0 : 1;
        }
        assertThat(refused).isGreaterThan(50);
    }

    @Test
    void aLimitEndsAFileThatUnpacksToBlocksWithoutFrames() throws Exception {
        ByteBuffer plain = ByteBuffer.allocate(8 << 20)
            .put(HexFormat.of().parseHex("0a0d0d0a0000001c1a2b3c4d00010000ffffffffffffffff0000001c00000777fffffff0"));
        try (CaptureReader capture =
                CaptureReader.open(new ByteArrayInputStream(packed(Compression.ZSTD, plain.array())), 1 << 20)) {
            assertThat(List.of(capture.next(), capture.wasStopped(), capture.wasCutOff()))
                .containsExactly(false, true, false);
            assertThat(capture.bytesRead()).isLessThan(2 << 20);
        }
    }
}
