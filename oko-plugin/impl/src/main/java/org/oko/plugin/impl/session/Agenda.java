package org.oko.plugin.impl.session;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.MoreExecutors;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.api.SwitchException.Reason;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.api.SwitchStatus.Progress;
import org.oko.plugin.impl.reconcile.Pipeline;
import org.oko.plugin.impl.reconcile.Snapshot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when one switch's reconciler does what: declarations as they come, and an audit now and then. */
final class Agenda {
    private static final Logger LOG = LoggerFactory.getLogger(Agenda.class);
    /** With more declarations than this waiting, one read of the whole switch is cheaper than a read for each. */
    private static final int FEW = 4;
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final SwitchId id;
    private final Channel channel;
    private final Reconciler reconciler;
    private final SessionContext context;
    private final PipelineCatalog catalog;
    private final Runnable onChange;
    private final Executor serial;
    private final AtomicBoolean passDue = new AtomicBoolean();
    private final AtomicBoolean auditDue = new AtomicBoolean(true);
    /** Guarded by itself. */
    private final Map<StageId, PendingDeclaration> waiting = new HashMap<>();
    private final Map<StageId, PendingDeclaration> latest = new ConcurrentHashMap<>();
    private final Map<StageId, String> broken = new ConcurrentHashMap<>();
    private volatile boolean started;
    private volatile Reconciler.@Nullable Frame applied;
    private volatile SwitchHealth health = SwitchHealth.SOUND;
    private volatile String obstacle = "";

    /** One declaration and how it went. */
    private static final class PendingDeclaration {
        final StageSpec spec;
        final CompletableFuture<Changes> result;
        volatile Outcome outcome = new Outcome(Progress.PENDING, "");

        PendingDeclaration(StageSpec spec, CompletableFuture<Changes> result) {
            this.spec = spec;
            this.result = result;
        }
    }

    /** How far a stage has come, and why not further. */
    record Outcome(Progress progress, String reason) { }

    Agenda(SwitchId id, Channel channel, Reconciler reconciler, SessionContext context,
            PipelineCatalog catalog, Runnable onChange) {
        this.id = id;
        this.channel = channel;
        this.reconciler = reconciler;
        this.context = context;
        this.catalog = catalog;
        this.onChange = onChange;
        serial = MoreExecutors.newSequentialExecutor(context.workers());
    }

    /** Nothing is sent before this, which gives the apps time to declare their stages. */
    void start() {
        started = true;
        audit();
    }

    CompletableFuture<Changes> declare(StageId stage, StageSpec spec) {
        PendingDeclaration pending;
        synchronized (waiting) {
            PendingDeclaration overtaken = waiting.get(stage);
            pending = new PendingDeclaration(spec, overtaken == null ? new CompletableFuture<>() : overtaken.result);
            waiting.put(stage, pending);
            latest.put(stage, pending);
        }
        onChange.run();
        wake();
        return pending.result.copy();
    }

