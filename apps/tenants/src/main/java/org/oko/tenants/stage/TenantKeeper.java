package org.oko.tenants.stage;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.oko.app.Futures;
import org.oko.app.stage.StageKeeper;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.host.HostedStage;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.model.TenantProgram;

/** Keeps one tenant's stage on one switch. A program that the switch refuses holds up none of the tenant's rules. */
final class TenantKeeper extends StageKeeper<TenantKeeper.Goal> {
    private final HostedStage stage;
    private final Function<String, byte[]> contents;
    private final Executor workers;
    private Optional<Goal> wanted = Optional.empty();
    /** The last goal whose programs the switch took. */
    private volatile Optional<Goal> taken = Optional.empty();
    private volatile Optional<Goal> attempted = Optional.empty();
    private volatile List<String> notEnforced = List.of();

    /** What the stage is made from. */
    record Goal(Tenant tenant, Holding holding, String revision) {
        Goal(Tenant tenant, Holding holding) {
            this(tenant, holding.owning(List.of(), Instant.EPOCH), holding.revision());
        }
    }

    TenantKeeper(HostedStage stage, Function<String, byte[]> contents, Executor workers) {
        super(stage);
        this.stage = stage;
        this.contents = contents;
        this.workers = workers;
    }

    HostedStage stage() {
        return stage;
    }

    /** Empty while the plugin does not know the stage yet. */
    void want(Optional<Goal> goal) {
        wanted = goal;
    }

    String revision() {
        return attempted.map(Goal::revision).orElse("none");
    }

    List<String> notEnforced() {
        return notEnforced;
    }

    @Override
    protected Optional<Goal> goal() {
        return wanted;
    }

    @Override
    protected CompletableFuture<?> install(Goal goal) {
        attempted = Optional.of(goal);
        return declare(goal.tenant(), goal.holding()).thenRun(() -> taken = Optional.of(goal))
            .exceptionallyCompose(refusal -> withEarlierPrograms(goal, Futures.cause(refusal))
                .handle((done, failure) -> refusal).thenCompose(CompletableFuture::failedFuture));
    }

    @Override
    protected void detached() {
        stage.failing(Optional.empty());
    }

    private CompletableFuture<?> withEarlierPrograms(Goal goal, Throwable failure) {
        boolean refused = failure instanceof SwitchException said
            && (said.reason() == SwitchException.Reason.REFUSED || said.reason() == SwitchException.Reason.UNSUPPORTED);
        Holding holding = goal.holding();
        List<TenantProgram> earlier = taken.map(last -> last.holding().programs()).orElse(List.of()).stream()
            .filter(program -> holding.findProgram(program.name()).isPresent()).toList();
        return !refused || earlier.equals(holding.programs()) ? CompletableFuture.completedFuture(goal)
            : declare(goal.tenant(), new Holding(holding.tenant(), holding.owned(), holding.rules(), earlier));
    }

    private CompletableFuture<?> declare(Tenant tenant, Holding holding) {
        return CompletableFuture.supplyAsync(() -> StagePlan.of(tenant, holding, stage.capabilities(), contents),
            workers)
            .thenCompose(plan -> {
                notEnforced = plan.notEnforced();
                return stage.declare(plan.spec());
            });
    }
}
