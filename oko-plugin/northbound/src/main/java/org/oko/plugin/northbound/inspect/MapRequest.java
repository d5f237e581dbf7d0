package org.oko.plugin.northbound.inspect;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.model.Deployment;
import org.oko.plugin.northbound.model.Entry;
import org.oko.plugin.northbound.model.Names;

/** The input of any of the map RPCs: which map, and what the one RPC needs. */
public record MapRequest(@JsonProperty("switch") String switchId, @Nullable String deployment, @Nullable String stage,
        @Nullable String instance, String map, @Nullable Integer limit, @Nullable String cursor,
        @JsonProperty("key") List<String> keys, @JsonProperty("entry") List<Entry> entries) {

    public static final int MAX_BATCH = 10_000;

    public MapRequest {
        required(switchId, "switch");
        required(map, "map");
        if ((deployment == null) == (stage == null)) {
            throw new IllegalArgumentException("give either 'deployment', or 'stage' and 'instance'");
        }
        if (deployment == null) {
            required(instance, "instance");
        }
        if (keys.size() + entries.size() > MAX_BATCH) {
            throw new IllegalArgumentException("a request may have at most " + MAX_BATCH + " entries");
        }
    }

    Stage resolvedStage() {
        return stage == null ? Stage.DEPLOYMENTS : Names.stage(stage);
    }

    String resolvedInstance() {
        String name = Objects.requireNonNullElse(instance, Deployment.MAIN);
        return deployment == null ? name : Deployment.qualify(deployment, name);
    }

    /** The map's full name. */
    String place() {
        return SwitchId.parse(switchId) + " " + Names.of(resolvedStage()) + " " + resolvedInstance() + " " + map;
    }
}
