package org.oko.vswitch.agent;

import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.state.Compiling;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;
import org.slf4j.LoggerFactory;

/**
 * The agent's lock. Whoever holds it may use the state and the datapath, and must not wait for a controller. Reading
 * maps needs only a part of it, which is let go while the datapath compiles, so that reports of a flood never wait for
 * that.
 */
final class Guard {
    interface Work<T> {
        T get() throws Refusal;
    }

    interface Task {
        void run() throws Refusal;
    }

    private final ReentrantLock lock = new ReentrantLock(true);
    private final Semaphore maps = new Semaphore(1, true);
    private boolean closed;

    <T> T call(Work<T> work) throws Refusal {
        lock.lock();
        try {
            return onMaps(work);
        } finally {
            lock.unlock();
        }
    }

    /** For work that only looks programs up, takes their marks and reads or drains their maps. */
    <T> T onMaps(Work<T> work) throws Refusal {
        maps.acquireUninterruptibly();
        try {
            if (closed) {
                throw ErrorCode.NOT_PERMITTED.because("The switch is stopping");
            }
            return work.get();
        } finally {
            maps.release();
        }
    }

    void compile(Compiling.Work work) throws DatapathException {
        if (!lock.isHeldByCurrentThread()) {
            work.run();
            return;
        }
        maps.release();
        try {
            work.run();
        } finally {
            maps.acquireUninterruptibly();
        }
    }

    void run(Task task) throws Refusal {
        call(() -> {
            task.run();
            return task;
        });
    }

    /** Runs the last work, unless that has been done, and refuses all after it. */
    void close(Runnable last) {
        try {
            run(() -> {
                closed = true;
                last.run();
            });
        } catch (Refusal e) {
            LoggerFactory.getLogger(Guard.class).debug("The agent was closed twice");
        }
    }
}
