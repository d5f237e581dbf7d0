package org.oko.plugin.impl.services;

import java.util.HashMap;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.dom.api.DOMDataTreeWriteOperations;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.PathArgument;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNodeContainer;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;

/** Writes the difference between two versions of some config. A list in the user's order is written whole. */
final class TreePatch {
    private TreePatch() {
    }

    static void write(DOMDataTreeWriteOperations transaction, YangInstanceIdentifier path,
            @Nullable NormalizedNode before, NormalizedNode after) {
        if (!(before instanceof DataContainerNode || before instanceof SystemMapNode)) {
            if (!after.equals(before)) {
                transaction.put(LogicalDatastoreType.CONFIGURATION, path, after);
            }
            return;
        }
        Map<PathArgument, NormalizedNode> old = children(before);
        children(after).forEach((name, child) -> write(transaction, path.node(name), old.remove(name), child));
        old.keySet().forEach(name -> transaction.delete(LogicalDatastoreType.CONFIGURATION, path.node(name)));
    }

    private static Map<PathArgument, NormalizedNode> children(NormalizedNode parent) {
        Map<PathArgument, NormalizedNode> children = new HashMap<>();
        ((NormalizedNodeContainer<?>) parent).body().forEach(child -> children.put(child.name(), child));
        return children;
    }
}
