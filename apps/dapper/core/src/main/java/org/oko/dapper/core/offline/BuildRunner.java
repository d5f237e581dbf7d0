package org.oko.dapper.core.offline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.oko.dapper.core.program.DapperProgram;

/** The build step {@code BuildRunner RUNNER.c FOLDER}, which verifies the program and makes it a shared library. */
public final class BuildRunner {
    private BuildRunner() {
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path work = Files.createTempDirectory("oko-runner");
        Path program = Files.writeString(work.resolve("program.h"), Translation.of(DapperProgram.EXTENDED));
        Path jni = Path.of(System.getProperty("java.home"), "include");
        try {
            int status = new ProcessBuilder(System.getenv().getOrDefault("OKO_CLANG", "clang"), "-O2", "-shared",
                "-fPIC", "-s", "-fno-strict-aliasing", "-Wall", "-Wno-unused", "-I" + work, "-I" + jni,
                "-I" + jni.resolve("linux"), arguments[0], "-o", Path.of(arguments[1], NativeRunner.LIBRARY).toString())
                .inheritIO().start().waitFor();
            if (status != 0) {
                throw new IOException("clang could not build " + arguments[0]);
            }
        } finally {
            Files.delete(program);
            Files.delete(work);
        }
    }
}
