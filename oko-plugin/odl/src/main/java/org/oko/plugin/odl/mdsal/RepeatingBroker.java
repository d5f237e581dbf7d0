package org.oko.plugin.odl.mdsal;

import com.google.common.util.concurrent.FluentFuture;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.SettableFuture;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.opendaylight.mdsal.common.api.CommitInfo;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.OptimisticLockFailedException;
import org.opendaylight.mdsal.common.api.TransactionCommitFailedException;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.mdsal.dom.spi.ForwardingDOMDataBroker;
import org.opendaylight.mdsal.dom.spi.ForwardingDOMDataReadWriteTransaction;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;

/** Makes a read-write transaction again for as long as a {@link ConfigValidator} is still checking it. */
public final class RepeatingBroker extends ForwardingDOMDataBroker {
    private static final Duration LONGEST_CHECK = Duration.ofMinutes(5);
    /** Other commits have the shard to themselves during the pause. */
    private static final Executor AFTER_PAUSE = CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS,
        Executors.newCachedThreadPool(Thread.ofPlatform().name("oko-commit-again-", 0).daemon().factory()));

    private final DOMDataBroker broker;

    /** Does once more what the caller did. False if a read now has another result. */
    private interface Step {
        boolean repeat(DOMDataTreeReadWriteTransaction again) throws ExecutionException, InterruptedException;
    }

    public RepeatingBroker(DOMDataBroker broker) {
        this.broker = broker;
    }

    @Override
    protected DOMDataBroker delegate() {
        return broker;
    }

    @Override
    public DOMDataTreeReadWriteTransaction newReadWriteTransaction() {
        return new Repeatable();
    }

    private final class Repeatable extends ForwardingDOMDataReadWriteTransaction {
        private final DOMDataTreeReadWriteTransaction first = broker.newReadWriteTransaction();
        private final Queue<Step> steps = new ConcurrentLinkedQueue<>();
        private final SettableFuture<CommitInfo> result = SettableFuture.create();

        @Override
        protected DOMDataTreeReadWriteTransaction delegate() {
            return first;
        }

        @Override
        public FluentFuture<Optional<NormalizedNode>> read(LogicalDatastoreType store, YangInstanceIdentifier path) {
            var seen = first.read(store, path);
            steps.add(again -> Trees.same(seen.get().orElse(null), again.read(store, path).get().orElse(null)));
            return seen;
        }

        @Override
        public FluentFuture<Boolean> exists(LogicalDatastoreType store, YangInstanceIdentifier path) {
            var seen = first.exists(store, path);
            steps.add(again -> seen.get().equals(again.exists(store, path).get()));
            return seen;
        }

        @Override
        public void put(LogicalDatastoreType store, YangInstanceIdentifier path, NormalizedNode data) {
            write(transaction -> transaction.put(store, path, data));
        }

        @Override
        public void merge(LogicalDatastoreType store, YangInstanceIdentifier path, NormalizedNode data) {
            write(transaction -> transaction.merge(store, path, data));
        }

        @Override
        public void delete(LogicalDatastoreType store, YangInstanceIdentifier path) {
            write(transaction -> transaction.delete(store, path));
        }

        private void write(Consumer<DOMDataTreeReadWriteTransaction> write) {
            write.accept(first);
            steps.add(again -> {
                write.accept(again);
                return true;
            });
        }

        @Override
        public boolean cancel() {
            return first.cancel() && result.cancel(false);
        }

        @Override
        public FluentFuture<?> completionFuture() {
            return FluentFuture.from(result);
        }

        @Override
        public FluentFuture<? extends CommitInfo> commit() {
            commit(first, System.nanoTime() + LONGEST_CHECK.toNanos());
            return FluentFuture.from(result);
        }

        private void commit(DOMDataTreeReadWriteTransaction attempt, long deadline) {
            attempt.commit().addCallback(new FutureCallback<CommitInfo>() {
                @Override
                public void onSuccess(CommitInfo info) {
                    result.set(info);
                }

                @Override
                public void onFailure(Throwable failure) {
                    if (ConfigValidator.isUnfinished(failure) && System.nanoTime() - deadline < 0) {
                        AFTER_PAUSE.execute(() -> repeat(deadline));
                    } else {
                        result.setException(failure);
                    }
                }
            }, MoreExecutors.directExecutor());
        }

        private void repeat(long deadline) {
            try {
                var again = broker.newReadWriteTransaction();
                boolean unchanged = false;
                try {
                    unchanged = repeatSteps(again);
                } finally {
                    if (!unchanged) {
                        again.cancel();
                    }
                }
                if (unchanged) {
                    commit(again, deadline);
                } else {
                    result.setException(
                        new OptimisticLockFailedException("The config was changed while this change was checked"));
                }
            } catch (ExecutionException | InterruptedException | RuntimeException e) {
                result.setException(new TransactionCommitFailedException("The checked change was not made", e));
            }
        }

        private boolean repeatSteps(DOMDataTreeReadWriteTransaction again)
                throws ExecutionException, InterruptedException {
            for (Step step : steps) {
                if (!step.repeat(again)) {
                    return false;
                }
            }
            return true;
        }
    }
}
