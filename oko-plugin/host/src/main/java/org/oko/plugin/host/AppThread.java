package org.oko.plugin.host;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.oko.app.Futures;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One thread of an app. A task that fails is logged, and the others go on. */
public final class AppThread implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(AppThread.class);
    private static final int MAX_WAITING_REPORTS = 1024;
    private static final long SHUTDOWN_SECONDS = 10;
    /** A paced task rests this many times as long as it worked, up to {@link #LONGEST_REST}. */
    private static final int REST = 10;
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);

    private final String name;
    private final ScheduledThreadPoolExecutor executor;
    private final Semaphore room = new Semaphore(MAX_WAITING_REPORTS);

    AppThread(String name) {
        this.name = name;
        executor = new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().name(name).daemon().factory());
    }

    /** Once the app has closed, tasks are dropped. */
    @Override
    public void execute(Runnable task) {
        after(Duration.ZERO, task);
    }

    /** Tasks with one delay keep their order. */
    public void after(Duration delay, Runnable task) {
        try {
            executor.schedule(guarded(task), delay.toNanos(), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException e) {
            LOG.debug("{} has stopped, and drops a task", name);
        }
    }

    /** Waits for the task's result, or its exception. Not for a caller on this thread. */
    public <T> T call(Supplier<T> task) {
        try {
            return Futures.await(executor.submit(task::get));
        } catch (RejectedExecutionException e) {
            throw new IllegalStateException(name + " is stopping", e);
        }
    }

    /** As {@link #call}, but refuses with the message, rather than wait behind that many other tasks. */
    public <T> T callUnlessBusy(int waiting, String refusal, Supplier<T> task) {
        if (executor.getQueue().size() >= waiting) {
            throw new IllegalArgumentException(refusal);
        }
        return call(task);
    }

    /** As {@link #call}, without a result. */
    public void run(Runnable task) {
        call(() -> {
            task.run();
            return task;
        });
    }

    /** After a pause, the turns that were missed are not made up. */
    public void every(Duration period, Runnable task) {
        executor.scheduleWithFixedDelay(guarded(task), period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** A trigger for a task that looks at every switch. Any number of triggers cost a tenth of this thread at most. */
    public Runnable paced(Runnable task) {
        AtomicBoolean due = new AtomicBoolean();
        AtomicLong restUntil = new AtomicLong(System.nanoTime());
        Runnable timed = () -> {
            due.set(false);
            long start = System.nanoTime();
            task.run();
            long end = System.nanoTime();
            restUntil.set(end + Math.min(REST * (end - start), LONGEST_REST.toNanos()));
        };
        return () -> {
            if (due.compareAndSet(false, true)) {
                after(Duration.ofNanos(restUntil.get() - System.nanoTime()), timed);
            }
        };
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

    private Runnable guarded(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | LinkageError e) {
                LOG.error("A task of {} failed", name, e);
            }
        };
    }

    /** Finishes the tasks that wait. */
    void close() {
        executor.shutdown();
        try {
            if (!executor.awaitTermination(SHUTDOWN_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("{} did not stop in time", name);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
