package org.oko.plugin.odl.mdsal;

import com.google.common.util.concurrent.FluentFuture;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.common.api.CommitInfo;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.TransactionCommitFailedException;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.mdsal.dom.spi.ForwardingDOMDataBroker;
import org.opendaylight.mdsal.dom.spi.ForwardingDOMDataReadWriteTransaction;
import org.opendaylight.netconf.api.NetconfDocumentedException;
import org.opendaylight.yangtools.yang.common.ErrorSeverity;
import org.opendaylight.yangtools.yang.common.ErrorTag;
import org.opendaylight.yangtools.yang.common.ErrorType;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.PathArgument;
import org.opendaylight.yangtools.yang.data.api.schema.MapNode;

/**
 * Refuses a YANG Patch's {@code remove} of something that stands in the bulk store. The datastore does not hold it, so
 * RESTCONF would report success, and no cohort would hear of it.
 */
final class BlindRemovals extends ForwardingDOMDataBroker {
    private final DOMDataBroker broker;

    BlindRemovals(DOMDataBroker broker) {
        this.broker = broker;
    }

    @Override
    protected DOMDataBroker delegate() {
        return broker;
    }

    @Override
    public DOMDataTreeReadWriteTransaction newReadWriteTransaction() {
        return new Guarded(broker.newReadWriteTransaction());
    }

    private static final class Guarded extends ForwardingDOMDataReadWriteTransaction {
        private final DOMDataTreeReadWriteTransaction transaction;
        private volatile @Nullable Throwable refusal;

        Guarded(DOMDataTreeReadWriteTransaction transaction) {
            this.transaction = transaction;
        }

        @Override
        protected DOMDataTreeReadWriteTransaction delegate() {
            return transaction;
        }

        /** It blocks, as RESTCONF's own checks of a change do. */
        @Override
        public void delete(LogicalDatastoreType store, YangInstanceIdentifier path) {
            try {
                if (store == LogicalDatastoreType.CONFIGURATION
                        && !Futures.getUnchecked(transaction.exists(store, path))) {
                    refuseIfInBulk(path);
                }
            } catch (UncheckedExecutionException e) {
                refusal = e.getCause();
            }
            transaction.delete(store, path);
        }

        private void refuseIfInBulk(YangInstanceIdentifier path) {
            List<PathArgument> steps = path.getPathArguments();
            for (int depth = 1; depth < steps.size(); depth++) {
                if (steps.get(depth) instanceof NodeIdentifier child && isInBulk(path.getAncestor(depth), child)) {
                    refusal = new NetconfDocumentedException("'" + child.getNodeType().getLocalName() + "' is too "
                        + "large for plain writes, and stands in the bulk store. Send it anew with the app's RPC, such "
                        + "as oko-firewall:commit-policy, or with 'oko apply'", ErrorType.APPLICATION,
                        ErrorTag.INVALID_VALUE, ErrorSeverity.ERROR);
                }
            }
        }

        /** By the grouping {@code oko-bulk:large}. */
        private boolean isInBulk(YangInstanceIdentifier parent, NodeIdentifier child) {
            QName name = child.getNodeType();
            var rows = transaction.read(LogicalDatastoreType.CONFIGURATION, parent.node(QName.create(name, "in-bulk")));
            return Futures.getUnchecked(rows).orElse(null) instanceof MapNode list && list.body().stream()
                .flatMap(row -> row.findChildByArg(new NodeIdentifier(QName.create(name, "node"))).stream())
                .anyMatch(node -> name.getLocalName().equals(node.body()));
        }

        @Override
        public FluentFuture<? extends CommitInfo> commit() {
            Throwable cause = refusal;
            if (cause == null) {
                return transaction.commit();
            }
            transaction.cancel();
            return FluentFuture.from(
                Futures.immediateFailedFuture(new TransactionCommitFailedException(cause.getMessage(), cause)));
        }
    }
}
