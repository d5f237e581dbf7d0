package org.oko.compiler.core;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.compiler.core.CompileException.Reason;

/**
 * Runs clang on source that nobody trusts, without needing privileges. The front end sees a virtual file system that
 * holds only the program and our headers; {@link AssemblyFilter} guards the assembler; {@code prlimit} bounds the rest.
 */
public final class Clang {
    /** What one run of clang may use. Wall time is wider than CPU time so that a busy machine fails nobody. */
    public record Limits(int cpuSeconds, Duration wallTime, long memoryBytes, long outputBytes) {
        public static final Limits DEFAULT = new Limits(10, Duration.ofSeconds(120), 1L << 30, 16L << 20);
    }

    /** An object that no verifier has seen yet. */
    record Output(byte[] elf, List<Diagnostic> warnings) {
    }

    /** Holds the headers that have folders, where no program's file name can meet those. */
    private static final String SYSTEM = ".system";
    private static final List<String> FLAGS = List.of("-target", "bpf", "-mcpu=v1", "-O2", "-std=gnu11", "-S",
        "-fno-integrated-as", "-fno-verbose-asm", "-gdwarf-5", "-gembed-source", "-fdebug-compilation-dir=.",
        "-nostdinc", "-I.", "-I" + SYSTEM, "-fno-builtin", "-fno-strict-aliasing", "-fno-jump-tables",
        "-fno-stack-protector", "-Wall", "-Wno-unused-const-variable", "-Werror=date-time",
        "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types", "-Werror=return-type",
        "-fno-crash-diagnostics", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-ferror-limit=20");
    private static final Pattern DIAGNOSTIC = Pattern.compile(
        "(?:(?:\\./)*([^:]+):(\\d{1,9}):(\\d{1,9}): |[\\w<>:.-]+: )?(?:fatal )?(error|warning|note): (.*)");
    private static final int MAX_DIAGNOSTICS = 50;
    private static final int MAX_MESSAGE = 500;
    private static final int KILLED_FOR_CPU = 128 + 24;
    private static final int KILLED_FOR_OUTPUT = 128 + 25;

    private final String executable;
    private final Limits limits;

    public Clang() {
        this(System.getenv().getOrDefault("OKO_CLANG", "clang"), Limits.DEFAULT);
    }

    public Clang(String executable, Limits limits) {
        this.executable = executable;
        this.limits = limits;
    }

    Output compile(CSource source, boolean upstream) throws CompileException {
        source.check();
        try {
            Path work = Files.createTempDirectory("oko-clang").toRealPath();
            try {
                return compileIn(work, source, upstream);
            } finally {
                delete(work);
            }
        } catch (IOException e) {
            throw new CompileException(Reason.UNAVAILABLE, "cannot run " + executable + ": " + e.getMessage());
        }
    }

    private Output compileIn(Path work, CSource source, boolean upstream) throws IOException, CompileException {
        Map<String, String> files = new TreeMap<>();
        Headers.all().forEach((name, text) -> files.put(name.contains("/") ? SYSTEM + "/" + name : name, text));
        files.putAll(source.headers());
        files.put(source.name(), source.text());
        Path folder = Files.createDirectory(work.resolve("source"));
        for (var file : files.entrySet()) {
            String name = file.getKey();
            Files.createDirectories(folder.resolve(name.substring(0, name.lastIndexOf('/') + 1)));
            Files.write(folder.resolve(name), file.getValue().getBytes(StandardCharsets.UTF_8));
        }
        Files.writeString(work.resolve("files.json"), overlay(folder, files.keySet()));

        var arguments = new ArrayList<>(FLAGS);
        if (upstream) {
            arguments.add("-DOKO_UPSTREAM=1");
        }
        source.defines().forEach((name, value) -> arguments.add("-D" + name + "=" + value));
        arguments.addAll(List.of("-ivfsoverlay", "../files.json", "-o", "../raw.s", "-x", "c", source.name()));
        List<Diagnostic> warnings = run(folder, arguments);

        String assembly = Files.readString(work.resolve("raw.s"), StandardCharsets.ISO_8859_1);
        Files.writeString(work.resolve("assembly.s"), AssemblyFilter.filter(assembly, files.keySet()),
            StandardCharsets.ISO_8859_1);
        run(work, List.of("-target", "bpf", "-c", "-fno-crash-diagnostics", "-o", "program.o", "assembly.s"));
        return new Output(Files.readAllBytes(work.resolve("program.o")), warnings);
    }

    private static String overlay(Path folder, Set<String> names) {
        String path = folder.toString().replace("\\", "\\\\").replace("\"", "\\\"");
        String contents = names.stream()
            .map(name -> "{\"type\":\"file\",\"name\":\"" + name + "\",\"external-contents\":\"" + path + "/" + name
                + "\"}")
            .collect(Collectors.joining(","));
        return "{\"version\":0,\"fallthrough\":false,\"use-external-names\":false,\"roots\":[{\"type\":\"directory\","
            + "\"name\":\"" + path + "\",\"contents\":[" + contents + "]}]}";
    }

    private List<Diagnostic> run(Path folder, List<String> arguments) throws IOException, CompileException {
        var command = new ArrayList<>(List.of("prlimit", "--core=0", "--as=" + limits.memoryBytes(),
            "--cpu=" + limits.cpuSeconds() + ":" + (limits.cpuSeconds() + 1), "--fsize=" + limits.outputBytes(),
            "--", executable));
        command.addAll(arguments);
        Path log = folder.resolve(".log");
        var builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true)
            .redirectOutput(log.toFile());
        builder.environment().keySet().retainAll(Set.of("PATH"));
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            if (!process.waitFor(limits.wallTime().toMillis(), TimeUnit.MILLISECONDS)) {
                throw new CompileException(Reason.LIMIT, "clang took over " + limits.wallTime().toSeconds() + " s");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CompileException(Reason.UNAVAILABLE, "the compilation was interrupted");
        } finally {
            process.destroyForcibly();
        }
        return outcome(process.exitValue(), new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
    }

    private List<Diagnostic> outcome(int status, String log) throws CompileException {
        if (log.startsWith("prlimit: ")) {
            throw new CompileException(Reason.UNAVAILABLE, "cannot run " + executable + "; is it installed? " + log);
        }
        List<Diagnostic> diagnostics = log.lines().map(DIAGNOSTIC::matcher).filter(Matcher::matches)
            .limit(MAX_DIAGNOSTICS).map(Clang::diagnostic).toList();
        if (status == 0) {
            return diagnostics;
        }
        boolean crashed = status > 128 || log.contains("PLEASE submit a bug report") || log.contains("LLVM ERROR");
        if (!crashed && diagnostics.stream().anyMatch(Diagnostic::isError)) {
            throw new CompileException(Reason.INVALID, diagnostics);
        }
        var backend = log.lines().filter(line -> line.contains("error in backend: ")).findFirst();
        if (backend.isPresent()) {
            throw new CompileException(Reason.INVALID, shorten(backend.get().replaceFirst(".*?backend: ", "")));
        }
        String spent = switch (status) {
            case KILLED_FOR_CPU -> "clang used up its " + limits.cpuSeconds() + " s of CPU time";
            case KILLED_FOR_OUTPUT -> "clang wrote more than " + (limits.outputBytes() >> 20) + " MiB";
            default -> "clang gave up; it may use " + limits.cpuSeconds() + " s of CPU time and "
                + (limits.memoryBytes() >> 20) + " MiB of memory, and write " + (limits.outputBytes() >> 20) + " MiB";
        };
        throw new CompileException(Reason.LIMIT, spent);
    }

    private static Diagnostic diagnostic(Matcher line) {
        String message = shorten(line.group(5));
        if (line.group(1) == null) {
            return new Diagnostic("", 0, 0, line.group(4), message);
        }
        return new Diagnostic(shorten(line.group(1)), Integer.parseInt(line.group(2)),
            Integer.parseInt(line.group(3)), line.group(4), message);
    }

    private static String shorten(String text) {
        return text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) + "..." : text;
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        }
    }
}
