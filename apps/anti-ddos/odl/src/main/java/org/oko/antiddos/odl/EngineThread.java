package org.oko.antiddos.odl;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's one thread. A task that fails is logged, and the others go on. */
final class EngineThread implements Executor, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EngineThread.class);
    private static final int MAX_WAITING_REPORTS = 1024;
    private static final long LATER_MS = 100;
    private static final long SHUTDOWN_SECONDS = 10;

    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1,
        Thread.ofPlatform().name("oko-anti-ddos").daemon().factory(), new ThreadPoolExecutor.DiscardPolicy());
    private final Semaphore room = new Semaphore(MAX_WAITING_REPORTS);

    @Override
    public void execute(Runnable task) {
        executor.execute(guarded(task));
    }

    <T> CompletableFuture<T> call(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, executor);
    }

    /** For what switches report: it is dropped when too much waits, and later reports make up for it. */
    void offer(Runnable task) {
        if (room.tryAcquire()) {
            execute(() -> {
                room.release();
                task.run();
            });
        }
    }

    /** For what must not delay a mitigation. Such tasks keep their order. */
    void later(Runnable task) {
        executor.schedule(guarded(task), LATER_MS, TimeUnit.MILLISECONDS);
    }

    /** After a pause, the turns that were missed are not made up. */
    void every(long millis, Runnable task) {
        executor.scheduleWithFixedDelay(guarded(task), millis, millis, TimeUnit.MILLISECONDS);
    }

    private static Runnable guarded(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | LinkageError e) {
                LOG.error("An anti-DDoS task failed", e);
            }
        };
    }

    /** Finishes the tasks that wait. */
    @Override
    public void close() {
        executor.shutdown();
        try {
            if (!executor.awaitTermination(SHUTDOWN_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("The anti-DDoS engine did not stop in time");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
