package org.oko.plugin.impl.services;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.opendaylight.mdsal.binding.api.DataBroker;
import org.opendaylight.mdsal.binding.api.WriteTransaction;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes operational state in the background, one transaction at a time, so a burst of changes costs few commits. A
 * failed commit is tried again, as the cluster may be electing a leader.
 */
final class StateWriter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StateWriter.class);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);
    private static final int ATTEMPTS = 12;

    private final DataBroker broker;
    private final Thread thread = Thread.ofPlatform().name("oko-state-writer").daemon().unstarted(this::run);
    /** In order of their last change. Guarded by this. */
    private final Map<DataObjectIdentifier<?>, Consumer<WriteTransaction>> queued = new LinkedHashMap<>();
    private boolean closed;

    StateWriter(DataBroker broker) {
        this.broker = broker;
    }

    void start() {
        thread.start();
    }

    synchronized void write(DataObjectIdentifier<?> path, Consumer<WriteTransaction> change) {
        queued.remove(path);
        queued.put(path, change);
        notifyAll();
    }

    /** What is queued is still written. */
    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    private synchronized List<Consumer<WriteTransaction>> take() throws InterruptedException {
        while (queued.isEmpty() && !closed) {
            wait();
        }
        List<Consumer<WriteTransaction>> changes = List.copyOf(queued.values());
        queued.clear();
        return changes;
    }

    private void run() {
        try {
            for (var changes = take(); !changes.isEmpty(); changes = take()) {
                commit(changes, 1);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void commit(List<Consumer<WriteTransaction>> changes, int attempt) throws InterruptedException {
        try {
            WriteTransaction transaction = broker.newWriteOnlyTransaction();
            try {
                changes.forEach(change -> change.accept(transaction));
            } catch (RuntimeException e) {
                transaction.cancel();
                throw e;
            }
            transaction.commit().get();
        } catch (ExecutionException | RuntimeException e) {
            if (MdsalDatastore.isTransient(e) && attempt < ATTEMPTS) {
                Thread.sleep(Math.min(LONGEST_PAUSE.toMillis(), 5L << attempt));
                commit(changes, attempt + 1);
            } else if (changes.size() > 1 && !MdsalDatastore.isTransient(e)) {
                // One app's bad data must not cost the others theirs.
                for (Consumer<WriteTransaction> change : changes) {
                    commit(List.of(change), 1);
                }
            } else {
                LOG.warn("Cannot write operational state", e);
            }
        }
    }
}
