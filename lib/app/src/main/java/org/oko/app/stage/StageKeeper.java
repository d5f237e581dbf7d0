package org.oko.app.stage;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one switch to what an app wants of it: one change at a time, the latest first, and again after a refusal.
 * Every method belongs to the thread of its {@link StageKeepers}.
 *
 * @param <G> a goal. The switch is left alone while the goal equals the one that was last tried
 */
public abstract class StageKeeper<G> {
    private static final Logger LOG = LoggerFactory.getLogger(StageKeeper.class);
    private static final long FIRST_PAUSE_MS = 1000;

    private final StageHandle stage;
    private volatile Optional<StageKeepers<?>> loop = Optional.empty();
    private Optional<G> tried = Optional.empty();
    private Optional<G> inForce = Optional.empty();
    private Optional<String> refusal = Optional.empty();
    private boolean busy;
    private boolean outdated;
    private long pauseMillis;
    private long refusedMillis;

    protected StageKeeper(StageHandle stage) {
        this.stage = stage;
    }

    /** What the switch should have, or empty while that is not known. Never called during {@link #install}. */
    protected abstract Optional<G> goal();

    /** Starts the change. The next one waits for the result. */
    protected abstract CompletableFuture<?> install(G goal);

    /** The switch has confirmed the goal. */
    protected void installed(G goal) {
    }

    /** Called about once a second. */
    protected void tick() {
    }

    /** The pause before a refused goal is tried again doubles from a second up to this. */
    protected Duration longestPause() {
        return Duration.ofSeconds(30);
    }

    /** The switch is gone, or the app stops. The rules stay in force. */
    protected void detached() {
    }

    public final String id() {
        return stage.id();
    }

    /** The last goal that the switch confirmed on this connection. */
    public final Optional<G> inForce() {
        return inForce;
    }

    public final Progress progress() {
        if (failure().isPresent()) {
            return Progress.FAILED;
        }
        return busy || inForce.isEmpty() ? Progress.PENDING : Progress.ACTIVE;
    }

    public final boolean isBypassed() {
        return stage.standing().filter(StageHandle.Standing::bypassed).isPresent();
    }

    /** Why the goal has no effect, and what the switch does instead. The plugin says that, never a guess of ours. */
    public final Optional<String> detail() {
        return failure().map(why -> why + stage.standing().map(now -> "; " + now.effect()).orElse(""))
            .or(() -> isBypassed() ? Optional.of("packets bypass the stage") : Optional.empty());
    }

    private Optional<String> failure() {
        return refusal.or(() -> busy ? Optional.empty() : stage.standing().flatMap(StageHandle.Standing::refusal));
    }

    /** Runs a task on the keeper's thread, unless the switch is gone by then. */
    protected final void onThread(Runnable task) {
        loop.ifPresent(owner -> owner.execute(() -> loop.ifPresent(still -> task.run())));
    }

    final void start(StageKeepers<?> owner) {
        loop = Optional.of(owner);
        advance(false);
    }

    final void stop() {
        loop = Optional.empty();
        detached();
    }

    final void retryIfDue(long nowMillis) {
        // The distance, because the clock may be set back.
        if (refusal.isPresent() && !busy && Math.abs(nowMillis - refusedMillis) >= pauseMillis) {
            advance(true);
        }
    }

    final void advance(boolean again) {
        outdated = busy;
        if (busy) {
            return;
        }
        try {
            goal().filter(goal -> again || !goal.equals(tried.orElse(null))).ifPresent(this::begin);
        } catch (RuntimeException e) {
            tried = Optional.empty();
            refused(e);
        }
    }

    private void begin(G goal) {
        if (!goal.equals(tried.orElse(null))) {
            refusal = Optional.empty();
            pauseMillis = 0;
        }
        tried = Optional.of(goal);
        busy = true;
        CompletableFuture.completedFuture(goal).thenCompose(this::install)
            .whenCompleteAsync((done, failure) -> finish(goal, failure), this::onThread);
    }

    private void finish(G goal, @Nullable Throwable failure) {
        busy = false;
        if (failure == null) {
            refusal = Optional.empty();
            stage.failing(refusal);
            inForce = Optional.of(goal);
            installed(goal);
        } else {
            refused(Futures.cause(failure));
        }
        if (outdated) {
            advance(false);
        }
        loop.ifPresent(StageKeepers::changed);
    }

    private void refused(Throwable cause) {
        String why = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        if (!why.equals(refusal.orElse(null))) {
            LOG.warn("{} could not change {}", getClass().getSimpleName(), id(), cause);
        }
        refusal = Optional.of(why);
        stage.failing(refusal);
        pauseMillis = Math.min(Math.max(FIRST_PAUSE_MS, 2 * pauseMillis), longestPause().toMillis());
        refusedMillis = loop.map(StageKeepers::millis).orElse(0L);
    }
}
