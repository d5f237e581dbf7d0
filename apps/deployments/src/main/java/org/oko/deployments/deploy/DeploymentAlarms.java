package org.oko.deployments.deploy;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.app.stage.Progress;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;

/** Raises an alarm for each deployment that a switch did not take. Its stage goes on, so that raises none. */
public record DeploymentAlarms(Events events) {
    public static final Event.Kind FAILED = Event.Kind.alarm("deployment-failed", Event.Severity.WARNING);

    /** A switch that is in the middle of a change neither raises nor clears. */
    public void update(List<DeploymentKeeper> keepers) {
        List<DeploymentKeeper> settled = keepers.stream()
            .filter(keeper -> keeper.inForce().isPresent() && keeper.progress() != Progress.PENDING).toList();
        Set<String> owned = ids(keepers);
        Set<String> examined = ids(settled);
        events.release(alarm -> alarm.kind().equals(FAILED) && !owned.contains(alarm.subject().get("switch")));
        events.report(alarm -> alarm.kind().equals(FAILED) && examined.contains(alarm.subject().get("switch")),
            settled.stream().flatMap(keeper -> keeper.deployed().stream()
                .filter(one -> one.status() == Progress.FAILED)
                .map(one -> FAILED.about("switch", keeper.id()).about("deployment", one.name())
                    .saying(one.name() + " has failed on " + keeper.id() + ": " + one.reason()))).toList());
    }

    private static Set<String> ids(List<DeploymentKeeper> keepers) {
        return keepers.stream().map(DeploymentKeeper::id).collect(Collectors.toSet());
    }
}
