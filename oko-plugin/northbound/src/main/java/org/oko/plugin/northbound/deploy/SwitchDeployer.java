package org.oko.plugin.northbound.deploy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.northbound.model.Futures;
import org.oko.plugin.northbound.model.Status;
import org.oko.plugin.northbound.model.SwitchState.Progress;
import org.oko.plugin.northbound.rules.Release;
import org.oko.plugin.northbound.rules.Specs;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the deployments stage of one attached switch. All deployments share that stage, so when the switch refuses it,
 * this finds the ones to blame: they stay at their last good release, and the others go ahead.
 */
final class SwitchDeployer {
    private static final Logger LOG = LoggerFactory.getLogger(SwitchDeployer.class);

    private final OkoSwitch device;
    private final Specs specs;
    private final Executor executor;
    private final Runnable changed;

    // Guarded by this.
    private Map<String, Release> wanted = Map.of();
    private Map<String, Release> attempting = Map.of();
    private @Nullable Map<String, Release> attempted;
    private Map<String, Release> lastGood;
    private boolean confirmed;
    private Map<Release, String> failures = Map.of();
    private boolean running;
    private volatile boolean stopped;

    /** Starts from what the switch ran on its last connection, which a release that fails falls back to. */
    SwitchDeployer(OkoSwitch device, Map<String, Release> lastGood, Specs specs, Executor executor, Runnable changed) {
        this.device = device;
        this.lastGood = lastGood;
        this.specs = specs;
        this.executor = executor;
        this.changed = changed;
    }

    synchronized void want(Map<String, Release> releases) {
        wanted = releases;
        if (!running && !wanted.equals(attempted)) {
            running = true;
            executor.execute(this::run);
        }
    }

    /** Sends nothing more, and leaves the stage as it is. */
    synchronized void stop() {
        stopped = true;
    }

    synchronized Map<String, Release> lastGood() {
        return lastGood;
    }

    synchronized List<Progress> progress() {
        Map<String, Release> inForce = confirmed ? lastGood : Map.of();
        List<Progress> all = new ArrayList<>();
        for (Release release : wanted.values()) {
            String name = release.name();
            Long version = inForce.containsKey(name) ? inForce.get(name).deployment().version() : null;
            if (release.equals(inForce.get(name)) && (!running || release.equals(attempting.get(name)))) {
                all.add(new Progress(name, Status.ACTIVE, version, null, release.digest()));
            } else if (failures.containsKey(release)) {
                all.add(new Progress(name, Status.FAILED, version, failures.get(release), release.digest()));
            } else {
                all.add(new Progress(name, Status.PENDING, version, "the switch has yet to confirm", release.digest()));
            }
        }
        inForce.values().stream().filter(release -> !wanted.containsKey(release.name())).forEach(release -> all.add(
            new Progress(release.name(), Status.PENDING, release.deployment().version(), "being removed", null)));
        return all;
    }

    private void run() {
        for (Map<String, Release> goal = next(); goal != null; goal = next()) {
            Map<Release, String> failed = new HashMap<>();
            try {
                converge(goal, failed);
            } catch (CancellationException e) {
                // The next connection, or the next start of this bundle, brings a deployer of its own.
                LOG.debug("Gave up on {}", device.id(), e);
            }
            failed.forEach((release, why) -> LOG.warn("Deployment {} failed on {}: {}", release.name(), device.id(),
                why));
            synchronized (this) {
                attempted = goal;
                failures = failed;
            }
            changed.run();
        }
    }

    private synchronized @Nullable Map<String, Release> next() {
        running = !stopped && !wanted.equals(attempted);
        attempting = wanted;
        return running ? wanted : null;
    }

    private void converge(Map<String, Release> goal, Map<Release, String> failed) {
        Map<String, Release> fallback = lastGood();
        Map<String, Release> feasible = new TreeMap<>();
        for (Release release : goal.values()) {
            Optional<String> unfit = untranslatable(release);
            unfit.ifPresent(why -> failed.put(release, why));
            Release chosen = unfit.isEmpty() ? release : fallback.get(release.name());
            if (chosen != null && untranslatable(chosen).isEmpty()) {
                feasible.put(release.name(), chosen);
            }
        }
        Optional<String> refusal = declare(feasible);
        if (refusal.isEmpty()) {
            return;
        }
        // Trying without each suspect first never takes a good deployment off a switch that kept it.
        List<Release> suspects = feasible.values().stream().filter(release -> !isInForce(release)).toList();
        for (Release suspect : suspects) {
            if (declare(with(feasible, suspect.name(), fallback.get(suspect.name()))).isEmpty()) {
                failed.putIfAbsent(suspect, refusal.get());
                return;
            }
        }
        addOneByOne(feasible, suspects, failed);
    }

    private void addOneByOne(Map<String, Release> feasible, List<Release> suspects, Map<Release, String> failed) {
        Map<String, Release> accepted = new TreeMap<>(lastGood());
        accepted.values().removeIf(release -> !feasible.containsKey(release.name()) || !isInForce(release));
        for (Release suspect : suspects) {
            declare(with(accepted, suspect.name(), suspect)).ifPresentOrElse(why -> failed.putIfAbsent(suspect, why),
                () -> accepted.put(suspect.name(), suspect));
        }
        declare(accepted).ifPresent(why -> LOG.warn("{} refuses its deployments stage: {}", device.id(), why));
    }

    private static Map<String, Release> with(Map<String, Release> releases, String name, @Nullable Release release) {
        Map<String, Release> copy = new TreeMap<>(releases);
        copy.compute(name, (key, old) -> release);
        return copy;
    }

    private synchronized boolean isInForce(Release release) {
        return confirmed && release.equals(lastGood.get(release.name()));
    }

    private Optional<String> untranslatable(Release release) {
        try {
            specs.of(release, device.capabilities().target());
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(e.getMessage());
        }
    }

    /** Returns why the switch does not hold these releases, if it does not. */
    private Optional<String> declare(Map<String, Release> releases) {
        try {
            Futures.await(device.declare(Stage.DEPLOYMENTS,
                specs.of(releases.values(), device.capabilities().target())));
        } catch (RuntimeException e) {
            if (stopped || e instanceof SwitchException lost && lost.reason() == SwitchException.Reason.DISCONNECTED) {
                throw new CancellationException(e.getMessage());
            }
            return Optional.of(Objects.requireNonNullElse(e.getMessage(), e.toString()));
        }
        synchronized (this) {
            lastGood = Map.copyOf(releases);
            confirmed = true;
        }
        return Optional.empty();
    }
}