    /** Runs a task between two passes of the reconciler. */
    <T> CompletableFuture<T> inTurn(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, serial).whenCompleteAsync((result, failure) -> { },
            context.callbacks());
    }

    /** Asks for a pass, as when the settings have changed or the channel has closed. */
    void wake() {
        if (passDue.compareAndSet(false, true)) {
            serial.execute(this::pass);
        }
    }

    /** Empty for a stage that was not declared. */
    Optional<Outcome> outcome(StageId stage) {
        String damage = broken.get(stage);
        return Optional.ofNullable(latest.get(stage)).map(pending -> pending.outcome).map(outcome ->
            switch (outcome.progress()) {
                case PENDING -> new Outcome(Progress.PENDING, obstacle);
                case ACTIVE -> damage == null ? outcome : new Outcome(Progress.FAILED, damage);
                case FAILED -> outcome;
            });
    }

    long failedStages() {
        return latest.keySet().stream().flatMap(stage -> outcome(stage).stream())
            .filter(outcome -> outcome.progress() == Progress.FAILED).count();
    }

    /** What keeps the reconciler from working, or empty. */
    String obstacle() {
        return obstacle;
    }

    /** The settings that the switch has confirmed. */
    Optional<PipelineSettings> applied() {
        return Optional.ofNullable(applied).map(frame -> frame.pipeline().settings());
    }

    SwitchHealth health() {
        return health;
    }

    private void audit() {
        if (!channel.isClosed()) {
            auditDue.set(true);
            wake();
            // Switches that connected together drift apart.
            long nanos = context.timing().auditInterval().toNanos();
            long delay = ThreadLocalRandom.current().nextLong(nanos * 3 / 4, nanos);
            context.later(Duration.ofNanos(delay), this::audit);
        }
    }

    private void pass() {
        passDue.set(false);
        try {
            if (channel.isClosed()) {
                throw channel.disconnected();
            } else if (!catalog.hasSettings()) {
                report("waiting for the pipeline's settings");
            } else if (!context.quorum().hasMajority()) {
                report("this node cannot reach a majority of the cluster, so it changes nothing");
                context.later(RETRY, this::wake);
            } else if (started) {
                work();
            }
        } catch (RuntimeException e) {
            auditDue.set(true);
            SwitchException failure = explain(e);
            waitingStages().forEach(stage -> take(stage).ifPresent(pending -> fail(stage, pending, failure)));
            report(failure.getMessage());
        }
    }

    private void work() {
        // In this order, so that a stage that was registered before it was declared is in the pipeline.
        Set<StageId> declared = waitingStages();
        Pipeline wanted = catalog.pipeline(id);
        Reconciler.Frame frame = applied;
        boolean moved = frame == null || !wanted.equals(frame.pipeline());
        Optional<Reconciler.Survey> survey = Optional.empty();
        if (auditDue.getAndSet(false) || moved || declared.size() > FEW) {
            survey = reconciler.prepare(wanted);
            if (survey.isEmpty()) {
                auditDue.set(true);
                report(wanted.undecided());
                return;
            }
            frame = survey.get().frame();
        }
        Optional<Snapshot> whole = survey.map(Reconciler.Survey::snapshot);
        Set<StageId> defined = wanted.ids();
        for (StageId stage : Sets.difference(declared, defined)) {
            fulfil(frame, stage, take(stage).orElseThrow(), whole);
        }
        // Last stage first, so that on an empty switch no packet enters the pipeline before all of it stands.
        for (StageDefinition stage : wanted.stages().reversed()) {
            Optional<PendingDeclaration> pending = take(stage.id());
            if (pending.isPresent()) {
                fulfil(frame, stage.id(), pending.get(), whole);
            } else {
                survey.ifPresent(found -> repair(stage, found));
            }
        }
        survey.ifPresent(reconciler::open);
        latest.keySet().removeIf(stage -> declared.contains(stage) && !defined.contains(stage)
            && !waitingStages().contains(stage));
        applied = frame;
        boolean news = reconciler.takeNews() || moved;
        if (!report("") && news) {
            onChange.run();
        }
        if (survey.isPresent() || !declared.isEmpty()) {
            serial.execute(this::checkHealth);
        }
    }

    private void checkHealth() {
        try {
            SwitchHealth now = SwitchHealth.of(reconciler.counters());
            if (!now.equals(health)) {
                health = now;
                if (now.warning().isEmpty()) {
                    LOG.info("{} reports no fault any more", id);
                } else {
                    LOG.warn("{} reports a fault: {}", id, now.warning());
                }
                onChange.run();
            }
        } catch (SwitchException e) {
            LOG.debug("{} left before it gave its counters", id, e);
        }
    }

    private void fulfil(Reconciler.Frame frame, StageId stage, PendingDeclaration pending, Optional<Snapshot> whole) {
        try {
            Changes changes = reconciler.declare(frame, stage, pending.spec, whole);
            broken.remove(stage);
            context.meters().declarations().increment();
            LOG.debug("{} of {} is in force after {}", stage, id, changes);
            // The stage counts only once the stages before it lead there, so this waits for the end of the pass.
            serial.execute(() -> succeed(stage, pending, changes));
        } catch (RuntimeException e) {
            SwitchException failure = explain(e);
            fail(stage, pending, failure);
            if (failure.reason() == Reason.DISCONNECTED) {
                throw failure;
            }
        }
    }

    private void succeed(StageId stage, PendingDeclaration pending, Changes changes) {
        if (!obstacle.isEmpty() && applied == null) {
            fail(stage, pending,
                channel.isClosed() ? channel.disconnected() : new SwitchException(Reason.REFUSED, obstacle));
            return;
        }
        Runnable confirm = () -> {
            pending.outcome = new Outcome(Progress.ACTIVE, "");
            onChange.run();
            pending.result.completeAsync(() -> changes, context.callbacks());
        };
        Duration lag = reconciler.untilSettled();
        if (lag.isZero()) {
            confirm.run();
        } else {
            context.later(lag, confirm);
        }
    }

    private void repair(StageDefinition definition, Reconciler.Survey survey) {
        StageId stage = definition.id();
        if (!latest.containsKey(stage)) {
            reconciler.repair(definition, survey);
            return;
        }
        try {
            boolean repaired = reconciler.repair(definition, survey);
            if (repaired) {
                LOG.info("Brought {} of {} back to its declaration", stage, id);
                context.meters().repairs().increment();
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

    private void fail(StageId stage, PendingDeclaration pending, SwitchException failure) {
        if (failure.reason() != Reason.DISCONNECTED) {
            LOG.warn("{} of {} failed: {}", stage, id, failure.getMessage());
            context.meters().failures().increment();
        }
        pending.outcome = new Outcome(Progress.FAILED, failure.getMessage());
        onChange.run();
        context.callbacks().execute(() -> pending.result.completeExceptionally(failure));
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

    private Set<StageId> waitingStages() {
        synchronized (waiting) {
            return Set.copyOf(waiting.keySet());
        }
    }

    private Optional<PendingDeclaration> take(StageId stage) {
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
