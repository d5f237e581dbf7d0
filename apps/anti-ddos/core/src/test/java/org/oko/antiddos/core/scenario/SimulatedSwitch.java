package org.oko.antiddos.core.scenario;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.app.stage.StageHandle;
import org.oko.pipeline.Action;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Rule;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

/** The real bytecode and classifier behind a control channel with a fixed delay. */
final class SimulatedSwitch implements StageHandle {
    private static final long DELAY_MS = 10;

    private final String id;
    private final Capabilities capabilities;
    private final World world;
    private final Map<String, Consumer<List<MapEntry>>> listeners = new LinkedHashMap<>();
    private final Map<String, List<MapEntry>> pushes = new LinkedHashMap<>();
    private StageRunner runner;
    private StageSpec spec = StageSpec.EMPTY;
    private int ruleChanges;
    private long samplesSent;
    private long reportDelayMs = DELAY_MS;
    private long declareDelayMs = DELAY_MS;
    private boolean refusing;
    private boolean bypassed;

    SimulatedSwitch(String id, Capabilities capabilities, World world) {
        this.id = id;
        this.capabilities = capabilities;
        this.world = world;
        reboot();
    }

    void reboot() {
        spec = StageSpec.EMPTY;
        runner = new StageRunner(spec, world::nanos);
        runner.onPush(push -> {
            if (pushes.isEmpty()) {
                world.after(reportDelayMs, this::flush);
            }
            List<MapEntry> waiting = pushes.computeIfAbsent(push.instance(), absent -> new ArrayList<>());
            if ("samples".equals(push.map())) {
                samplesSent += push.entries().size();
            } else {
                waiting.clear();
            }
            waiting.addAll(push.entries());
        });
    }

    private void flush() {
        Map<String, List<MapEntry>> batch = new LinkedHashMap<>(pushes);
        pushes.clear();
        world.toController(() ->
            batch.forEach((instance, entries) -> listeners.getOrDefault(instance, unheard -> { }).accept(entries)));
    }

    boolean passes(byte[] frame) {
        return bypassed || runner.process(frame);
    }

    StageSpec spec() {
        return spec;
    }

    int ruleChanges() {
        return ruleChanges;
    }

    int subscriptions() {
        return listeners.size();
    }

    long samplesSent() {
        return samplesSent;
    }

    void delayReports(long millis) {
        reportDelayMs = millis;
    }

    void delayDeclarations(long millis) {
        declareDelayMs = millis;
    }

    void bypass(boolean skipped) {
        bypassed = skipped;
    }

    @Override
    public Optional<Standing> standing() {
        return Optional.of(new Standing(Optional.empty(), bypassed, "its traffic passes"));
    }

    void refuse(boolean everything) {
        refusing = everything;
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
    public CompletableFuture<?> declare(StageSpec wanted) {
        if (refusing) {
            return CompletableFuture.failedFuture(new IllegalStateException("the table is full"));
        }
        var done = new CompletableFuture<Void>();
        world.after(declareDelayMs, () -> {
            ruleChanges += wanted.rules().equals(spec.rules()) ? 0 : 1;
            runner.declare(canPush() ? wanted
                : new StageSpec(wanted.instances(), wanted.rules().stream().map(SimulatedSwitch::silent).toList()));
            spec = wanted;
            done.complete(null);
        });
        return done;
    }

    private static Rule silent(Rule rule) {
        return new Rule(rule.name(), rule.table(), rule.priority(), rule.match(), rule.instance(),
            rule.actions().stream().filter(action -> !(action instanceof Action.SendMaps)).toList(), rule.next(),
            rule.expiry());
    }

    @Override
    public MapAccess map(String instance, String map) {
        return runner.map(instance, map);
    }

    @Override
    public Runnable subscribe(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
        listeners.put(instance, listener);
        if (!canPush()) {
            poll(instance, map, interval, listener);
        }
        return () -> listeners.remove(instance, listener);
    }

    private void poll(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
        world.after(interval.toMillis(), () -> {
            if (listeners.get(instance) == listener) {
                spec.instance(instance).ifPresent(loaded -> listener.accept(runner.map(instance, map).dump().join()));
                poll(instance, map, interval, listener);
            }
        });
    }

    private boolean canPush() {
        return capabilities.has(Capabilities.Feature.SEND_MAPS);
    }
}
