package org.oko.plugin.northbound.odl;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.FluentFuture;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.Futures;
import org.oko.plugin.northbound.model.Json;
import org.oko.plugin.northbound.model.Store;
import org.opendaylight.mdsal.common.api.DataValidationFailedException;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.common.api.OptimisticLockFailedException;
import org.opendaylight.mdsal.common.api.PostCanCommitStep;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeChangeListener;
import org.opendaylight.mdsal.dom.api.DOMDataTreeIdentifier;
import org.opendaylight.mdsal.dom.api.DOMDataTreeWriteTransaction;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.netconf.api.NetconfDocumentedException;
import org.opendaylight.yang.svc.v1.urn.oko.plugin.rev261225.YangModuleInfoImpl;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.util.concurrent.FluentFutures;
import org.opendaylight.yangtools.yang.common.ErrorSeverity;
import org.opendaylight.yangtools.yang.common.ErrorTag;
import org.opendaylight.yangtools.yang.common.ErrorType;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidate;
import org.opendaylight.yangtools.yang.model.api.ContainerSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ListSchemaNode;

/** The {@code oko} module's part of MD-SAL's datastores. */
final class OdlStore implements Store {
    private static final int ATTEMPTS = 20;
    private static final YangInstanceIdentifier CONFIG = YangInstanceIdentifier.of(name("config"));
    private static final YangInstanceIdentifier STATE = YangInstanceIdentifier.of(name("state"));

    private final DOMDataBroker broker;
    private final DOMSchemaService schemas;
    private final Lock editing = new ReentrantLock(true);

    OdlStore(DOMDataBroker broker, DOMSchemaService schemas) {
        this.broker = broker;
        this.schemas = schemas;
    }

    static QName name(String localName) {
        return YangModuleInfoImpl.qnameOf(localName);
    }

    @Override
    public Config config() {
        try (var transaction = broker.newReadOnlyTransaction()) {
            return YangJson.read(
                Futures.await(transaction.read(LogicalDatastoreType.CONFIGURATION, CONFIG)).orElse(null), Config.class);
        }
    }

    @Override
    public void editConfig(Function<Config, List<Edit>> edits) {
        editing.lock();
        try {
            for (int attempt = 1; !tryEdit(edits); attempt++) {
                if (attempt == ATTEMPTS) {
                    throw new IllegalStateException("the config is changing too fast: try again");
                }
            }
        } finally {
            editing.unlock();
        }
    }

