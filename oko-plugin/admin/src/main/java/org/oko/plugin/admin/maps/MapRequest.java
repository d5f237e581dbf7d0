package org.oko.plugin.admin.maps;

import static org.oko.plugin.api.Rpcs.required;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchId;

/** The input of any of the map RPCs: which map, and what the one RPC needs. */
public record MapRequest(@JsonProperty("switch") String switchId, @Nullable String deployment, @Nullable String stage,
        @Nullable String appStage, @Nullable String instance, String map, @Nullable Integer limit,
        @Nullable String cursor, @JsonProperty("key") List<String> keys,
        @JsonProperty("entry") List<Entry> entries) {

    public static final int MAX_BATCH = 10_000;
    /** The other stage in which a deployment can be. */
    public static final StageId EARLY_DEPLOYMENTS = new StageId("early-deployments");

    public MapRequest {
        required(switchId, "switch");
        required(map, "map");
        stage = stage == null ? appStage : stage;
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

    StageId resolvedStage() {
        return stage == null ? Stage.DEPLOYMENTS.id() : new StageId(stage.strip().toLowerCase(Locale.ROOT));
    }

    StageId resolvedStage(OkoSwitch device) {
        boolean early = deployment != null && device.stage(EARLY_DEPLOYMENTS).inForce()
            .flatMap(spec -> spec.instance(resolvedInstance())).isPresent();
        return early ? EARLY_DEPLOYMENTS : resolvedStage();
    }

    String resolvedInstance() {
        String name = Objects.requireNonNullElse(instance, "main");
        return deployment == null ? name : deployment + "/" + name;
    }

    /** The map's full name. */
    String place() {
        return SwitchId.parse(switchId) + " " + resolvedStage() + " " + resolvedInstance() + " " + map;
    }
}
