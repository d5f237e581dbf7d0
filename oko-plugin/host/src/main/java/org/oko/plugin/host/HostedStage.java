package org.oko.plugin.host;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.oko.app.stage.StageHandle;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.MapPush;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.Subscription;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStage;

/** An app's stage on one switch. Its subscriptions end when the switch goes or the app closes. */
public final class HostedStage implements StageHandle {
    private final App app;
    private final OkoSwitch device;
    private final StageId stage;
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private final Map<StageId, HostedStage> others = new ConcurrentHashMap<>();

    record Place(SwitchId device, StageId stage) {
    }

    HostedStage(App app, OkoSwitch device, StageId stage) {
        this.app = app;
        this.device = device;
        this.stage = stage;
    }

    public OkoSwitch device() {
        return device;
    }

    /** All that the plugin can do with the stage. */
    public SwitchStage plugin() {
        return device.stage(stage);
    }

    @Override
    public String id() {
        return device.id().toString();
    }

    @Override
    public Capabilities capabilities() {
        return device.capabilities();
    }

    @Override
    public CompletableFuture<Changes> declare(StageSpec spec) {
        return plugin().declare(spec);
    }

    @Override
    public MapAccess map(String instance, String map) {
        return plugin().map(instance, map);
    }

    @Override
    public Runnable subscribe(String instance, String map, Duration pollInterval, Consumer<List<MapEntry>> listener) {
        return hold(plugin().subscribe(instance, map, pollInterval,
            push -> app.thread().offer(() -> listener.accept(push.entries()))));
    }

    /** Reports every push on a thread of the plugin's, which queues 64 MiB for a listener that is slow. */
    public Runnable onPush(Consumer<MapPush> listener) {
        return hold(plugin().onPush(listener));
    }

    @Override
    public CompletableFuture<Map<String, RuleStats>> ruleStats() {
        return plugin().ruleStats();
    }

    @Override
    public HostedStage beside(StageDefinition other) {
        app.require(other);
        return others.computeIfAbsent(other.id(), id -> new HostedStage(app, device, id));
    }

    @Override
    public void retire() {
        app.retire(stage);
    }

    @Override
    public Optional<Standing> standing() {
        return app.stages().status(device.id(), stage).map(report -> new Standing(
            report.state() == StageReport.State.REFUSED ? Optional.of(report.reason()) : Optional.empty(),
            report.state() == StageReport.State.BYPASSED, report.effect().sentence()));
    }

    @Override
    public void failing(Optional<String> why) {
        app.stageFailures().compute(new Place(device.id(), stage), (place, old) -> why.orElse(null));
    }

    private Runnable hold(Subscription subscription) {
        subscriptions.add(subscription);
        return () -> {
            subscriptions.remove(subscription);
            subscription.close();
        };
    }

    void close() {
        failing(Optional.empty());
        subscriptions.forEach(Subscription::close);
        subscriptions.clear();
        others.values().forEach(HostedStage::close);
    }
}
