package org.oko.plugin.testkit;

import com.google.common.util.concurrent.FluentFuture;
import com.google.common.util.concurrent.SettableFuture;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.oko.app.Futures;
import org.opendaylight.mdsal.common.api.CommitInfo;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.OptimisticLockFailedException;
import org.opendaylight.mdsal.common.api.TransactionCommitFailedException;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCandidate;
import org.opendaylight.mdsal.dom.api.DOMDataTreeChangeListener;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCommitCohort;
import org.opendaylight.mdsal.dom.api.DOMDataTreeIdentifier;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadTransaction;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.mdsal.dom.api.DOMDataTreeWriteTransaction;
import org.opendaylight.mdsal.dom.api.DOMTransactionChain;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.util.concurrent.FluentFutures;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.tree.api.ConflictingModificationAppliedException;
import org.opendaylight.yangtools.yang.data.tree.api.DataTree;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidate;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidateNode;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeConfiguration;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeModification;
import org.opendaylight.yangtools.yang.data.tree.api.DataValidationFailedException;
import org.opendaylight.yangtools.yang.data.tree.api.ModificationType;
import org.opendaylight.yangtools.yang.data.tree.impl.di.InMemoryDataTreeFactory;
import org.opendaylight.yangtools.yang.data.tree.spi.DataTreeCandidates;

/** Both datastores on YANG Tools' data tree, with listeners and commit checks. */
final class MemoryBroker implements DOMDataBroker.DataTreeChangeExtension, DOMDataBroker.CommitCohortExtension {
    private final Map<LogicalDatastoreType, DataTree> trees = Map.of(
        LogicalDatastoreType.CONFIGURATION, tree(DataTreeConfiguration.DEFAULT_CONFIGURATION),
        LogicalDatastoreType.OPERATIONAL, tree(DataTreeConfiguration.DEFAULT_OPERATIONAL));
    private final Map<DOMDataTreeChangeListener, DOMDataTreeIdentifier> listeners = new ConcurrentHashMap<>();
    private final Map<DOMDataTreeCommitCohort, DOMDataTreeIdentifier> cohorts = new ConcurrentHashMap<>();
    private volatile CompletableFuture<Void> stalled = CompletableFuture.completedFuture(null);

    private record Change(DOMDataTreeIdentifier getRootPath, DataTreeCandidateNode getRootNode)
            implements DOMDataTreeCandidate {
    }

    private static DataTree tree(DataTreeConfiguration kind) {
        return new InMemoryDataTreeFactory().create(kind, TestCluster.MODELS);
    }

    Registration stall() {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        stalled = gate;
        return () -> gate.complete(null);
    }

    @Override
    public synchronized Registration registerTreeChangeListener(DOMDataTreeIdentifier place,
            DOMDataTreeChangeListener listener) {
        listeners.put(listener, place);
        trees.get(place.datastore()).takeSnapshot().readNode(place.path()).ifPresentOrElse(
            node -> listener.onDataTreeChanged(List.of(DataTreeCandidates.fromNormalizedNode(place.path(), node))),
            listener::onInitialData);
        return () -> listeners.remove(listener);
    }

    @Override
    @Deprecated
    @SuppressWarnings("removal")
    public Registration registerLegacyTreeChangeListener(DOMDataTreeIdentifier place,
            DOMDataTreeChangeListener listener) {
        return registerTreeChangeListener(place, listener);
    }

    @Override
    public Registration registerCommitCohort(DOMDataTreeIdentifier place, DOMDataTreeCommitCohort cohort) {
        cohorts.put(cohort, place);
        return () -> cohorts.remove(cohort);
    }

    /** One node's way to the datastores. */
    final class Access implements DOMDataBroker {
        private volatile boolean cutOff;

        void cutOff() {
            cutOff = true;
        }

        private Transaction open() {
            if (cutOff) {
                throw new IllegalStateException("this node has left the cluster");
            }
            return new Transaction();
        }

        @Override
        public List<Extension> supportedExtensions() {
            return List.of(MemoryBroker.this);
        }

        @Override
        public <T extends Extension> Optional<T> findExtension(Class<T> type) {
            return Optional.of(type.cast(MemoryBroker.this));
        }

