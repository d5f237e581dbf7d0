package org.oko.plugin.odl.mdsal;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.yang.gen.v1.urn.oko.journal.rev261225.Journal;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;

/**
 * A single node of controller 11.0.2 confirms a commit before its journal marks it as applied, and skips an unmarked
 * one at the next start. The journal works in order, so once a later commit is confirmed, the mark is there.
 */
public final class JournalBarrier {
    private static final int PATIENCE_SECONDS = 30;

    private JournalBarrier() {
    }

    /** Merges of one value do not conflict with each other, and each is a journal entry. */
    public static CompletableFuture<Void> commit(DOMDataBroker broker) {
        return CompletableFuture.completedFuture(broker).thenCompose(JournalBarrier::merge)
            .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
            .exceptionallyCompose(failure -> CompletableFuture.failedFuture(new IllegalStateException(
                "The change was made, but a crash of the controller could still undo it; make it again. The write "
                    + "after it failed: " + Throwables.getRootCause(failure), failure)));
    }

    private static CompletableFuture<Void> merge(DOMDataBroker broker) {
        var transaction = broker.newWriteOnlyTransaction();
        transaction.merge(LogicalDatastoreType.CONFIGURATION, YangInstanceIdentifier.of(Journal.QNAME),
            ImmutableNodes.newContainerBuilder()
                .withNodeIdentifier(new YangInstanceIdentifier.NodeIdentifier(Journal.QNAME))
                .withChild(ImmutableNodes.leafNode(QName.create(Journal.QNAME, "barrier"), true)).build());
        CompletableFuture<Void> done = new CompletableFuture<>();
        transaction.commit().addCallback(new FutureCallback<Object>() {
            @Override
            public void onSuccess(Object info) {
                done.complete(null);
            }

            @Override
            public void onFailure(Throwable failure) {
                done.completeExceptionally(failure);
            }
        }, MoreExecutors.directExecutor());
        return done;
    }
}
