package org.oko.tools.run;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.oko.cli.Cleanup;
import org.oko.cli.FailedException;

/** A process that outlives the command that started it, found again through a file. */
public final class Daemon {
    private static final int START_TIME_FIELD = 19;

    private final Path pidFile;
    private final Path log;

    Daemon(Path state, String name) {
        pidFile = state.resolve(name + ".pid");
        log = state.resolve(name + ".log");
    }

    void start(ProcessBuilder builder) throws IOException {
        // Its own session keeps the terminal's Ctrl-C and hang-up away from it.
        var command = new ArrayList<>(List.of("setsid"));
        command.addAll(builder.command());
        Cleanup.startUnlessExiting(() -> {
            long pid = builder.command(command).redirectInput(new File("/dev/null")).redirectErrorStream(true)
                .redirectOutput(log.toFile()).start().pid();
            Files.writeString(pidFile, pid + " " + startTime(pid).orElse("ended"));
        });
    }

    /** The live process. The recorded start time tells it from a stranger that has its id after a reboot. */
    public Optional<ProcessHandle> process() {
        try {
            String[] recorded = Files.readString(pidFile).strip().split(" ");
            long pid = Long.parseLong(recorded[0]);
            return startTime(pid).filter(recorded[recorded.length - 1]::equals).flatMap(same -> ProcessHandle.of(pid));
        } catch (IOException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    public boolean running() {
        return process().isPresent();
    }

    public void stop() {
        process().ifPresent(ProcessHandle::destroy);
        Wait.within(Duration.ofSeconds(30), () -> !running());
        kill();
    }

    /** Ends the process at once, as {@code kill -9} does. */
    public void kill() {
        process().ifPresent(ProcessHandle::destroyForcibly);
        Wait.until("the process in " + pidFile + " to end", Duration.ofSeconds(30), () -> !running());
    }

    /** The heap that survives a full collection, which a class histogram forces. */
    public long liveHeapBytes() {
        long pid = process().orElseThrow(() -> new FailedException("the process in " + pidFile + " has ended")).pid();
        String histogram = Child.check(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
            Long.toString(pid), "GC.class_histogram").strip();
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    /** What the process has printed. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<String> startTime(long pid) {
        try {
            String stat = Files.readString(Path.of("/proc", Long.toString(pid), "stat"));
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
            // A killed process shows as a zombie while its other threads still hold its sockets.
            boolean ended = fields[0].equals("Z") && fields[START_TIME_FIELD - 2].equals("1");
            return ended ? Optional.empty() : Optional.of(fields[START_TIME_FIELD]);
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
