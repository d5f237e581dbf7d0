package org.oko.plugin.host.store;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadOperations;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifierWithPredicates;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.PathArgument;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNodes;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;

/** The config at one moment. {@code top} is the schema of the top-level container that a path starts with. */
public sealed class ConfigView permits ConfigTransaction {
    final Expander expander;

    private final DOMDataTreeReadOperations transaction;
    private final Map<YangInstanceIdentifier, Optional<NormalizedNode>> seen = new HashMap<>();

    ConfigView(DOMDataTreeReadOperations transaction, Expander expander) {
        this.transaction = transaction;
        this.expander = expander;
    }

    static YangInstanceIdentifier path(DataSchemaNode top) {
        return YangInstanceIdentifier.of(top.getQName());
    }

    /** The node at the path, also if that leads into the bulk store. What is below it is yet to be expanded. */
    public @Nullable NormalizedNode find(DataSchemaNode top, YangInstanceIdentifier path) {
        if (!leadsIntoBulk(top, path)) {
            return stored(path);
        }
        List<PathArgument> steps = path.getPathArguments();
        return NormalizedNodes.findNode(Optional.<NormalizedNode>ofNullable(whole(top)), steps.subList(1, steps.size()))
            .orElse(null);
    }

    /** A top-level container, expanded. */
    public @Nullable NormalizedNode whole(DataSchemaNode top) {
        return expander.expand(top, stored(path(top)));
    }

    @Nullable NormalizedNode stored(YangInstanceIdentifier path) {
        return seen.computeIfAbsent(path, unread -> Optional.ofNullable(Backend.read(transaction, path))).orElse(null);
    }

    boolean leadsIntoBulk(DataSchemaNode top, YangInstanceIdentifier path) {
        List<PathArgument> steps = path.getPathArguments();
        DataSchemaNode schema = top;
        for (int depth = 1; depth < steps.size() && Spill.possibleBelow(schema); depth++) {
            PathArgument step = steps.get(depth);
            if (step instanceof NodeIdentifierWithPredicates) {
                continue;
            }
            if (Spill.allowedIn(schema) && Spill.read(stored(path.getAncestor(depth).node(Spill.listIn(schema))))
                    .stream().anyMatch(spill -> spill.node().equals(step.getNodeType().getLocalName()))) {
                return true;
            }
            schema = ((DataNodeContainer) schema).getDataChildByName(step.getNodeType());
        }
        return false;
    }
}
