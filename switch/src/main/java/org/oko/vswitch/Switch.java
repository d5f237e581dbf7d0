package org.oko.vswitch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.agent.Agent;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.state.StateDirectory;

/** A running switch: a state directory, a datapath and an agent, opened in that order and closed in reverse. */
public final class Switch implements AutoCloseable {
    /** Opens the datapath, once the state directory is known to be ours. */
    public interface Opener {
        Datapath open() throws DatapathException;
    }

    private final AtomicBoolean closed = new AtomicBoolean();
    private @Nullable StateDirectory directory;
    private @Nullable Datapath datapath;
    private @Nullable Agent agent;

    private Switch() {
    }

    /** The clock gives nanoseconds since the epoch. */
    public static Switch start(AgentSettings settings, Opener opener, LongSupplier clock)
            throws IOException, DatapathException {
        Switch started = new Switch();
        try {
            Path state = settings.state();
            started.directory = state == null ? null : new StateDirectory(state);
            Datapath opened = opener.open();
            started.datapath = opened;
            started.agent = Agent.start(settings, opened, started.directory, clock);
            return started;
        } catch (IOException | DatapathException | RuntimeException e) {
            started.close();
            throw e;
        }
    }

    public Agent agent() {
        if (agent == null) {
            throw new IllegalStateException("The switch has not started");
        }
        return agent;
    }

    /** Nothing if its ports are fixed. */
    public Optional<PortSet> portSet() {
        return Optional.ofNullable(datapath).flatMap(Datapath::portSet);
    }

    /** See {@link Datapath#endTrialAt}. */
    public void keepPastTrial() {
        Objects.requireNonNull(datapath).endTrialAt(0);
    }

    /** Stops, and takes the datapath off its interfaces. The saved rules stay. */
    public void detach() throws DatapathException {
        if (closed.get()) {
            return;
        }
        agent().close();
        try {
            if (datapath != null) {
                datapath.detach();
            }
        } finally {
            close();
        }
    }

    /** Stops the agent. A kernel datapath with a state directory goes on forwarding. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        if (agent != null) {
            agent.close();
        }
        if (datapath != null) {
            datapath.close();
        }
        try {
            if (directory != null) {
                directory.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
