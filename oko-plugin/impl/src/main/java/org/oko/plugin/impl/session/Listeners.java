package org.oko.plugin.impl.session;

import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.opendaylight.yangtools.concepts.Registration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Listeners that each get their calls in order, on a thread that holds no lock of the plugin's. */
final class Listeners<L> {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);

    private final Executor threads;
    private final List<Entry> entries = new CopyOnWriteArrayList<>();

    Listeners(Executor threads) {
        this.threads = threads;
    }

    /** One listener. Closing it drops the calls that still wait. */
    final class Entry implements Registration {
        private final L listener;
        private final Executor serial = MoreExecutors.newSequentialExecutor(threads);
        private volatile boolean closed;

        private Entry(L listener) {
            this.listener = listener;
        }

        CompletableFuture<Void> tell(Consumer<L> call) {
            return CompletableFuture.runAsync(() -> {
                try {
                    if (!closed) {
                        call.accept(listener);
                    }
                } catch (RuntimeException e) {
                    LOG.warn("A listener failed", e);
                }
            }, serial);
        }

        @Override
        public void close() {
            closed = true;
            entries.remove(this);
        }
    }

    Entry add(L listener) {
        Entry entry = new Entry(listener);
        entries.add(entry);
        return entry;
    }

    /** Done once every listener has returned. */
    CompletableFuture<Void> tellAll(Consumer<L> call) {
        return CompletableFuture.allOf(entries.stream().map(entry -> entry.tell(call))
            .toArray(CompletableFuture[]::new));
    }
}
