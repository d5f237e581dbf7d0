package org.oko.plugin.impl.session;

import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchException.Reason;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus.Progress;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one switch's reconciler does what: declarations as they come, and an audit now and then. */
final class Agenda {
    private static final Logger LOG = LoggerFactory.getLogger(Agenda.class);
    /** Last stage first, so that on an empty switch no packet enters the pipeline before all of it stands. */
    private static final List<Stage> ORDER = List.of(Stage.DAPPER, Stage.DEPLOYMENTS, Stage.FIREWALL, Stage.ANTI_DDOS);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final SwitchId id;
    private final Channel channel;
    private final Reconciler reconciler;
    private final Surroundings surroundings;
    private final Supplier<Optional<PipelineSettings>> settings;
    private final Runnable onChange;
    private final Executor serial;
    private final AtomicBoolean passDue = new AtomicBoolean();
    private final AtomicBoolean auditDue = new AtomicBoolean(true);
    /** Guarded by itself. */
    private final Map<Stage, Wish> waiting = new EnumMap<>(Stage.class);
    private final Map<Stage, Wish> latest = new ConcurrentHashMap<>();
    private final Map<Stage, String> broken = new ConcurrentHashMap<>();
    private volatile boolean started;
    private volatile @Nullable PipelineSettings applied;
    private volatile String obstacle = "";

    /** One declaration and how it went. */
    private static final class Wish {
        final StageSpec spec;
        final CompletableFuture<Changes> result;
        volatile Outcome outcome = new Outcome(Progress.PENDING, "");

        Wish(StageSpec spec, CompletableFuture<Changes> result) {
            this.spec = spec;
            this.result = result;
        }
    }

    /** How far a stage has come, and why not further. */
    record Outcome(Progress progress, String reason) { }

    Agenda(SwitchId id, Channel channel, Reconciler reconciler, Surroundings surroundings,
            Supplier<Optional<PipelineSettings>> settings, Runnable onChange) {
        this.id = id;
        this.channel = channel;
        this.reconciler = reconciler;
        this.surroundings = surroundings;
        this.settings = settings;
        this.onChange = onChange;
        serial = MoreExecutors.newSequentialExecutor(surroundings.workers());
    }

    /** Nothing is sent before this, which gives the apps time to declare their stages. */
    void start() {
        started = true;
        audit();
    }

    CompletableFuture<Changes> declare(Stage stage, StageSpec spec) {
        Wish wish;
        synchronized (waiting) {
            Wish overtaken = waiting.get(stage);
            wish = new Wish(spec, overtaken == null ? new CompletableFuture<>() : overtaken.result);
            waiting.put(stage, wish);
            latest.put(stage, wish);
        }
        onChange.run();
        wake();
        return wish.result.copy();
    }

