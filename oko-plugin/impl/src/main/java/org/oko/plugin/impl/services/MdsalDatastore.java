package org.oko.plugin.impl.services;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Rpcs;
import org.oko.plugin.odl.mdsal.ConfigValidator;
import org.oko.plugin.odl.mdsal.JournalBarrier;
import org.opendaylight.mdsal.binding.api.DataBroker;
import org.opendaylight.mdsal.binding.api.DataTreeChangeListener;
import org.opendaylight.mdsal.binding.api.DataTreeModification;
import org.opendaylight.mdsal.binding.api.ReadTransaction;
import org.opendaylight.mdsal.binding.api.ReadWriteTransaction;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.OptimisticLockFailedException;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.yangtools.binding.DataObject;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.binding.data.codec.api.BindingNormalizedNodeSerializer;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** The {@link Datastore} on MD-SAL. Futures complete on threads of its own, never on a shard's. */
@Component(service = Datastore.class, immediate = true)
public final class MdsalDatastore implements Datastore {
    private static final LogicalDatastoreType CONFIG = LogicalDatastoreType.CONFIGURATION;
    private static final LogicalDatastoreType STATE = LogicalDatastoreType.OPERATIONAL;
    private static final int ATTEMPTS = 30;

    private final DataBroker broker;
    private final DOMDataBroker domBroker;
    private final BindingNormalizedNodeSerializer codec;
    private final StateWriter stateWriter;
    private final Executor threads =
        Executors.newCachedThreadPool(Thread.ofPlatform().name("oko-datastore-", 0).daemon().factory());

    @Activate
    public MdsalDatastore(@Reference DataBroker broker, @Reference DOMDataBroker domBroker,
            @Reference BindingNormalizedNodeSerializer codec) {
        this.broker = broker;
        this.domBroker = domBroker;
        this.codec = codec;
        stateWriter = new StateWriter(broker);
        stateWriter.start();
    }

    @Deactivate
    void close() {
        stateWriter.close();
    }

    @Override
    public <T extends DataObject> Registration listen(DataObjectIdentifier<T> path, Consumer<Optional<T>> listener) {
        return broker.registerTreeChangeListener(CONFIG, path, new DataTreeChangeListener<>() {
            @Override
            public void onDataTreeChanged(List<DataTreeModification<T>> changes) {
                listener.accept(Optional.ofNullable(changes.getLast().getRootNode().dataAfter()));
            }

            @Override
            public void onInitialData() {
                listener.accept(Optional.empty());
            }
        });
    }

    @Override
    public <T extends DataObject> Registration validate(DataObjectIdentifier<T> path, Consumer<T> check) {
        return ConfigValidator.register(domBroker, codec.toYangInstanceIdentifier(path),
            candidate -> check.accept(toBinding(path, candidate.getRootNode().getDataAfter())));
    }

    @Override
    public <T extends DataObject> CompletableFuture<Optional<T>> readConfig(DataObjectIdentifier<T> path) {
        return read(CONFIG, path);
    }

    @Override
    public <T extends DataObject> CompletableFuture<Optional<T>> readState(DataObjectIdentifier<T> path) {
        return read(STATE, path);
    }

    @Override
    public <T extends DataObject> CompletableFuture<Void> editConfig(DataObjectIdentifier<T> path,
            UnaryOperator<Optional<T>> edit) {
        return retrying(() -> replace(path, edit), 1).thenCompose(committed -> barrier());
    }

    @Override
    public <T extends DataObject> CompletableFuture<Void> patchConfig(DataObjectIdentifier<T> path,
            UnaryOperator<Optional<T>> edit) {
        return retrying(() -> patch(path, edit), 1).thenCompose(committed -> barrier());
    }

    @Override
    public CompletableFuture<Void> barrier() {
        return JournalBarrier.commit(domBroker).whenCompleteAsync((done, failure) -> { }, threads);
    }

    @Override
    public <T extends DataObject> void putState(DataObjectIdentifier<T> path, T state) {
        stateWriter.write(path, transaction -> transaction.mergeParentStructurePut(STATE, path, state));
    }

    @Override
    public <T extends DataObject> void mergeState(DataObjectIdentifier<T> path, T state) {
        stateWriter.write(path, transaction -> transaction.mergeParentStructureMerge(STATE, path, state));
    }

