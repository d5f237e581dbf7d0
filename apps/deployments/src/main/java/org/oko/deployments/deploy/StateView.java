package org.oko.deployments.deploy;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState;
import org.oko.deployments.model.DeploymentState.OnSwitch;
import org.oko.deployments.rules.Release;
import org.oko.plugin.admin.pipeline.SwitchState;
import org.oko.plugin.api.SwitchStatus;

/** This node's copy of the operational state of the whole cluster, which callers can wait on. */
public final class StateView {
    private final Lock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final Map<String, SwitchState> switches = new HashMap<>();
    private final Map<String, DeploymentState> deployments = new ConcurrentHashMap<>();

    public void switchChanged(String id, @Nullable SwitchState state) {
        lock.lock();
        try {
            switches.compute(id, (key, old) -> state);
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    public void deploymentChanged(String name, @Nullable DeploymentState state) {
        deployments.compute(name, (key, old) -> state);
    }

    public Map<String, SwitchState> switches() {
        lock.lock();
        try {
            return Map.copyOf(switches);
        } finally {
            lock.unlock();
        }
    }

    public Map<String, DeploymentState> deployments() {
        return Map.copyOf(deployments);
    }

    /** The switches that a deployment is meant for, in order: those that it names, or else all Oko switches. */
    List<String> targets(Deployment deployment) {
        Stream<String> ids = deployment.switches().isEmpty()
            ? switches().values().stream().filter(state -> state.is(SwitchStatus.State.READY)).map(SwitchState::id)
            : deployment.switches().stream();
        return ids.sorted(Names.SWITCH_ORDER).toList();
    }

    /** Waits until each of these switches that is connected has taken or refused the release, or time is up. */
    List<OnSwitch> settle(Release release, List<String> ids, Duration patience) {
        lock.lock();
        try {
            long left = patience.toNanos();
            for (String id : ids) {
                while (left > 0 && switches.containsKey(id) && standing(release, id).status() == Progress.PENDING) {
                    left = changed.awaitNanos(left);
                }
            }
            return ids.stream().map(id -> standing(release, id)).toList();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for the switches", e);
        } finally {
            lock.unlock();
        }
    }

    private OnSwitch standing(Release release, String id) {
        return standing(release, id, switches.get(id));
    }

    /** A report about an earlier config of the deployment counts as pending. */
    static OnSwitch standing(Release release, String id, @Nullable SwitchState state) {
        if (state == null) {
            return new OnSwitch(id, Progress.PENDING, null, "the switch is not connected");
        }
        Optional<SwitchState.Deployed> report = state.deployment(release.name());
        return report.filter(progress -> release.digest().equals(progress.digest()))
            .map(progress -> new OnSwitch(id, progress.status(), progress.version(), progress.reason()))
            .orElseGet(() -> new OnSwitch(id, Progress.PENDING, report.map(SwitchState.Deployed::version).orElse(null),
                "the switch has yet to confirm"));
    }
}
