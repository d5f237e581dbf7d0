package org.oko.lab.guest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.oko.cli.FailedException;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/** A command in a guest. Its standard output and error are collected together. */
public final class GuestProcess {
    private final Guest guest;
    private final String name;
    private final Path job;

    GuestProcess(Guest guest, String name, Path job) {
        this.guest = guest;
        this.name = name;
        this.job = job;
    }

    public boolean alive() {
        return guest.running() && !read(".status").endsWith("\n");
    }

    /** All that it has printed so far. */
    public String output() {
        return read(".out");
    }

    /** Waits until it has printed the text, and fails if it ends first. */
    public GuestProcess awaitOutput(String text) {
        Wait.within(Guest.LIMIT, () -> !alive() || output().contains(text));
        if (!output().contains(text)) {
            throw failure("did not print '" + text + "'");
        }
        return this;
    }

    public Child.Result finish() {
        return finish(Guest.LIMIT);
    }

    /** Waits for the end, and fails past the limit or if the guest stops first. */
    public Child.Result finish(Duration limit) {
        Wait.within(limit, () -> !alive());
        String status = read(".status").strip();
        if (status.isEmpty()) {
            throw failure("did not end");
        }
        return new Child.Result(Integer.parseInt(status), output());
    }

    /** Sends SIGTERM to it and its descendants, and waits for its end. */
    public Child.Result stop() {
        return signal("TERM");
    }

    /** Ends it and its descendants at once, as {@code kill -9} does. */
    public Child.Result kill() {
        return signal("KILL");
    }

    String succeed() {
        Child.Result result = finish();
        if (!result.ok()) {
            throw failure("exited with " + result.status());
        }
        return result.output();
    }

    private Child.Result signal(String signal) {
        Wait.until(name + " to start", Guest.LIMIT, () -> !alive() || read(".pid").endsWith("\n"));
        if (alive()) {
            guest.run("bash", "-c", "kill -" + signal + " -- -" + read(".pid").strip());
        }
        return finish();
    }

    private FailedException failure(String what) {
        return new FailedException("in the guest, " + name + " " + what + ": " + output().strip()
            + (guest.running() ? "" : "\nThe guest has stopped:\n" + guest.console()));
    }

    private String read(String suffix) {
        return read(Path.of(job + suffix));
    }

    static String read(Path file) {
        try {
            return Files.exists(file) ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
