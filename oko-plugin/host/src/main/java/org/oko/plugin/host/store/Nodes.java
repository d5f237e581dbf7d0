package org.oko.plugin.host.store;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifierWithPredicates;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;

/** Short ways to make and read MD-SAL's nodes. A node that is absent is null. */
final class Nodes {
    private Nodes() {
    }

    static SystemMapNode list(NodeIdentifier name, Collection<MapEntryNode> entries) {
        return ImmutableNodes.newSystemMapBuilder().withNodeIdentifier(name).withValue(entries).build();
    }

    static MapEntryNode entry(NodeIdentifierWithPredicates key, Collection<DataContainerChild> children) {
        var entry = ImmutableNodes.newMapEntryBuilder().withNodeIdentifier(key);
        key.entrySet().forEach(leaf -> entry.withChild(ImmutableNodes.leafNode(leaf.getKey(), leaf.getValue())));
        children.forEach(entry::withChild);
        return entry.build();
    }

    /** A container or list entry of the same name, with other children. */
    static DataContainerNode with(DataContainerNode node, Collection<DataContainerChild> children) {
        return node instanceof MapEntryNode entry ? entry(entry.name(), children) : ImmutableNodes.newContainerBuilder()
            .withNodeIdentifier(((ContainerNode) node).name()).withValue(children).build();
    }

    static Collection<MapEntryNode> entries(@Nullable NormalizedNode list) {
        return list instanceof MapNode present ? present.body() : List.of();
    }

    static @Nullable DataContainerChild child(@Nullable NormalizedNode parent, NodeIdentifier name) {
        return parent instanceof DataContainerNode present ? present.childByArg(name) : null;
    }

    static @Nullable MapEntryNode entryOf(@Nullable NormalizedNode list, NodeIdentifierWithPredicates key) {
        return list instanceof MapNode present ? present.childByArg(key) : null;
    }

    static <T> Optional<T> leaf(DataContainerNode parent, NodeIdentifier name, Class<T> type) {
        return parent.findChildByArg(name).map(leaf -> type.cast(leaf.body()));
    }
}
