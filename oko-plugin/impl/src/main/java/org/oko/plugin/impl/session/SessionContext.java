package org.oko.plugin.impl.session;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.impl.cluster.Quorum;

/**
 * What all switches of one node share.
 *
 * @param workers virtual threads, for the plugin's own work, which mostly waits for switches
 * @param callbacks platform threads, for apps' code, which may compute or hold monitors for long
 */
record SessionContext(Executor workers, Executor callbacks, Meters meters, Quorum quorum, InstantSource clock,
        Timing timing) {
    /** Idle threads end by themselves, and apps may still call a dead handle, so the executors are never shut down. */
    static SessionContext of(Metrics metrics, Quorum quorum, Timing timing) {
        return new SessionContext(task -> Thread.ofVirtual().name("oko-switch").start(task),
            Executors.newCachedThreadPool(Thread.ofPlatform().name("oko-callback-", 0).daemon().factory()),
            Meters.in(metrics), quorum, InstantSource.system(), timing);
    }

    void later(Duration delay, Runnable task) {
        CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, workers).execute(task);
    }
}
