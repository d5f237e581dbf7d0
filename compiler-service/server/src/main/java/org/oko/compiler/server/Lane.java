package org.oko.compiler.server;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A bounded queue in front of a bounded number of workers. The work runs on the thread that brings it. */
final class Lane {
    private final Semaphore workers;
    private final AtomicInteger present = new AtomicInteger();
    private final int capacity;

    Lane(int workers, int queue) {
        this.workers = new Semaphore(workers, true);
        capacity = workers + queue;
    }

    /** Waits for a turn, which must be ended with {@link #leave}. */
    void enter() throws Problem {
        if (present.incrementAndGet() > capacity) {
            present.decrementAndGet();
            throw new Problem(Problem.Kind.BUSY, capacity + " requests are running or waiting; try again shortly");
        }
        workers.acquireUninterruptibly();
    }

    void leave() {
        workers.release();
        present.decrementAndGet();
    }

    /** Running and waiting. */
    int present() {
        return present.get();
    }
}
