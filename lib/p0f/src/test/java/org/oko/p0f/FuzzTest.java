package org.oko.p0f;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FuzzTest {
    @Test
    void jazzerFindsNothingInTheSignatureParser(@TempDir Path corpus) throws Exception {
        Files.writeString(corpus.resolve("database"), "sig = *:64-:0:*:mss*20,*:mss,sok,ts,nop,ws:df,id+:*");
        Files.writeString(corpus.resolve("raw"), "6:70+?:0:1440:%8,7:sack,?30,eol+3:flow,opt+,bad:+");
        Path output = Files.createDirectories(Path.of(System.getProperty("oko.root"), "lib/p0f/target/fuzz"));
        Path log = output.resolve("signatures.log");
        Process jazzer = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m", "-cp", System.getProperty("java.class.path"), "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + SignatureFuzzer.class.getName(), "--instrumentation_includes=org.oko.**",
            Boolean.getBoolean("oko.long") ? "-max_total_time=300" : "-runs=5000", "-seed=1", corpus.toString())
            .directory(output.toFile()).redirectErrorStream(true).redirectOutput(log.toFile()).start();
        assertThat(jazzer.waitFor()).as("Jazzer's exit status; see %s", log).isZero();
    }
}
