package org.oko.vswitch.agent;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/** The messages that wait for one connection. Adding never blocks, so it may be done under the agent's lock. */
final class Outbox {
    /** Packet-ins stop well before replies do, so that a flood of them cannot hold up a request. */
    private static final int EVENT_BYTES = 256 << 10;
    private static final int REPLY_BYTES = 1 << 20;
    /** More than the statistics of a full switch: a controller that is this far behind has stopped reading. */
    private static final int MAX_BYTES = 256 << 20;

    private final Lock lock = new ReentrantLock();
    private final Condition filled = lock.newCondition();
    private final Condition drained = lock.newCondition();
    private List<byte[]> waiting = new ArrayList<>();
    /** Includes what is being written. It changes only under the lock. */
    private volatile int bytes;
    private volatile boolean closed;

    void add(byte[] message) {
        lock.lock();
        try {
            if (bytes > MAX_BYTES) {
                close();
            } else if (!closed) {
                waiting.add(message);
                bytes = bytes + message.length;
                filled.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    boolean hasRoomForEvents() {
        return bytes < EVENT_BYTES;
    }

    boolean hasRoomForReplies() {
        return bytes < REPLY_BYTES;
    }

    /** Waits until the controller has caught up, or the connection has gone. */
    void awaitRoom() throws InterruptedIOException {
        lock.lock();
        try {
            await(drained, this::hasRoomForReplies);
        } finally {
            lock.unlock();
        }
    }

    /** Writes messages as they come. After {@link #close} it writes what is left and returns. */
    void writeTo(OutputStream out) throws IOException {
        for (List<byte[]> batch = take(); !batch.isEmpty(); batch = take()) {
            for (byte[] message : batch) {
                out.write(message);
                written(message.length);
            }
            out.flush();
        }
    }

    private List<byte[]> take() throws InterruptedIOException {
        lock.lock();
        try {
            await(filled, () -> !waiting.isEmpty());
            List<byte[]> batch = waiting;
            waiting = new ArrayList<>();
            return batch;
        } finally {
            lock.unlock();
        }
    }

    private void written(int count) {
        lock.lock();
        try {
            bytes = bytes - count;
            drained.signalAll();
        } finally {
            lock.unlock();
        }
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        lock.lock();
        try {
            closed = true;
            filled.signal();
            drained.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private void await(Condition signal, BooleanSupplier ready) throws InterruptedIOException {
        try {
            while (!ready.getAsBoolean() && !closed) {
                signal.await();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The switch is stopping");
        }
    }
}
