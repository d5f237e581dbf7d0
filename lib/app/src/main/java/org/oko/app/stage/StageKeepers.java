package org.oko.app.stage;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.oko.app.Names;

/** The keepers of one app, one for each switch that this node owns. Every method is for the executor's thread. */
public final class StageKeepers<K extends StageKeeper<?>> {
    private final Map<String, K> keepers = new TreeMap<>(Names.SWITCH_ORDER);
    private final LongSupplier clock;
    private final Executor thread;
    private final Runnable changed;

    /** The clock gives milliseconds. {@code changed} hears when a switch may have come, gone or moved on. */
    public StageKeepers(LongSupplier clock, Executor thread, Runnable changed) {
        this.clock = clock;
        this.thread = thread;
        this.changed = changed;
    }

    public void attach(K keeper) {
        detach(keeper.id());
        keepers.put(keeper.id(), keeper);
        ((StageKeeper<?>) keeper).start(this);
        changed();
    }

    public void detach(String id) {
        StageKeeper<?> keeper = keepers.remove(id);
        if (keeper != null) {
            keeper.stop();
            changed();
        }
    }

    /** Has every keeper look at its goal again. */
    public void replan() {
        for (StageKeeper<?> keeper : all()) {
            keeper.advance(false);
        }
        changed();
    }

    /** To be called once a second. */
    public void tick() {
        for (StageKeeper<?> keeper : all()) {
            keeper.retryIfDue(millis());
            keeper.tick();
        }
        changed();
    }

    /** In order of their switches' ids. */
    public List<K> all() {
        return List.copyOf(keepers.values());
    }

    public Optional<K> find(String id) {
        return Optional.ofNullable(keepers.get(id));
    }

    public boolean isEmpty() {
        return keepers.isEmpty();
    }

    /** Sends nothing more, and leaves the rules in force. */
    public void close() {
        all().forEach(keeper -> detach(keeper.id()));
    }

    void execute(Runnable task) {
        thread.execute(task);
    }

    void changed() {
        changed.run();
    }

    long millis() {
        return clock.getAsLong();
    }
}
