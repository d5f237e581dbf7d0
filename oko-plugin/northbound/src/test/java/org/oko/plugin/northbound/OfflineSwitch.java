package org.oko.plugin.northbound;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.PacketIn;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.LoadedProgram;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchId;

/** A switch whose deployments stage runs in a {@link StageRunner}, and that can be told to refuse declarations. */
final class OfflineSwitch implements OkoSwitch {
    final AtomicLong clock = new AtomicLong(TimeUnit.DAYS.toNanos(20_000));
    final List<StageSpec> accepted = new CopyOnWriteArrayList<>();
    volatile Predicate<StageSpec> refuses = spec -> false;

    private final SwitchId id;
    private final Capabilities capabilities;
    private final StageRunner runner = new StageRunner(StageSpec.EMPTY, clock::get);
    private final List<Consumer<MapPush>> subscribers = new CopyOnWriteArrayList<>();

    OfflineSwitch(long id, Capabilities capabilities) {
        this.id = new SwitchId(id);
        this.capabilities = capabilities;
        runner.onPush(push -> subscribers.forEach(subscriber -> subscriber.accept(push)));
    }

    synchronized boolean passes(PacketBuilder packet) {
        return runner.process(packet.build());
    }

    int subscriberCount() {
        return subscribers.size();
    }

    @Override
    public SwitchId id() {
        return id;
    }

    @Override
    public Capabilities capabilities() {
        return capabilities;
    }

    @Override
    public synchronized CompletableFuture<Changes> declare(Stage stage, StageSpec spec) {
        return plan(stage, spec).thenApply(changes -> {
            runner.declare(spec);
            accepted.add(spec);
            return changes;
        });
    }

    @Override
    public CompletableFuture<Changes> plan(Stage stage, StageSpec spec) {
        if (refuses.test(spec)) {
            return CompletableFuture.failedFuture(new SwitchException(SwitchException.Reason.REFUSED, "out of memory"));
        }
        StageSpec old = inForce(stage).orElse(StageSpec.EMPTY);
        return CompletableFuture.completedFuture(new Changes(
            spec.instances().stream().filter(one -> !old.instances().contains(one)).map(ProgramInstance::name).toList(),
            List.of(), 0, 0, spec.rules().stream().filter(rule -> !old.rules().contains(rule)).map(Rule::name).toList(),
            0));
    }

    @Override
    public Optional<StageSpec> inForce(Stage stage) {
        return stage == Stage.DEPLOYMENTS && !accepted.isEmpty() ? Optional.of(accepted.getLast()) : Optional.empty();
    }

    @Override
    public MapAccess map(Stage stage, String instance, String map) {
        return runner.map(instance, map);
    }

    @Override
    public Subscription subscribe(Stage stage, String instance, String map, Duration poll, Consumer<MapPush> listener) {
        subscribers.add(listener);
        return new Subscription() {
            @Override
            public long missed() {
                return 0;
            }

            @Override
            public void close() {
                subscribers.remove(listener);
            }
        };
    }

    @Override
    public Subscription onPush(Stage stage, Consumer<MapPush> listener) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Subscription onPacket(Stage stage, Consumer<PacketIn> listener) {
        throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Map<String, RuleStats>> ruleStats(Stage stage) {
        return CompletableFuture.completedFuture(runner.ruleStats());
    }

    @Override
    public CompletableFuture<List<LoadedProgram>> programs() {
        return CompletableFuture.completedFuture(List.of());
    }
}
