package org.oko.antiddos.core.engine;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.stage.SampleReader;
import org.oko.app.stage.RunnerStage;
import org.oko.p0f.Database;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

/** The engine and the switch's real programs on a capture's clock. The service must not challenge. */
public final class OfflineDefence implements AutoCloseable {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(Engine.TICK_MS);
    /** As a switch gathers its pushes. */
    private static final long PUSH_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    /** After this much silence every mitigation is gone, and the rest of a gap can be skipped. */
    private static final long LONGEST_GAP_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Map<String, Consumer<List<MapEntry>>> listeners = new HashMap<>();
    private final Map<String, List<MapEntry>> pushes = new LinkedHashMap<>();
    private final StageRunner runner;
    private final Engine engine;
    private long now;
    private long nextPush;
    private long nextTick;

    public OfflineDefence(Service service, Database systems, long startNanos) {
        now = Math.max(startNanos, TimeUnit.DAYS.toNanos(1));
        nextPush = now;
        nextTick = now;
        runner = new StageRunner(StageSpec.EMPTY, () -> now);
        runner.onPush(push -> pushes.merge(push.instance(), new ArrayList<>(push.entries()), (waiting, more) -> {
            more.addAll(0, SampleReader.MAP.equals(push.map()) ? waiting : List.of());
            return more;
        }));
        engine = new Engine(() -> Instant.EPOCH.plusNanos(now), tasks::add,
            (signature, rate, target) -> CompletableFuture.failedFuture(new IOException("there is no compiler")),
            AttackStore.inMemory(), systems, new Unheard());
        engine.configure(new Settings(List.of(service), Settings.Method.MATCHER));
        engine.restore(List.of());
        engine.attach(new Offline());
        runTasks();
    }

    /** The time that it goes by, which never runs backwards. */
    public long nanos() {
        return now;
    }

    public boolean passes(long nanos, byte[] frame) {
        advance(Math.max(now, nanos));
        return runner.process(frame);
    }

    /** Whether some packet has lately been seen answered, as it takes both directions to see. */
    public boolean seesAnswers() {
        return engine.seesAnswers();
    }

    /** Lets the last reports arrive, and gives the attacks in the order of their starts. */
    public List<Attack> finish() {
        advance(now + TimeUnit.SECONDS.toNanos(1));
        return engine.attacks(AttackQuery.ALL).stream().map(attack -> attack.end() == 0 ? attack.abandoned() : attack)
            .sorted(Comparator.comparingLong(Attack::start)).toList();
    }

    private void advance(long until) {
        for (long end = Math.min(until, now + LONGEST_GAP_NANOS); nextPush <= end; nextPush += PUSH_NANOS) {
            now = nextPush;
            pushes.forEach((instance, entries) -> listeners.getOrDefault(instance, none -> { }).accept(entries));
            pushes.clear();
            if (now >= nextTick) {
                nextTick = now + TICK_NANOS;
                engine.tick();
            }
            runTasks();
        }
        now = until;
        nextPush = Math.max(nextPush, until);
    }

    private void runTasks() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
        }
    }

    @Override
    public void close() {
        engine.close();
    }

    private final class Offline extends RunnerStage {
        Offline() {
            super("capture", Capabilities.EXTENDED, runner);
        }

        @Override
        public Runnable subscribe(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
            listeners.put(instance, listener);
            return () -> listeners.remove(instance);
        }
    }

    private static final class Unheard implements Observer {
        @Override
        public void announce(Event event) {
            // The attack records say it all.
        }

        @Override
        public void save(Mitigation mitigation) {
            // There is no other member to tell,
        }

        @Override
        public void erase(Mitigation mitigation) {
            // and no restart to outlive.
        }
    }
}
