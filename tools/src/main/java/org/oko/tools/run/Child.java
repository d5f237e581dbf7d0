package org.oko.tools.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.oko.cli.Cleanup;
import org.oko.cli.FailedException;

/** A process that ends with this one. Its standard output and error are collected together. */
public final class Child implements AutoCloseable {
    /** How a process ended and all that it printed. */
    public record Result(int status, String output) {
        public boolean ok() {
            return status == 0;
        }
    }

    private static final Path OUTPUTS = Folders.temporary("oko-output");

    private final String name;
    private final Process process;
    private final Path output;

    private Child(ProcessBuilder builder) throws IOException {
        name = String.join(" ", builder.command()).replaceAll(" -cp \\S+", "");
        output = Files.createTempFile(OUTPUTS, "child", ".txt");
        process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    }

    public static Child start(List<String> command) {
        return start(new ProcessBuilder(command));
    }

    public static Child start(ProcessBuilder builder) {
        try {
            return Cleanup.atExit(new Child(builder));
        } catch (IOException e) {
            throw new FailedException("cannot run " + builder.command().getFirst() + ": " + e.getMessage(), e);
        }
    }

    /** Runs a command to its end, for at most two minutes, and returns its output. Fails unless it exits with 0. */
    public static String check(List<String> command) {
        return start(command).succeed(Duration.ofMinutes(2));
    }

    public static String check(String... command) {
        return check(List.of(command));
    }

    public long pid() {
        return process.pid();
    }

    public boolean alive() {
        return process.isAlive();
    }

    /** All that the process has printed so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a line to the process's standard input. */
    public Child send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
            return this;
        } catch (IOException e) {
            throw new FailedException(name + " does not take input: " + output().strip(), e);
        }
    }

    /** Waits until the process has printed the text, and fails if it ends first. */
    public Child awaitOutput(String text, Duration limit) {
        Wait.within(limit, () -> !alive() || output().contains(text));
        if (!output().contains(text)) {
            throw new FailedException(name + " did not print '" + text + "': " + output().strip());
        }
        return this;
    }

    /** Closes standard input and waits for the end. Past the limit the process is killed and this fails. */
    public Result finish(Duration limit) {
        try {
            process.getOutputStream().close();
            if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                close();
                throw new FailedException(name + " did not end in " + limit.toSeconds() + " s: " + output().strip());
            }
            Cleanup.forget(this);
            return new Result(process.exitValue(), output());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FailedException("interrupted", e);
        }
    }

    /** Waits for the end as {@link #finish} does, and returns the output. Fails unless the exit status is 0. */
    public String succeed(Duration limit) {
        Result result = finish(limit);
        if (!result.ok()) {
            throw new FailedException(name + " exited with " + result.status() + ": " + result.output().strip());
        }
        return result.output();
    }

    /** Ends the process and its descendants at once, as {@code kill -9} does. */
    public void kill() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
        Cleanup.forget(this);
    }

    /** Asks the process to end, and kills it and its descendants if it does not. */
    @Override
    public void close() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroy();
        Wait.within(Duration.ofSeconds(20), () -> !alive());
        descendants.forEach(ProcessHandle::destroyForcibly);
        kill();
    }
}