        @Override
        public DOMDataTreeReadTransaction newReadOnlyTransaction() {
            return open();
        }

        @Override
        public DOMDataTreeWriteTransaction newWriteOnlyTransaction() {
            return open();
        }

        @Override
        public DOMDataTreeReadWriteTransaction newReadWriteTransaction() {
            return open();
        }

        @Override
        public DOMTransactionChain createTransactionChain() {
            throw new UnsupportedOperationException("the host uses no chains");
        }

        @Override
        public DOMTransactionChain createMergingTransactionChain() {
            return createTransactionChain();
        }
    }

    private synchronized void apply(LogicalDatastoreType store, DataTreeModification changes)
            throws DataValidationFailedException {
        DataTree tree = trees.get(store);
        tree.validate(changes);
        DataTreeCandidate candidate = tree.prepare(changes);
        Function<DOMDataTreeIdentifier, Optional<DataTreeCandidateNode>> changed = place -> Optional.of(place)
            .filter(mine -> mine.datastore() == store)
            .map(mine -> mine.path().isEmpty() ? candidate.getRootNode()
                : candidate.getRootNode().modifiedChild(mine.path().getLastPathArgument()))
            .filter(node -> node.modificationType() != ModificationType.UNMODIFIED);
        cohorts.forEach((cohort, place) -> changed.apply(place).ifPresent(
            node -> Futures.await(cohort.canCommit(this, TestCluster.MODELS, List.of(new Change(place, node))))));
        tree.commit(candidate);
        listeners.forEach((listener, place) -> changed.apply(place).ifPresent(
            node -> listener.onDataTreeChanged(List.of(DataTreeCandidates.newDataTreeCandidate(place.path(), node)))));
    }

    final class Transaction implements DOMDataTreeReadWriteTransaction, DOMDataTreeReadTransaction {
        private final Map<LogicalDatastoreType, DataTreeModification> open = new EnumMap<>(LogicalDatastoreType.class);
        private final SettableFuture<CommitInfo> result = SettableFuture.create();

        private DataTreeModification on(LogicalDatastoreType store) {
            if (store == LogicalDatastoreType.OPERATIONAL && Thread.currentThread().getName().startsWith("oko-")) {
                stalled.join();
            }
            return open.computeIfAbsent(store, absent -> trees.get(store).takeSnapshot().newModification());
        }

        @Override
        public FluentFuture<Optional<NormalizedNode>> read(LogicalDatastoreType store, YangInstanceIdentifier path) {
            return FluentFutures.immediateFluentFuture(on(store).readNode(path));
        }

        @Override
        public FluentFuture<Boolean> exists(LogicalDatastoreType store, YangInstanceIdentifier path) {
            return FluentFutures.immediateBooleanFluentFuture(on(store).readNode(path).isPresent());
        }

        @Override
        public void put(LogicalDatastoreType store, YangInstanceIdentifier path, NormalizedNode data) {
            on(store).write(path, data);
        }

        @Override
        public void merge(LogicalDatastoreType store, YangInstanceIdentifier path, NormalizedNode data) {
            on(store).merge(path, data);
        }

        @Override
        public void delete(LogicalDatastoreType store, YangInstanceIdentifier path) {
            on(store).delete(path);
        }

        @Override
        public FluentFuture<? extends CommitInfo> commit() {
            try {
                for (var entry : open.entrySet()) {
                    entry.getValue().ready();
                    apply(entry.getKey(), entry.getValue());
                }
                result.set(CommitInfo.empty());
            } catch (ConflictingModificationAppliedException e) {
                result.setException(new OptimisticLockFailedException("another writer came first", e));
            } catch (DataValidationFailedException | IllegalStateException | IllegalArgumentException e) {
                result.setException(new TransactionCommitFailedException("the commit was refused", e));
            }
            return FluentFuture.from(result);
        }

        @Override
        public FluentFuture<?> completionFuture() {
            return FluentFuture.from(result);
        }

        @Override
        public boolean cancel() {
            return result.cancel(false);
        }

        @Override
        public Object getIdentifier() {
            return this;
        }

        @Override
        public void close() {
            open.clear();
        }
    }
}
