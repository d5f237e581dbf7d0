package org.oko.compiler.core;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.bpf.Target;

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
                build(source, Target.EXTENDED, out);
                if (source.text().lines().noneMatch(line -> line.strip().equals("// oko-targets: extended"))) {
                    build(source, Target.UPSTREAM, out);
                }
            } catch (CompileException e) {
                System.err.println(e.getMessage());
                System.exit(1);
            }
        }
    }

    private static void build(CSource source, Target target, Path out) throws IOException, CompileException {
        String name = source.name().replaceFirst("\\.c$", "") + "." + target.label() + ".o";
        System.err.println("Compiling " + name);
        Compiled compiled = new Compiler().compile(source, Map.of(), target);
        compiled.warnings().forEach(System.err::println);
        Files.write(out.resolve(name), compiled.object().elf());
    }
}
