package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.bpf.random.RandomPrograms;

/** Replays what the fuzzers once found, mutates seeds briefly, and runs Jazzer, for five minutes in a long run. */
class FuzzTest {
    private static final Path FINDINGS = Path.of(System.getProperty("oko.root"), "lib/bpf/src/test/resources/findings");

    private static List<byte[]> elfSeeds() {
        return Samples.recordedVerdicts().stream().map(row -> Samples.recorded(row[0]))
            .filter(elf -> elf.length < 4096).toList();
    }

    private static List<byte[]> programSeeds() {
        return IntStream.range(0, 60).mapToObj(seed -> VerifierFuzzer.input(
            RandomPrograms.generate(new Random(seed), RandomPrograms.everyMapType(), 1 + seed % 5, 8))).toList();
    }

    @Test
    void damagedObjectsGetAClearError() throws IOException {
        assertThat(replay("elf", elfSeeds(), ElfFuzzer::fuzzerTestOneInput)).isGreaterThan(1000);
    }

    @Test
    void damagedProgramsAreRefusedOrRunSafely() throws IOException {
        assertThat(replay("verifier", programSeeds(), VerifierFuzzer::fuzzerTestOneInput)).isGreaterThan(1000);
    }

    @Test
    void jazzerFindsNothingInTheElfReader(@TempDir Path corpus) throws Exception {
        jazzer(ElfFuzzer.class, elfSeeds(), corpus);
    }

    @Test
    void jazzerFindsNothingInTheVerifier(@TempDir Path corpus) throws Exception {
        jazzer(VerifierFuzzer.class, programSeeds(), corpus);
    }

    private static int replay(String name, List<byte[]> seeds, Consumer<byte[]> target) throws IOException {
        List<byte[]> inputs = new ArrayList<>();
        for (File finding : Objects.requireNonNullElse(FINDINGS.resolve(name).toFile().listFiles(), new File[0])) {
            inputs.add(Files.readAllBytes(finding.toPath()));
        }
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            byte[] input = seeds.get(round % seeds.size()).clone();
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                input[random.nextInt(input.length)] ^= (byte) (1 << random.nextInt(8));
            }
            inputs.add(input);
        }
        inputs.forEach(target);
        return inputs.size();
    }

    private static void jazzer(Class<?> target, List<byte[]> seeds, Path corpus) throws Exception {
        for (int i = 0; i < seeds.size(); i++) {
            Files.write(corpus.resolve("seed" + i), seeds.get(i));
        }
        Path output = Files.createDirectories(Path.of(System.getProperty("oko.root"), "lib/bpf/target/fuzz"));
        Path log = output.resolve(target.getSimpleName() + ".log");
        Process jazzer = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx1g", "-XX:+UseSerialGC", "-cp", System.getProperty("java.class.path"),
            "com.code_intelligence.jazzer.Jazzer", "--target_class=" + target.getName(),
            "--instrumentation_includes=org.oko.**", Samples.LONG ? "-max_total_time=300" : "-runs=1000", "-seed=1",
            "-timeout=120", corpus.toString())
            .directory(output.toFile()).redirectErrorStream(true).redirectOutput(log.toFile()).start();
        assertThat(jazzer.waitFor()).as("Jazzer's exit status; see %s", log).isZero();
    }
}