    @Override
    public void deleteState(DataObjectIdentifier<?> path) {
        stateWriter.write(path, transaction -> transaction.delete(STATE, path));
    }

    /** Whether the same commit may well succeed later. */
    static boolean isTransient(Throwable failure) {
        // The clustered datastore's exceptions are in a bundle that nothing else here needs.
        return Throwables.getCausalChain(failure).stream().anyMatch(cause ->
            cause instanceof OptimisticLockFailedException
                || cause.getClass().getSimpleName().matches(".*(Timeout|Unavailable|Leader|NotInitialized).*"));
    }

    private <T extends DataObject> CompletableFuture<Optional<T>> read(LogicalDatastoreType store,
            DataObjectIdentifier<T> path) {
        try (ReadTransaction transaction = broker.newReadOnlyTransaction()) {
            return toCompletable(transaction.read(store, path));
        }
    }

    @SuppressWarnings("unchecked")
    private <T extends DataObject> T toBinding(DataObjectIdentifier<T> path, NormalizedNode node) {
        return (T) Objects.requireNonNull(codec.fromNormalizedNode(codec.toYangInstanceIdentifier(path), node))
            .getValue();
    }

    private <T extends DataObject> CompletableFuture<Void> replace(DataObjectIdentifier<T> path,
            UnaryOperator<Optional<T>> edit) {
        ReadWriteTransaction transaction = broker.newReadWriteTransaction();
        return toCompletable(transaction.read(CONFIG, path)).thenAccept(before -> edit.apply(before).ifPresentOrElse(
                after -> transaction.mergeParentStructurePut(CONFIG, path, after),
                () -> before.ifPresent(present -> transaction.delete(CONFIG, path))))
            .whenComplete((done, failure) -> {
                if (failure != null) {
                    transaction.cancel();
                }
            })
            .thenCompose(done -> toCompletable(transaction.commit())).thenAccept(committed -> { });
    }

    private <T extends DataObject> CompletableFuture<Void> patch(DataObjectIdentifier<T> path,
            UnaryOperator<Optional<T>> edit) {
        YangInstanceIdentifier place = codec.toYangInstanceIdentifier(path);
        DOMDataTreeReadWriteTransaction transaction = domBroker.newReadWriteTransaction();
        return toCompletable(transaction.read(CONFIG, place)).thenCompose(before -> {
            if (before.isEmpty()) {
                transaction.cancel();
                return replace(path, edit);
            }
            edit.apply(Optional.of(toBinding(path, before.orElseThrow()))).ifPresentOrElse(
                after -> TreePatch.write(transaction, place, before.orElseThrow(),
                    codec.toNormalizedDataObject(path, after).node()),
                () -> transaction.delete(CONFIG, place));
            return toCompletable(transaction.commit()).thenAccept(committed -> { });
        }).whenComplete((done, failure) -> {
            if (failure != null) {
                transaction.cancel();
            }
        });
    }

    private CompletableFuture<Void> retrying(Supplier<CompletableFuture<Void>> commit, int attempt) {
        return commit.get().exceptionallyCompose(failure -> {
            if (attempt < ATTEMPTS && (Rpcs.unwrap(failure) instanceof OptimisticLockFailedException
                    || ConfigValidator.isUnfinished(failure))) {
                Executor later = CompletableFuture.delayedExecutor(
                    ThreadLocalRandom.current().nextLong(10L * attempt), TimeUnit.MILLISECONDS, threads);
                return CompletableFuture.completedFuture(attempt + 1)
                    .thenComposeAsync(next -> retrying(commit, next), later);
            }
            return CompletableFuture.failedFuture(explain(failure));
        });
    }

    private static Throwable explain(Throwable failure) {
        return ConfigValidator.explain(failure).map(Throwable.class::cast).orElseGet(() -> Rpcs.unwrap(failure));
    }

    private <T> CompletableFuture<T> toCompletable(ListenableFuture<? extends T> future) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Futures.addCallback(future, new FutureCallback<T>() {
            @Override
            public void onSuccess(T value) {
                result.complete(value);
            }

            @Override
            public void onFailure(Throwable failure) {
                result.completeExceptionally(failure);
            }
        }, threads);
        return result;
    }
}
