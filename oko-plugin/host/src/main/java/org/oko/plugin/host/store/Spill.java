package org.oko.plugin.host.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.BulkId;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifierWithPredicates;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.ListSchemaNode;

/**
 * A row of the list {@code in-bulk}: a child, or some entries of a list, that stands in the bulk store.
 *
 * @param returning whether it fits a commit of its own, and so is to be written plainly
 */
record Spill(BulkId content, String node, boolean returning) {
    static final String LIST = "in-bulk";

    private static final Cache<DataSchemaNode, Boolean> POSSIBLE = CacheBuilder.newBuilder().weakKeys().build();

    /** The name of the list in a node of this schema. A grouping takes the namespace of its user. */
    static NodeIdentifier listIn(DataSchemaNode schema) {
        return name(schema.getQName(), LIST);
    }

    /** Whether the node's own children may be spilled. */
    static boolean allowedIn(@Nullable DataSchemaNode schema) {
        return schema instanceof DataNodeContainer parent
            && parent.dataChildByName(listIn(schema).getNodeType()) instanceof ListSchemaNode;
    }

    /** Whether anything may be spilled in the node or below it. Choices and ordered lists are spilled only whole. */
    static boolean possibleBelow(@Nullable DataSchemaNode schema) {
        if (!(schema instanceof DataNodeContainer parent)
                || schema instanceof ListSchemaNode list && list.isUserOrdered()) {
            return false;
        }
        Boolean known = POSSIBLE.getIfPresent(schema);
        if (known == null) {
            known = allowedIn(schema) || parent.getChildNodes().stream().anyMatch(Spill::possibleBelow);
            POSSIBLE.put(schema, known);
        }
        return known;
    }

    static @Nullable DataSchemaNode schemaOf(DataSchemaNode parent, NormalizedNode child) {
        return ((DataNodeContainer) parent).dataChildByName(child.name().getNodeType());
    }

    static List<Spill> in(DataSchemaNode schema, @Nullable NormalizedNode node) {
        return allowedIn(schema) ? read(Nodes.child(node, listIn(schema))) : List.of();
    }

    static List<Spill> read(@Nullable NormalizedNode list) {
        List<Spill> spills = new ArrayList<>();
        for (MapEntryNode row : Nodes.entries(list)) {
            QName module = row.name().getNodeType();
            spills.add(new Spill(new BulkId(Nodes.leaf(row, name(module, "content"), String.class).orElseThrow()),
                Nodes.leaf(row, name(module, "node"), String.class).orElse(""),
                Nodes.leaf(row, name(module, "returning"), Boolean.class).orElse(false)));
        }
        return spills;
    }

    static SystemMapNode write(DataSchemaNode schema, Collection<Spill> spills) {
        NodeIdentifier list = listIn(schema);
        return Nodes.list(list, spills.stream().map(spill -> spill.row(list.getNodeType())).toList());
    }

    boolean standsFor(NormalizedNode child) {
        return node.equals(child.name().getNodeType().getLocalName());
    }

    private MapEntryNode row(QName list) {
        List<DataContainerChild> leaves = new ArrayList<>(List.of(ImmutableNodes.leafNode(name(list, "node"), node)));
        if (returning) {
            leaves.add(ImmutableNodes.leafNode(name(list, "returning"), true));
        }
        return Nodes.entry(NodeIdentifierWithPredicates.of(list, QName.create(list, "content"), content.text()),
            leaves);
    }

    private static NodeIdentifier name(QName module, String localName) {
        return new NodeIdentifier(QName.create(module, localName));
    }
}
