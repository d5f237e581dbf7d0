package org.oko.vswitch.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.oko.vswitch.Switch;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;

/**
 * A first start in host mode, which could lock its operator out. It ends by itself unless it is confirmed, and then its
 * options are saved for the next boot.
 */
final class HostTrial {
    /** The exit status after a roll-back, on which a service manager must not start the switch again. */
    static final int ROLLED_BACK = 3;

    private static final String FILE = "host";

    private final Path state;
    private final List<String> options;
    private final boolean needsRules;
    private final Duration time;
    private long deadline;
    private boolean confirmed;
    private boolean over;

    /** The same options as were once confirmed need no trial. */
    HostTrial(Path state, List<String> options, boolean needsRules, Duration time) throws IOException {
        this.state = state;
        this.options = options;
        this.needsRules = needsRules;
        this.time = time;
        confirmed = savedOptions(state).equals(options);
    }

    /** The options of the last start that was confirmed, or none. */
    static List<String> savedOptions(Path state) throws IOException {
        return Files.exists(state.resolve(FILE)) ? Files.readAllLines(state.resolve(FILE)) : List.of();
    }

    static void forget(Path state) throws IOException {
        Files.deleteIfExists(state.resolve(FILE));
    }

    /** Comes before the datapath takes the interface. */
    synchronized void begin(Datapath datapath) {
        if (!confirmed) {
            deadline = System.nanoTime() + time.toNanos();
            datapath.endTrialAt(deadline);
        }
    }

    /** The time that is left, unless there is no trial. */
    synchronized Optional<Duration> left() {
        return confirmed ? Optional.empty() : Optional.of(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())));
    }

    synchronized void confirm(Switch running) throws IOException {
        if (confirmed) {
            return;
        }
        if (needsRules && running.agent().status().rules().isEmpty()) {
            throw new IllegalStateException(
                "the switch has no rules yet, so nothing has been tried");
        }
        if (over || System.nanoTime() - deadline >= 0) {
            throw new IllegalStateException("the time to confirm is over");
        }
        Path draft = state.resolve(FILE + ".new");
        Files.write(draft, options, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
        Files.move(draft, state.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        running.keepPastTrial();
        confirmed = true;
    }

    /** Takes the switch off the interface unless it has been confirmed, and returns whether it did. */
    synchronized boolean rollBack(Switch running) throws DatapathException {
        if (!confirmed && !over) {
            over = true;
            running.detach();
        }
        return !confirmed;
    }
}
