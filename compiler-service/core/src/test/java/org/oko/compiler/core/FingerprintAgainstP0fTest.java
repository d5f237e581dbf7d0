package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.p0f.Database;
import org.oko.p0f.Fingerprint;
import org.oko.p0f.Quirk;
import org.oko.p0f.Signature;
import org.oko.p0f.Specimen;
import org.oko.p0f.Window;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;

class FingerprintAgainstP0fTest {
    @TempDir
    private Path work;

    @Test
    void generatedPacketsGetTheRawSigThatP0fPrints() throws Exception {
        RealP0f.database();
        Set<Object> reached = new HashSet<>();
        for (boolean synAck : List.of(false, true)) {
            var syns = new Syns(1);
            List<byte[]> frames = Stream.generate(() -> syns.plain(synAck)).limit(synAck ? 10_000 : 100_000).toList();
            var judged = RealP0f.judge(frames, RealP0f.DATABASE, synAck, work);
            assertThat(judged).hasSameSizeAs(frames);
            judged.forEach((index, line) -> {
                Fingerprint packet = Fingerprint.of(frames.get(index)).orElseThrow();
                assertThat(packet.rawSig()).isEqualTo(line.get("raw_sig"));
                assertThat(Signature.parse(line.get("raw_sig")).matches(packet)).isTrue();
                reached.addAll(packet.quirks());
                reached.addAll(packet.layout().kinds());
                reached.add(packet.windowForm().kind());
            });
        }
        assertThat(reached).contains((Object[]) Quirk.values())
            .contains(0, 1, 2, 3, 4, 5, 8, 30, Window.Kind.MSS, Window.Kind.MTU, Window.Kind.EXACT);
    }

    @Test
    void systemsGetTheNameThatP0fGivesThem() throws Exception {
        Database database = RealP0f.database();
        List<byte[]> frames = new ArrayList<>();
        database.entries().stream().filter(entry -> !entry.synAck())
            .flatMap(entry -> Specimen.of(entry.signature(), 4, false, new Random(2)).stream())
            .forEach(frame -> frames.addAll(Syns.nearMisses(frame)));
        var judged = RealP0f.judge(frames, RealP0f.DATABASE, false, work);
        assertThat(judged).hasSizeGreaterThan(10_000);
        judged.forEach((index, line) -> {
            Fingerprint packet = Fingerprint.of(frames.get(index)).orElseThrow();
            assertThat(database.closest(packet).map(entry -> entry.label().toString()).orElse("???"))
                .as(packet.rawSig()).isEqualTo(line.getOrDefault("os", line.get("app")));
        });
    }

    @Test
    void everySynThatP0fReadsInTheCapturesGetsTheSameRawSig() throws Exception {
        RealP0f.database();
        Path folder = Path.of(System.getProperty("oko.root"), "../shared/captures");
        assumeTrue(Files.isDirectory(folder), "the shared captures are missing");
        int compared = 0;
        try (Stream<Path> files = Files.list(folder)) {
            for (Path capture : files.filter(file -> file.toString().contains(".pcap")).toList()) {
                List<String> theirs = RealP0f.log(unzipped(capture), RealP0f.DATABASE, false, work).stream()
                    .map(FingerprintAgainstP0fTest::describe).toList();
                if (!theirs.isEmpty()) {
                    assertThat(ours(capture)).as(capture.toString()).containsSubsequence(theirs);
                }
                compared += theirs.size();
            }
        }
        System.out.println(compared + " captured SYNs compared");
        assertThat(compared).isGreaterThan(2000);
    }

    private static String describe(Map<String, String> line) {
        return RealP0f.port(line, "cli") + " " + RealP0f.port(line, "srv") + " " + line.get("raw_sig");
    }

    private static List<String> ours(Path capture) throws Exception {
        List<String> ours = new ArrayList<>();
        try (CaptureReader reader = CaptureReader.open(capture)) {
            while (reader.next()) {
                Headers headers = new Headers().parse(reader.frame());
                Fingerprint.of(reader.frame()).filter(packet -> !packet.synAck()).ifPresent(packet ->
                    ours.add(headers.sourcePort() + " " + headers.destinationPort() + " " + packet.rawSig()));
            }
        }
        return ours;
    }

    private Path unzipped(Path capture) throws Exception {
        if (!capture.toString().endsWith(".gz")) {
            return capture;
        }
        try (InputStream in = new GZIPInputStream(Files.newInputStream(capture))) {
            Files.copy(in, work.resolve("unzipped.pcap"), StandardCopyOption.REPLACE_EXISTING);
        }
        return work.resolve("unzipped.pcap");
    }
}
