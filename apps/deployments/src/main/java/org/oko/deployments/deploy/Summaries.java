package org.oko.deployments.deploy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.oko.app.stage.Progress;
import org.oko.deployments.model.Deployment;
import org.oko.deployments.model.DeploymentState;
import org.oko.deployments.model.DeploymentState.OnSwitch;
import org.oko.deployments.rules.Release;
import org.oko.deployments.rules.Releases;
import org.oko.plugin.admin.pipeline.SwitchState;
import org.oko.plugin.api.SwitchStatus;

/** Works out the operational state: each node that of its own switches, and from those that of each deployment. */
public final class Summaries {
    private Summaries() {
    }

    /** The deployments on each switch that this node owns. */
    public static Map<String, List<SwitchState.Deployed>> bySwitch(Optional<Releases> config,
            List<SwitchStatus> statuses, List<DeploymentKeeper> keepers) {
        Map<String, List<SwitchState.Deployed>> all = new HashMap<>();
        keepers.forEach(keeper -> all.put(keeper.id(), keeper.deployed()));
        config.ifPresent(releases -> statuses.forEach(
            status -> all.computeIfAbsent(status.id().toString(), id -> withoutKeeper(status, releases.on(id)))));
        return all;
    }

    private static List<SwitchState.Deployed> withoutKeeper(SwitchStatus status, Map<String, Release> wanted) {
        boolean unfit = status.state() == SwitchStatus.State.PLAIN || status.state() == SwitchStatus.State.WRONG_PORT;
        return wanted.values().stream()
            // "Every switch" means every Oko switch, so only a deployment that names this one has failed here.
            .filter(release -> !unfit || !release.deployment().switches().isEmpty())
            .map(release -> new SwitchState.Deployed(release.name(), unfit ? Progress.FAILED : Progress.PENDING, null,
                unfit ? whyUnfit(status) : "the switch is being identified", release.digest())).toList();
    }

    static String whyUnfit(SwitchStatus status) {
        return status.state() == SwitchStatus.State.PLAIN ? "the switch is not an Oko switch" : status.detail();
    }

    /** Each deployment on the switches that report it, and on those that it names but that are not connected. */
    public static List<DeploymentState> byDeployment(Releases releases, Map<String, SwitchState> switches) {
        Map<String, List<OnSwitch>> found = new HashMap<>();
        Set<String> ids = new HashSet<>(switches.keySet());
        for (Deployment deployment : releases.config().deploymentsAndCandidates()) {
            found.put(deployment.name(), new ArrayList<>());
            ids.addAll(deployment.switches());
        }
        for (String id : ids) {
            SwitchState state = switches.get(id);
            Map<String, Release> wanted = releases.on(id);
            wanted.forEach((name, release) -> {
                if (!release.deployment().switches().isEmpty() || state != null && state.is(SwitchStatus.State.READY)) {
                    found.get(name).add(StateView.standing(release, id, state));
                }
            });
            for (SwitchState.Deployed left : state == null ? List.<SwitchState.Deployed>of() : state.deployments()) {
                if (!wanted.containsKey(left.name())) {
                    found.computeIfAbsent(left.name(), name -> new ArrayList<>())
                        .add(new OnSwitch(id, Progress.PENDING, left.version(), "being removed"));
                }
            }
        }
        return found.entrySet().stream().map(entry -> DeploymentState.of(entry.getKey(), entry.getValue())
            .with(releases.warnings(entry.getKey()))).toList();
    }
}
