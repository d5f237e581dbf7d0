package org.oko.app.stage;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

/** An app's stage on a {@link StageRunner}, in place of a switch. Whoever feeds the runner also hears its pushes. */
public class RunnerStage implements StageHandle {
    private final String id;
    private final Capabilities capabilities;
    private final StageRunner runner;

    public RunnerStage(String id, Capabilities capabilities, StageRunner runner) {
        this.id = id;
        this.capabilities = capabilities;
        this.runner = runner;
    }

    public StageRunner runner() {
        return runner;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Capabilities capabilities() {
        return capabilities;
    }

    @Override
    public CompletableFuture<?> declare(StageSpec spec) {
        runner.declare(spec);
        return CompletableFuture.completedFuture(spec);
    }

    @Override
    public MapAccess map(String instance, String map) {
        return runner.map(instance, map);
    }

    @Override
    public Runnable subscribe(String instance, String map, Duration pollInterval, Consumer<List<MapEntry>> listener) {
        throw new UnsupportedOperationException("the pushes of " + id + " go to its runner's listener");
    }

    /** No packet would meet another stage, so it may only be empty, as on a switch that has no place for it. */
    @Override
    public StageHandle beside(StageDefinition other) {
        return new RunnerStage(id, capabilities, new StageRunner(StageSpec.EMPTY, () -> 0)) {
            @Override
            public CompletableFuture<?> declare(StageSpec spec) {
                return spec.isEmpty() ? super.declare(spec) : CompletableFuture.failedFuture(
                    new UnsupportedOperationException(id() + " has no place for the stage '" + other.id() + "'"));
            }
        };
    }
}