    /** Runs a task between two passes of the reconciler. */
    <T> CompletableFuture<T> inTurn(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, serial).whenCompleteAsync((result, failure) -> { },
            surroundings.callbacks());
    }

    /** Asks for a pass, as when the settings have changed or the channel has closed. */
    void wake() {
        if (passDue.compareAndSet(false, true)) {
            serial.execute(this::pass);
        }
    }

    /** The stages that were declared. */
    Map<Stage, Outcome> outcomes() {
        Map<Stage, Outcome> outcomes = new EnumMap<>(Stage.class);
        latest.forEach((stage, wish) -> {
            Outcome outcome = wish.outcome;
            String damage = broken.get(stage);
            outcomes.put(stage, switch (outcome.progress()) {
                case PENDING -> new Outcome(Progress.PENDING, obstacle);
                case ACTIVE -> damage == null ? outcome : new Outcome(Progress.FAILED, damage);
                case FAILED -> outcome;
            });
        });
        return outcomes;
    }

    /** What keeps the reconciler from working, or empty. */
    String obstacle() {
        return obstacle;
    }

    /** The settings that the switch has confirmed. */
    Optional<PipelineSettings> applied() {
        return Optional.ofNullable(applied);
    }

    private void audit() {
        if (!channel.isClosed()) {
            auditDue.set(true);
            wake();
            // Switches that connected together drift apart.
            long nanos = surroundings.timing().auditInterval().toNanos();
            long delay = ThreadLocalRandom.current().nextLong(nanos * 3 / 4, nanos);
            surroundings.later(Duration.ofNanos(delay), this::audit);
        }
    }

    private void pass() {
        passDue.set(false);
        try {
            Optional<PipelineSettings> wanted = settings.get();
            if (channel.isClosed()) {
                throw channel.disconnected();
            } else if (wanted.isEmpty()) {
                report("waiting for the pipeline's settings");
            } else if (!surroundings.quorum().hasMajority()) {
                report("this node cannot reach a majority of the cluster, so it changes nothing");
                surroundings.later(RETRY, this::wake);
            } else if (started) {
                work(wanted.get());
            }
        } catch (RuntimeException e) {
            auditDue.set(true);
            SwitchException failure = explain(e);
            ORDER.forEach(stage -> take(stage).ifPresent(wish -> fail(stage, wish, failure)));
            report(failure.getMessage());
        }
    }

    private void work(PipelineSettings wanted) {
        boolean moved = !wanted.equals(applied);
        Optional<Snapshot> whole =
            auditDue.getAndSet(false) || moved ? Optional.of(reconciler.frame(wanted)) : Optional.empty();
        for (Stage stage : ORDER) {
            Optional<Wish> wish = take(stage);
            if (wish.isPresent()) {
                fulfil(stage, wish.get());
            } else {
                whole.ifPresent(snapshot -> repair(stage, snapshot));
            }
        }
        applied = wanted;
        if (!report("") && moved) {
            onChange.run();
        }
    }

    private void fulfil(Stage stage, Wish wish) {
        try {
            Changes changes = reconciler.declare(stage, wish.spec);
            broken.remove(stage);
            surroundings.meters().declarations().increment();
            LOG.debug("{} of {} is in force after {}", stage, id, changes);
            // The stage counts only once the stages before it lead there, so this waits for the end of the pass.
            serial.execute(() -> succeed(stage, wish, changes));
        } catch (RuntimeException e) {
            SwitchException failure = explain(e);
            fail(stage, wish, failure);
            if (failure.reason() == Reason.DISCONNECTED) {
                throw failure;
            }
        }
    }

    private void succeed(Stage stage, Wish wish, Changes changes) {
        if (!obstacle.isEmpty() && applied == null) {
            fail(stage, wish,
                channel.isClosed() ? channel.disconnected() : new SwitchException(Reason.REFUSED, obstacle));
            return;
        }
        Runnable confirm = () -> {
            wish.outcome = new Outcome(Progress.ACTIVE, "");
            onChange.run();
            wish.result.completeAsync(() -> changes, surroundings.callbacks());
        };
        Duration lag = reconciler.untilSettled();
        if (lag.isZero()) {
            confirm.run();
        } else {
            surroundings.later(lag, confirm);
        }
    }

    private void repair(Stage stage, Snapshot snapshot) {
        if (!latest.containsKey(stage)) {
            reconciler.repair(stage, snapshot);
            return;
        }
        try {
            boolean repaired = reconciler.repair(stage, snapshot);
            if (repaired) {
                LOG.info("Brought {} of {} back to its declaration", stage, id);
                surroundings.meters().repairs().increment();
            }
            if (broken.remove(stage) != null || repaired) {
                onChange.run();
            }
        } catch (SwitchException e) {
            if (e.reason() == Reason.DISCONNECTED) {
                throw e;
            }
            broken.put(stage, "the switch no longer holds the stage as declared: " + e.getMessage());
            onChange.run();
        }
    }

    private void fail(Stage stage, Wish wish, SwitchException failure) {
        if (failure.reason() != Reason.DISCONNECTED) {
            LOG.warn("{} of {} failed: {}", stage, id, failure.getMessage());
            surroundings.meters().failures().increment();
        }
        wish.outcome = new Outcome(Progress.FAILED, failure.getMessage());
        onChange.run();
        surroundings.callbacks().execute(() -> wish.result.completeExceptionally(failure));
    }

    /** Makes any failure fit to show. A switch that says it has another master is dropped, to settle the roles anew. */
    private SwitchException explain(RuntimeException failure) {
        if (!(failure instanceof SwitchException known)) {
            LOG.error("The reconciler of {} failed", id, failure);
            return new SwitchException(Reason.REFUSED, "internal error: " + failure, failure);
        }
        if (known.reason() == Reason.DISCONNECTED) {
            channel.fail(known.getMessage());
        }
        return known;
    }

    private Optional<Wish> take(Stage stage) {
        synchronized (waiting) {
            return Optional.ofNullable(waiting.remove(stage));
        }
    }

    private boolean report(String now) {
        boolean changed = !now.equals(obstacle);
        obstacle = now;
        if (changed) {
            onChange.run();
        }
        return changed;
    }
}
