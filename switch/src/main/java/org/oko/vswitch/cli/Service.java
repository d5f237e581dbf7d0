package org.oko.vswitch.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.oko.cli.Cleanup;
import org.oko.cli.Output;
import org.oko.vswitch.Switch;
import org.oko.vswitch.agent.AgentSettings;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.WallClock;

/** Runs a switch on interfaces until it is ended. */
final class Service {
    private final DatapathProvider provider;
    private final DatapathProvider.Config config;
    private final Optional<HostTrial> trial;
    private final Output output;

    Service(DatapathProvider provider, DatapathProvider.Config config, Optional<HostTrial> trial, Output output) {
        this.provider = provider;
        this.config = config;
        this.trial = trial;
        this.output = output;
    }

    Switch start(AgentSettings settings) throws IOException, DatapathException {
        return Switch.start(settings, () -> {
            Datapath datapath = provider.open(config);
            trial.ifPresent(first -> first.begin(datapath));
            return datapath;
        }, WallClock.SYSTEM);
    }

    /** Returns the exit status. */
    int serve(Switch running, Runnable announcer) throws IOException, DatapathException, InterruptedException {
        CountDownLatch ended = new CountDownLatch(1);
        Cleanup.atExit(running);
        // A lost terminal is the likeliest sign of a lock-out.
        trial.ifPresent(first -> Cleanup.atExit(() -> first.rollBack(running)));
        try (running) {
            Path state = config.state();
            if (state != null) {
                Cleanup.atExit(new LocalControl(state, running, trial, ended));
            }
            announcer.run();
            Systemd.notifyReady();
            Optional<Duration> left = trial.flatMap(HostTrial::left);
            if (left.isPresent()) {
                output.progress("Check that a new login to this machine works, and confirm within "
                    + Math.ceilDiv(left.get().toMillis(), 1000) + " s: oko switch --state " + state + " --confirm");
                if (!ended.await(left.get().toNanos(), TimeUnit.NANOSECONDS) && trial.get().rollBack(running)) {
                    output.report(Map.of("state", "rolled back"), "rolled back: the start was not confirmed");
                    return HostTrial.ROLLED_BACK;
                }
            }
            ended.await();
            return 0;
        }
    }
}
