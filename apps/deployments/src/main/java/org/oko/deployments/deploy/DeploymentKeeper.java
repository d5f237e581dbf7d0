package org.oko.deployments.deploy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageKeeper;
import org.oko.deployments.rules.Release;
import org.oko.deployments.rules.Releases;
import org.oko.deployments.rules.Specs;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.admin.maps.MapRequest;
import org.oko.plugin.admin.pipeline.SwitchState.Deployed;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.host.HostedStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the deployments of one attached switch. They share two stages, so when the switch refuses either,
 * this finds the ones to blame: they stay at their last good release, and the others go ahead.
 */
public final class DeploymentKeeper extends StageKeeper<Map<String, Release>> {
    private static final Logger LOG = LoggerFactory.getLogger(DeploymentKeeper.class);

    private final HostedStage device;
    private final Supplier<Optional<Releases>> config;
    private final Map<String, Map<String, Release>> departed;
    private final Specs specs;
    private final Executor workers;
    private final PushRelay.Feeds feeds;
    private volatile boolean stopped;
    /** Most switches never have an early deployment, and are spared a declaration for each change. */
    private volatile boolean earlyStageIsClear;

    // Guarded by this.
    private Optional<Map<String, Release>> attempting = Optional.empty();
    private Map<String, Release> lastGood;
    private boolean confirmed;
    private Map<Release, String> failures = Map.of();

    /** {@code departed} has what switches ran on their last connections, which a release that fails falls back to. */
    public DeploymentKeeper(HostedStage device, Supplier<Optional<Releases>> config,
            Map<String, Map<String, Release>> departed, Specs specs, Executor workers, PushRelay relay) {
        super(device);
        this.device = device;
        this.config = config;
        this.departed = departed;
        this.specs = specs;
        this.workers = workers;
        feeds = relay.new Feeds(device);
        lastGood = Objects.requireNonNullElse(departed.remove(device.id()), Map.of());
    }

    @Override
    protected Optional<Map<String, Release>> goal() {
        return config.get().map(releases -> releases.on(id()));
    }

    @Override
    protected synchronized CompletableFuture<?> install(Map<String, Release> goal) {
        attempting = Optional.of(goal);
        return CompletableFuture.runAsync(() -> attempt(goal), workers);
    }

    @Override
    protected void installed(Map<String, Release> goal) {
        feeds.refresh();
    }

    @Override
    protected void detached() {
        stopped = true;
        feeds.close();
        departed.put(id(), lastGood());
    }

    private synchronized Map<String, Release> lastGood() {
        return lastGood;
    }

    synchronized List<Deployed> deployed() {
        Map<String, Release> wanted = goal().orElse(Map.of());
        Map<String, Release> inForce = confirmed ? lastGood : Map.of();
        List<Deployed> all = new ArrayList<>();
        for (Release release : wanted.values()) {
            String name = release.name();
            Long version = inForce.containsKey(name) ? inForce.get(name).deployment().version() : null;
            if (release.equals(inForce.get(name))
                    && attempting.map(goal -> release.equals(goal.get(name))).orElse(true)) {
                all.add(new Deployed(name, Progress.ACTIVE, version, null, release.digest()));
            } else if (failures.containsKey(release)) {
                all.add(new Deployed(name, Progress.FAILED, version, failures.get(release), release.digest()));
            } else {
                all.add(
                    new Deployed(name, Progress.PENDING, version, "the switch has yet to confirm", release.digest()));
            }
        }
        inForce.values().stream().filter(release -> !wanted.containsKey(release.name())).forEach(release -> all.add(
            new Deployed(release.name(), Progress.PENDING, release.deployment().version(), "being removed", null)));
        return all;
    }

    private void attempt(Map<String, Release> goal) {
        Map<Release, String> failed = new HashMap<>();
        try {
            converge(goal, failed);
        } catch (CancellationException e) {
            // The next connection, or the next start of this bundle, brings a keeper of its own.
            LOG.debug("Gave up on {}", id(), e);
        }
        failed.forEach((release, why) -> LOG.warn("Deployment {} failed on {}: {}", release.name(), id(), why));
        synchronized (this) {
            attempting = Optional.empty();
            failures = failed;
        }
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
        declare(accepted).ifPresent(why -> LOG.warn("{} refuses its deployments: {}", device.id(), why));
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
            specs.of(release, device.capabilities());
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(e.getMessage());
        }
    }

    private void declareEarly(StageSpec spec) {
        if (!spec.isEmpty() || !earlyStageIsClear) {
            earlyStageIsClear = false;
            Futures.await(device.device().stage(MapRequest.EARLY_DEPLOYMENTS).declare(spec));
            earlyStageIsClear = spec.isEmpty();
        }
    }

    /** Returns why the switch does not hold these releases, if it does not. */
    private Optional<String> declare(Map<String, Release> releases) {
        if (stopped) {
            throw new CancellationException("the app has let go of the switch");
        }
        try {
            StageSpec late = specs.of(Stage.DEPLOYMENTS.id(), releases.values(), device.capabilities());
            StageSpec early = specs.of(MapRequest.EARLY_DEPLOYMENTS, releases.values(), device.capabilities());
            // A deployment that moves is in its new stage before it leaves the old one.
            boolean lateFirst = lastGood().values().stream().anyMatch(old -> old.deployment().runsEarly()
                && releases.containsKey(old.name()) && !releases.get(old.name()).deployment().runsEarly());
            if (!lateFirst) {
                declareEarly(early);
            }
            Futures.await(device.declare(late));
            if (lateFirst) {
                declareEarly(early);
            }
        } catch (RuntimeException e) {
            if (e instanceof SwitchException lost && lost.reason() == SwitchException.Reason.DISCONNECTED) {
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
