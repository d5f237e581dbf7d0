package org.oko.plugin.host;

import java.util.List;
import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.mdsal.dom.api.DOMDataTreeChangeListener;
import org.opendaylight.mdsal.dom.api.DOMDataTreeIdentifier;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidate;

/** MD-SAL's listeners, for one top-level container. A container that is absent is null. */
final class TreeEvents {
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

    private static <T extends DOMDataBroker.Extension> T extension(DOMDataBroker broker, Class<T> type) {
        return broker.findExtension(type)
            .orElseThrow(() -> new IllegalStateException("the data broker has no " + type.getSimpleName()));
    }
}
