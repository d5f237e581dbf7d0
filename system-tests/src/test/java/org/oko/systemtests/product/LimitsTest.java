package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** The offline commands, each with 96 MiB of heap and an input that is past a limit. */
class LimitsTest {
    private static final String SIGNATURE = "4:64:0:0:512,0:::0";
    private static final String PCAP = "d4c3b2a1020004000000000000000000ffff000001000000";
    private static final String PCAPNG = "0a0d0d0a1c0000004d3c2b1a01000000ffffffffffffffff1c000000";

    @TempDir
    static Path folder;

    @BeforeAll
    static void writeInputs() throws IOException {
        for (String name : List.of("huge.c", "huge.json", "huge.fp")) {
            writeGibibyte(name, "");
        }
        writeGibibyte("huge.o", "7f454c46");
        writeGibibyte("record.pcap", PCAP + "0000000000000000" + "00000020" + "00000020");
        writeGibibyte("block.pcapng", PCAPNG + "01000000140000000100000000000000" + "14000000" + "0600000000000020");
        Files.write(folder.resolve("empty.pcap"), HexFormat.of().parseHex(PCAP));
        Files.writeString(folder.resolve("deep.json"), "{\"policy\":" + "[".repeat(1_000_000));
        Files.writeString(folder.resolve("rules.json"), SamplePolicy.of(10_001).json("many", "*"));
        Files.writeString(folder.resolve("array.c"), """
            const char table[1 << 30] = { 1 };
            long entry(void *frame, unsigned long length) { return table[length & 7]; }
            """);
        Files.writeString(folder.resolve("loop.c"), """
            long entry(volatile char *frame, unsigned long length) {
                for (unsigned long i = 0; length > 0 && i < 1ul << 40; i++) frame[0];
                return 0;
            }
            """);
    }

    private static void writeGibibyte(String name, String start) throws IOException {
        try (var file = new RandomAccessFile(folder.resolve(name).toFile(), "rw")) {
            file.write(HexFormat.of().parseHex(start));
            file.setLength(1 << 30);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        compile huge.c -o out.o                   | larger than 524288 bytes
        compile array.c -o out.o                  | MiB
        compile loop.c -o out.o                   | rounds
        compile -o out.o --p0f MANY               | 1 to 256 signatures
        match LONG empty.pcap                     | at most 2000 characters
        verify huge.o                             | 16777216
        fingerprint empty.pcap --database huge.fp | larger than 4 MiB
        fingerprint record.pcap                   | 536870912
        diagnose block.pcapng                     | 536870912
        firewall-replay huge.json empty.pcap      | 64 MiB
        firewall-replay deep.json empty.pcap      | nest
        firewall-replay rules.json empty.pcap     | 10000
        """)
    void itIsRefusedWithTheLimit(String line, String limit) {
        List<String> command = new ArrayList<>(Installation.oko(line.replace("LONG", SIGNATURE.repeat(200))
            .replace("MANY", String.join(" ", Collections.nCopies(257, SIGNATURE))).split(" ")));
        command.add(1, "-Xmx96m");

        Child.Result result = Child.start(new ProcessBuilder(command).directory(folder.toFile()))
            .finish(Duration.ofMinutes(1));

        assertThat(result.output()).contains(limit).doesNotContain("OutOfMemoryError", "\tat ");
        assertThat(result.status()).isBetween(1, 2);
    }
}
