package org.oko.plugin.admin.pipeline;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.app.stage.Progress;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.api.SwitchStatus;

/** The operational state of one switch, written by the node that owns it. */
public record SwitchState(String id, String status, @Nullable String reason, String node, @Nullable String address,
        @Nullable String target, @JsonProperty("feature") List<String> features, @Nullable Integer ruleBudget,
        @JsonProperty("deployment") List<Deployed> deployments) {

    /**
     * One deployment on the switch.
     *
     * @param version the version in force
     * @param digest names the config that the status is about
     */
    public record Deployed(String name, Progress status, @Nullable Long version, @Nullable String reason,
            @Nullable String digest) {
    }

    public SwitchState {
        features = features.stream().sorted().toList();
        deployments = Names.sorted(deployments, Deployed::name);
    }

    public static SwitchState of(SwitchStatus status, List<Deployed> deployments) {
        Capabilities can = status.capabilities();
        return new SwitchState(status.id().toString(), Names.of(status.state()), nullIfEmpty(status.detail()),
            status.member(), nullIfEmpty(status.address()), can == null ? null : Names.of(can.target()),
            can == null ? List.of() : can.features().stream().map(Names::of).toList(),
            status.programRulesLeft().isPresent() ? Math.max(0, status.programRulesLeft().getAsInt()) : null,
            deployments);
    }

    public boolean is(SwitchStatus.State state) {
        return status.equals(Names.of(state));
    }

    public Optional<Deployed> deployment(String name) {
        return deployments.stream().filter(progress -> progress.name().equals(name)).findFirst();
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}
