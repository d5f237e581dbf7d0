package org.oko.plugin.host;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.stage.StageKeeper;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.StageSpec;

/** The keeper of a stage that is a function of the config and of what the switch can do. */
public final class PlannedStage extends StageKeeper<StageSpec> {
    private final HostedStage stage;
    private final Supplier<@Nullable Function<Capabilities, StageSpec>> planner;

    PlannedStage(HostedStage stage, Supplier<@Nullable Function<Capabilities, StageSpec>> planner) {
        super(stage);
        this.stage = stage;
        this.planner = planner;
    }

    public HostedStage stage() {
        return stage;
    }

    @Override
    protected Optional<StageSpec> goal() {
        return Optional.ofNullable(planner.get()).map(plan -> plan.apply(stage.capabilities()));
    }

    @Override
    protected CompletableFuture<?> install(StageSpec spec) {
        return stage.declare(spec);
    }
}