    private boolean tryEdit(Function<Config, List<Edit>> edits) {
        var transaction = broker.newReadWriteTransaction();
        try {
            var stored = Futures.await(transaction.read(LogicalDatastoreType.CONFIGURATION, CONFIG));
            write(transaction, LogicalDatastoreType.CONFIGURATION, CONFIG,
                edits.apply(YangJson.read(stored.orElse(null), Config.class)));
        } catch (RuntimeException e) {
            transaction.cancel();
            throw e;
        }
        try {
            Futures.await(transaction.commit());
            return true;
        } catch (IllegalStateException e) {
            for (Throwable cause : Throwables.getCausalChain(e)) {
                if (cause instanceof NetconfDocumentedException) {
                    throw new IllegalArgumentException(cause.getMessage(), e);
                }
            }
            if (e.getCause() instanceof OptimisticLockFailedException) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void editState(List<Edit> edits) {
        var transaction = broker.newWriteOnlyTransaction();
        try {
            write(transaction, LogicalDatastoreType.OPERATIONAL, STATE, edits);
        } catch (RuntimeException e) {
            transaction.cancel();
            throw e;
        }
        Futures.await(transaction.commit());
    }

    private void write(DOMDataTreeWriteTransaction transaction, LogicalDatastoreType store,
            YangInstanceIdentifier root, List<Edit> edits) {
        QName rootName = root.getLastPathArgument().getNodeType();
        var schema = (ContainerSchemaNode) schemas.getGlobalContext().getDataChildByName(rootName);
        // Lists and their container vanish while they are empty, and a put needs its parents.
        var parents = ImmutableNodes.newContainerBuilder().withNodeIdentifier(new NodeIdentifier(rootName));
        edits.stream().map(Edit::list).distinct().forEach(list -> parents.withChild(
            ImmutableNodes.newSystemMapBuilder().withNodeIdentifier(new NodeIdentifier(name(list))).build()));
        transaction.merge(store, root, parents.build());
        for (Edit edit : edits) {
            var list = (ListSchemaNode) schema.getDataChildByName(name(edit.list()));
            var path = root.node(list.getQName()).node(YangJson.key(list, Json.tree(edit.key())));
            Object value = edit.value();
            if (value == null) {
                transaction.delete(store, path);
            } else {
                transaction.put(store, path, YangJson.entry(list, Json.tree(value)));
            }
        }
    }

    /** Checks each change of the config, before and after. RESTCONF answers a refusal with 400 and its message. */
    Registration validate(BiConsumer<Config, Config> check) {
        return extension(DOMDataBroker.CommitCohortExtension.class).registerCommitCohort(
            DOMDataTreeIdentifier.of(LogicalDatastoreType.CONFIGURATION, CONFIG), (id, context, changes) -> {
                try {
                    changes.forEach(change -> check.accept(
                        YangJson.read(change.getRootNode().dataBefore(), Config.class),
                        YangJson.read(change.getRootNode().dataAfter(), Config.class)));
                    return PostCanCommitStep.NOOP_SUCCESSFUL_FUTURE;
                } catch (IllegalArgumentException e) {
                    return refusal(e.getMessage());
                }
            });
    }

    private static FluentFuture<PostCanCommitStep> refusal(String message) {
        return FluentFutures.immediateFailedFluentFuture(new DataValidationFailedException(
            YangInstanceIdentifier.class, CONFIG, message, new NetconfDocumentedException(message,
                ErrorType.APPLICATION, ErrorTag.INVALID_VALUE, ErrorSeverity.ERROR)));
    }

    /** Reports the config at the start, also if there is none, and after each change. */
    Registration watchConfig(Consumer<Config> listener) {
        return watch(LogicalDatastoreType.CONFIGURATION, CONFIG, changes -> listener.accept(YangJson.read(
            changes.isEmpty() ? null : changes.getLast().getRootNode().dataAfter(), Config.class)));
    }

    /** Reports each entry of a list in the state by its key, with null once it is gone. */
    <T> Registration watchState(String list, String keyLeaf, Class<T> type, BiConsumer<String, @Nullable T> listener) {
        return watch(LogicalDatastoreType.OPERATIONAL, STATE.node(name(list)).node(name(list)), changes -> {
            for (DataTreeCandidate change : changes) {
                var key = (YangInstanceIdentifier.NodeIdentifierWithPredicates) change.getRootPath()
                    .getLastPathArgument();
                NormalizedNode after = change.getRootNode().dataAfter();
                listener.accept((String) key.getValue(name(keyLeaf)),
                    after == null ? null : YangJson.read(after, type));
            }
        });
    }

    private <T extends DOMDataBroker.Extension> T extension(Class<T> type) {
        return broker.findExtension(type)
            .orElseThrow(() -> new IllegalStateException("the data broker has no " + type.getSimpleName()));
    }

    private Registration watch(LogicalDatastoreType store, YangInstanceIdentifier path,
            Consumer<List<DataTreeCandidate>> listener) {
        return extension(DOMDataBroker.DataTreeChangeExtension.class).registerTreeChangeListener(
            DOMDataTreeIdentifier.of(store, path), new DOMDataTreeChangeListener() {
                @Override
                public void onDataTreeChanged(List<DataTreeCandidate> changes) {
                    listener.accept(changes);
                }

                @Override
                public void onInitialData() {
                    listener.accept(List.of());
                }
            });
    }
}
