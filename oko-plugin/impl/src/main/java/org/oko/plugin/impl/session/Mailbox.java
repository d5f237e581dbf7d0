package org.oko.plugin.impl.session;

import com.google.common.util.concurrent.MoreExecutors;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.Subscription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The bounded queue between a switch and one listener. Whoever offers an event never waits. */
final class Mailbox<T> implements Subscription {
    /** Holds a push of a million small entries. */
    static final long CAPACITY = 64 << 20;
    /** Charged for each event on top of its bytes, so that at most 8,192 wait. */
    static final int OVERHEAD = 8 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);

    private final Consumer<T> listener;
    private final Executor executor;
    private final Metrics.Counter missedEverywhere;
    private final Consumer<Mailbox<T>> onClose;
    private final AtomicLong load = new AtomicLong();
    private final AtomicLong missed = new AtomicLong();
    private volatile boolean closed;

    Mailbox(Consumer<T> listener, Executor threads, Metrics.Counter missedEverywhere, Consumer<Mailbox<T>> onClose) {
        this.listener = listener;
        this.executor = MoreExecutors.newSequentialExecutor(threads);
        this.missedEverywhere = missedEverywhere;
        this.onClose = onClose;
    }

    /** The event is made on the listener's thread. */
    void offer(int bytes, Supplier<T> event) {
        long weight = (long) bytes + OVERHEAD;
        if (load.addAndGet(weight) > CAPACITY) {
            load.addAndGet(-weight);
            missed.incrementAndGet();
            missedEverywhere.increment();
            return;
        }
        executor.execute(() -> {
            try {
                if (!closed) {
                    listener.accept(event.get());
                }
            } catch (RuntimeException e) {
                LOG.warn("A subscriber failed", e);
            } finally {
                load.addAndGet(-weight);
            }
        });
    }

    @Override
    public long missed() {
        return missed.get();
    }

    @Override
    public void close() {
        closed = true;
        onClose.accept(this);
    }
}
