package org.oko.vswitch.agent;

import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;

/** The agent's one lock. Whoever holds it may use the state and the datapath, and must not wait for a controller. */
final class Guard {
    interface Work<T> {
        T get() throws Refusal;
    }

    interface Task {
        void run() throws Refusal;
    }

    private final Lock lock = new ReentrantLock(true);
    private boolean closed;

    <T> T call(Work<T> work) throws Refusal {
        lock.lock();
        try {
            if (closed) {
                throw ErrorCode.NOT_PERMITTED.because("The switch is stopping");
            }
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    void run(Task task) throws Refusal {
        call(() -> {
            task.run();
            return task;
        });
    }

    /** Sends a stream at the pace of its slowest reader, holding the lock only while a message is made. */
    void send(MapStream stream, List<Session> readers, Runnable progress) throws Refusal, InterruptedIOException {
        while (stream.hasNext() && !readers.stream().allMatch(reader -> reader.outbox().isClosed())) {
            byte[] message = call(stream::next);
            for (Session reader : readers) {
                reader.send(message);
                reader.outbox().awaitRoom();
            }
            progress.run();
        }
    }

    /** Runs the last work, unless that has been done, and refuses all after it. */
    void close(Runnable last) {
        lock.lock();
        try {
            if (!closed) {
                closed = true;
                last.run();
            }
        } finally {
            lock.unlock();
        }
    }
}
