package org.oko.antiddos.core.scenario;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.oko.antiddos.core.engine.Engine;
import org.oko.antiddos.core.engine.Observer;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Settings;
import org.oko.app.Json;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.compiler.core.CompileException;
import org.oko.compiler.core.Compiler;
import org.oko.compiler.core.SignatureSet;
import org.oko.p0f.Database;
import org.oko.p0f.Signature;
import org.oko.pipeline.Capabilities;

/** Engines, switches and traffic on a simulated clock. */
final class World {
    static final long MILLI = 1_000_000;
    static final Database SYSTEMS = systems();
    private static final long LEDGER_DELAY_MS = 20;

    private record Task(long time, long order, Runnable work) {
    }

    private final PriorityQueue<Task> tasks =
        new PriorityQueue<>(Comparator.comparingLong(Task::time).thenComparingLong(Task::order));
    private final Random random = new Random(Long.getLong("oko.seed", 1));
    private final List<Engine> engines = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private final Map<String, String> ledger = new LinkedHashMap<>();
    private final AttackStore store = AttackStore.inMemory();
    private final SimulatedSwitch device;
    private Settings settings;
    private long nanos = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli() * MILLI;
    private long order;
    private long pausedUntil;
    private long backlog;
    private boolean sidecarUp = true;

    World(Capabilities capabilities, Settings settings) {
        this.settings = settings;
        device = new SimulatedSwitch("one", capabilities, this);
        boot(store).attach(device);
        run(0.3);
    }

    World(Service... services) {
        this(Capabilities.EXTENDED, Settings.of(services));
    }

    Engine engine() {
        return engines.getFirst();
    }

    SimulatedSwitch device() {
        return device;
    }

    Random random() {
        return random;
    }

    long nanos() {
        return nanos;
    }

    List<Event> events(Event.Type type) {
        return events.stream().filter(event -> event.type() == type).toList();
    }

    List<MitigationReport> mitigations() {
        return engine().status().mitigations();
    }

    List<String> signatures() {
        return mitigations().stream().map(report -> report.mitigation().remedy().signature()).toList();
    }

    List<Attack> attacks() {
        return engine().attacks(AttackQuery.ALL);
    }

    int ledgerSize() {
        return ledger.size();
    }

    void configure(Service... services) {
        settings = Settings.of(services);
        engines.forEach(engine -> engine.configure(settings));
    }

    void sidecar(boolean up) {
        sidecarUp = up;
    }

    SimulatedSwitch addSwitch(Engine owner, String id) {
        var added = new SimulatedSwitch(id, Capabilities.EXTENDED, this);
        owner.attach(added);
        run(0.1);
        return added;
    }

    Engine addMember() {
        return boot(AttackStore.inMemory());
    }

    void stopController() {
        engines.removeFirst().close();
    }

    /** As SIGSTOP would. */
    void pauseController(double seconds) {
        pausedUntil = nanos + (long) (seconds * 1000 * MILLI);
        backlog = pausedUntil + Engine.TICK_MS * MILLI;
    }

    /** After a pause the timer comes first, and then the reports one by one. */
    void toController(Runnable report) {
        if (nanos >= backlog) {
            report.run();
        } else {
            backlog += MILLI / 4;
            afterNanos(backlog - nanos, report);
        }
    }

    void startController() {
        boot(store).attach(device);
    }

    /** Traffic through the first switch, from now until it is stopped. */
    Traffic send(double rate, Function<Random, byte[]> frames) {
        return new Traffic(this, device, rate, frames);
    }

    void after(long millis, Runnable work) {
        afterNanos(millis * MILLI, work);
    }

    void afterNanos(long delay, Runnable work) {
        tasks.add(new Task(nanos + delay, order++, work));
    }

    void run(double seconds) {
        long end = nanos + (long) (seconds * 1000 * MILLI);
        while (!tasks.isEmpty() && tasks.peek().time() <= end) {
            Task task = tasks.poll();
            nanos = task.time();
            task.work().run();
        }
        nanos = end;
    }

    private Engine boot(AttackStore history) {
        var engine = new Engine(() -> Instant.ofEpochMilli(nanos / MILLI), work -> after(0, work), this::compile,
            history, SYSTEMS, new Cluster());
        engines.add(engine);
        engine.configure(settings);
        after(LEDGER_DELAY_MS, () -> engine.restore(stored()));
        tick(engine, 0);
        return engine;
    }

    private void tick(Engine engine, int count) {
        if (engines.contains(engine)) {
            if (nanos >= pausedUntil) {
                engine.tick();
            }
            if (count % 10 == 0) {
                engines.stream().filter(other -> other != engine).map(Engine::status).reduce((a, b) -> a.merge(b))
                    .ifPresent(engine::hearFromOthers);
            }
            after(Engine.TICK_MS, () -> tick(engine, count + 1));
        }
    }

    private List<Mitigation> stored() {
        return ledger.values().stream().map(text -> Json.FIELDS.read(text, Mitigation.class)).toList();
    }

    private CompletableFuture<BpfObject> compile(Signature signature, long rate, Target target) {
        if (!sidecarUp) {
            return CompletableFuture.failedFuture(new IOException("connection refused"));
        }
        try {
            var set = new SignatureSet(List.of(new SignatureSet.Rule(signature, (int) rate)), false);
            return CompletableFuture.completedFuture(new Compiler().compile(set, target, Compiler.Backend.DIRECT)
                .object());
        } catch (CompileException e) {
            throw new AssertionError(e);
        }
    }

    private static Database systems() {
        try {
            return Database.installed();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Cluster implements Observer {
        @Override
        public void announce(Event event) {
            events.add(event);
        }

        @Override
        public void save(Mitigation mitigation) {
            commit(() -> ledger.put(mitigation.id(), Json.FIELDS.text(mitigation)));
        }

        @Override
        public void erase(Mitigation mitigation) {
            commit(() -> ledger.remove(mitigation.id()));
        }

        private void commit(Runnable change) {
            after(LEDGER_DELAY_MS, () -> {
                change.run();
                engines.forEach(engine -> engine.restore(stored()));
            });
        }
    }
}
