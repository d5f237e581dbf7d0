package org.oko.plugin.host;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.FluentFuture;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.common.api.DataValidationFailedException;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.PostCanCommitStep;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeCandidate;
import org.opendaylight.mdsal.dom.api.DOMDataTreeChangeListener;
import org.opendaylight.mdsal.dom.api.DOMDataTreeIdentifier;
import org.opendaylight.netconf.api.NetconfDocumentedException;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.util.concurrent.FluentFutures;
import org.opendaylight.yangtools.yang.common.ErrorSeverity;
import org.opendaylight.yangtools.yang.common.ErrorTag;
import org.opendaylight.yangtools.yang.common.ErrorType;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** MD-SAL's listeners and commit checks, for one top-level container. A container that is absent is null. */
final class TreeEvents {
    private static final Logger LOG = LoggerFactory.getLogger(TreeEvents.class);

    private TreeEvents() {
    }

    /** Reports the container at the start, and after each change. */
    static Registration watch(DOMDataBroker broker, LogicalDatastoreType store, YangInstanceIdentifier path,
            Consumer<@Nullable NormalizedNode> listener) {
        return extension(broker, DOMDataBroker.DataTreeChangeExtension.class).registerTreeChangeListener(
            DOMDataTreeIdentifier.of(store, path), new DOMDataTreeChangeListener() {
                @Override
                public void onDataTreeChanged(List<DataTreeCandidate> changes) {
                    listener.accept(changes.getLast().getRootNode().dataAfter());
                }

                @Override
                public void onInitialData() {
                    listener.accept(null);
                }
            });
    }

    /** The check sees the config before and after each change that leaves some, and throws to refuse it. */
    static Registration check(DOMDataBroker broker, YangInstanceIdentifier path,
            BiConsumer<@Nullable NormalizedNode, NormalizedNode> check) {
        return extension(broker, DOMDataBroker.CommitCohortExtension.class).registerCommitCohort(
            DOMDataTreeIdentifier.of(LogicalDatastoreType.CONFIGURATION, path), (id, context, changes) -> {
                try {
                    changes.stream().map(DOMDataTreeCandidate::getRootNode).filter(root -> root.dataAfter() != null)
                        .forEach(root -> check.accept(root.dataBefore(), root.dataAfter()));
                    return PostCanCommitStep.NOOP_SUCCESSFUL_FUTURE;
                } catch (IllegalArgumentException e) {
                    return refusal(path, String.valueOf(e.getMessage()));
                } catch (RuntimeException e) {
                    LOG.warn("The check of {} failed", path, e);
                    return refusal(path, "the config cannot be used: " + e);
                }
            });
    }

    /** A check's refusal in its own words, if that is why a commit failed. */
    static RuntimeException explain(RuntimeException failure) {
        return Throwables.getCausalChain(failure).stream().filter(NetconfDocumentedException.class::isInstance)
            .<RuntimeException>map(refusal -> new IllegalArgumentException(refusal.getMessage(), failure)).findFirst()
            .orElse(failure);
    }

    /** RESTCONF shows a refusal's words, with status 400, only if this exception is among its causes. */
    private static FluentFuture<PostCanCommitStep> refusal(YangInstanceIdentifier path, String message) {
        return FluentFutures.immediateFailedFluentFuture(new DataValidationFailedException(
            YangInstanceIdentifier.class, path, message, new NetconfDocumentedException(message,
                ErrorType.APPLICATION, ErrorTag.INVALID_VALUE, ErrorSeverity.ERROR)));
    }

    private static <T extends DOMDataBroker.Extension> T extension(DOMDataBroker broker, Class<T> type) {
        return broker.findExtension(type)
            .orElseThrow(() -> new IllegalStateException("the data broker has no " + type.getSimpleName()));
    }
}
