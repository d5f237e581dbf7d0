package org.oko.deployments.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Comparator;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.app.stage.Progress;

/** The operational state of one deployment, on all its switches. */
public record DeploymentState(String name, Progress status, @JsonProperty("switch") List<OnSwitch> switches,
        @JsonProperty("warning") List<String> warnings) {

    /**
     * The deployment on one switch.
     *
     * @param changes the steps that a dry run found
     */
    public record OnSwitch(String id, Progress status, @Nullable Long version, @Nullable String reason,
            @JsonProperty("change") List<String> changes) {
        public OnSwitch(String id, Progress status, @Nullable Long version, @Nullable String reason) {
            this(id, status, version, reason, List.of());
        }
    }

    /** The datastore keeps no order. Without one, a state would differ from its stored copy and be written for ever. */
    public DeploymentState {
        switches = switches.stream().sorted(Comparator.comparing(OnSwitch::id, Names.SWITCH_ORDER)).toList();
    }

    /** Takes the worst status of the switches. A deployment that no switch has yet is pending. */
    public static DeploymentState of(String name, List<OnSwitch> switches) {
        return new DeploymentState(name,
            switches.stream().map(OnSwitch::status).max(Comparator.naturalOrder()).orElse(Progress.PENDING),
            switches, List.of());
    }

    public DeploymentState with(List<String> found) {
        return new DeploymentState(name, status, switches, found);
    }
}
