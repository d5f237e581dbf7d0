package org.oko.plugin.host.store;

import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.plugin.odl.mdsal.ConfigValidator;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.oko.plugin.odl.mdsal.RepeatingBroker;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.OptimisticLockFailedException;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadOperations;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;

/** The config datastore as it is, with blocking calls. The barrier makes earlier commits outlive a crash. */
public record Backend(DOMDataBroker broker, DOMSchemaService schemas, Supplier<CompletableFuture<Void>> barrier,
        JournalLimit journal, InstantSource clock) {
    static final LogicalDatastoreType CONFIG = LogicalDatastoreType.CONFIGURATION;

    private static final int ATTEMPTS = 30;

    static @Nullable NormalizedNode read(DOMDataTreeReadOperations transaction, YangInstanceIdentifier path) {
        return Futures.await(transaction.read(CONFIG, path)).orElse(null);
    }

    <R> R reading(Function<DOMDataTreeReadOperations, R> reader) {
        try (var transaction = broker.newReadOnlyTransaction()) {
            return reader.apply(transaction);
        }
    }

    /** The function runs again if another writer came first. A refusal is an {@link IllegalArgumentException}. */
    <R> R commit(Function<DOMDataTreeReadWriteTransaction, R> change) {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            var transaction = new RepeatingBroker(broker).newReadWriteTransaction();
            R result;
            try {
                result = change.apply(transaction);
            } catch (RuntimeException e) {
                transaction.cancel();
                throw e;
            }
            try {
                Futures.await(transaction.commit());
                return result;
            } catch (IllegalStateException e) {
                if (!(e.getCause() instanceof OptimisticLockFailedException)) {
                    throw ConfigValidator.explain(e).orElse(e);
                }
            }
        }
        throw new IllegalStateException("the config is changing too fast: try again");
    }

    void awaitDurable() {
        Futures.await(barrier.get());
    }
}
