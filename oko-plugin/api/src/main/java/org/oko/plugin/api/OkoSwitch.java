package org.oko.plugin.api;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.pipeline.TenantUsage;

/**
 * One Oko switch, from {@link SwitchListener#attached} to {@link SwitchListener#detached}. No method blocks, and any
 * thread may call. Futures fail with a {@link SwitchException} and never complete on a network thread.
 */
public interface OkoSwitch {
    SwitchId id();

    /** What the switch can do, with the rule budget that is left now. */
    Capabilities capabilities();

    /** A stage by its name. A declaration fails unless {@link Stages#definitions} has the stage by then. */
    default SwitchStage stage(StageId id) {
        throw new UnsupportedOperationException(getClass().getName() + " has only the built-in stages");
    }

    /** The instances in force in the built-in stages, with fresh run counts where the switch has them. */
    CompletableFuture<List<LoadedProgram>> programs();

    /** Asks the switch for its ports, without OpenFlow's reserved ones. */
    default CompletableFuture<List<SwitchPort>> ports() {
        return CompletableFuture.failedFuture(
            new SwitchException(SwitchException.Reason.UNSUPPORTED, getClass().getName() + " does not list its ports"));
    }

    /** Asks the switch for the tenants' stages that it holds, defined or not, and for what each has used. */
    default CompletableFuture<Map<StageId, TenantUsage>> tenants() {
        return CompletableFuture.completedFuture(Map.of());
    }

    /** Short for {@link SwitchStage#declare} on a built-in stage, as the methods below are for theirs. */
    default CompletableFuture<Changes> declare(Stage stage, StageSpec spec) {
        return stage(stage.id()).declare(spec);
    }

    default CompletableFuture<Changes> plan(Stage stage, StageSpec spec) {
        return stage(stage.id()).plan(spec);
    }

    default Optional<StageSpec> inForce(Stage stage) {
        return stage(stage.id()).inForce();
    }

    default MapAccess map(Stage stage, String instance, String map) {
        return stage(stage.id()).map(instance, map);
    }

    default Subscription subscribe(Stage stage, String instance, String map, Duration pollInterval,
            Consumer<MapPush> listener) {
        return stage(stage.id()).subscribe(instance, map, pollInterval, listener);
    }

    default Subscription onPush(Stage stage, Consumer<MapPush> listener) {
        return stage(stage.id()).onPush(listener);
    }

    default Subscription onPacket(Stage stage, Consumer<PacketIn> listener) {
        return stage(stage.id()).onPacket(listener);
    }

    default CompletableFuture<Map<String, RuleStats>> ruleStats(Stage stage) {
        return stage(stage.id()).ruleStats();
    }
}
