package org.oko.compiler.core;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The build step for bundled programs: {@code BuildPrograms SOURCE OUT} turns each {@code NAME.c} into
 * {@code NAME.extended.o} and, unless it has the line {@code // oko-targets: extended}, {@code NAME.upstream.o}.
 */
public final class BuildPrograms {
    private BuildPrograms() {
    }

    public static void main(String[] arguments) throws IOException {
        Path out = Files.createDirectories(Path.of(arguments[1]));
        List<Path> sources;
        try (Stream<Path> files = Files.list(Path.of(arguments[0]))) {
            sources = files.filter(file -> file.toString().endsWith(".c")).sorted().toList();
        }
        for (Path file : sources) {
            try {
                CSource source = CSource.read(file, Map.of());
                String name = source.name().replaceFirst("\\.c$", "");
                Files.write(out.resolve(name + ".extended.o"), new Clang().compile(source, false).elf());
                if (source.text().lines().noneMatch(line -> line.strip().equals("// oko-targets: extended"))) {
                    Files.write(out.resolve(name + ".upstream.o"), new Clang().compile(source, true).elf());
                }
            } catch (CompileException e) {
                System.err.println(file + "\n" + e.getMessage());
                System.exit(1);
            }
        }
    }
}
