package org.oko.bpf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Objects for tests: the recorded upstream cases, and C compiled by the installed clang. */
public final class Samples {
    public static final boolean LONG = Boolean.getBoolean("oko.long");

    private static final String HEADER = """
        typedef unsigned char u8; typedef unsigned short u16; typedef unsigned int u32; typedef unsigned long long u64;
        #define MAP(name, kind, K, V, n) struct __attribute__((packed)) { u32 t, ks, vs, max, h; K key[0]; \\
            V value[0]; } name = { kind, sizeof(K), sizeof(V), n, 2 }
        static void *(*const lookup)(void *, const void *) = (void *)1;
        static int (*const update)(void *, const void *, const void *) = (void *)2;
        static u32 (*const hash)(const void *, u64) = (void *)6;
        static void (*const print)(const char *, ...) = (void *)7;
        #line 1 "sample.c"
        """;

    private Samples() {
    }

    /** The rows of the table of verdicts: object, flags, verdict, log line, time, memory. */
    public static List<String[]> recordedVerdicts() {
        return new String(recorded("verdicts.tsv"), StandardCharsets.UTF_8).lines().skip(1)
            .map(line -> line.split("\t")).toList();
    }

    public static byte[] recorded(String name) {
        try (InputStream in = Samples.class.getResourceAsStream("/verifier-cases/" + name)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static BpfObject compile(String source, String... flags) {
        List<String> command = new ArrayList<>(List.of("clang", "-target", "bpf", "-mcpu=v1", "-O2", "-g", "-c"));
        command.addAll(List.of(flags));
        try {
            Path folder = Files.createTempDirectory("bpf");
            Path file = Files.writeString(folder.resolve("input.c"), HEADER + source);
            command.addAll(List.of("-o", "-", file.toString()));
            Process clang = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
            byte[] elf = clang.getInputStream().readAllBytes();
            Files.delete(file);
            Files.delete(folder);
            return BpfObject.parse(elf);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a program once on fresh maps, compiled and interpreted, and checks that the two agree. */
    public static long run(BpfObject object, byte[] frame) {
        long result = Program.interpret(object, Program.createMaps(object, () -> 7), () -> 7)
            .run(frame, 0, frame.length);
        assertThat(Program.compile(object, Program.createMaps(object, () -> 7), () -> 7).run(frame, 0, frame.length))
            .isEqualTo(result);
        return result;
    }
}
