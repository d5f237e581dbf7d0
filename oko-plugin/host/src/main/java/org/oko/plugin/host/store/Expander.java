package org.oko.plugin.host.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ChoiceNode;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;
import org.opendaylight.yangtools.yang.data.codec.binfmt.NormalizedNodeDataInput;
import org.opendaylight.yangtools.yang.data.codec.binfmt.NormalizedNodeStreamVersion;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;

/** Gives the config that a stored tree stands for, with each {@link Spill} read from the bulk store. */
final class Expander {
    private final BulkStore bulk;
    /** Besides sparing the work, this makes unchanged parts the same objects, which compare at once. */
    private final Cache<BulkId, DataContainerChild> loaded =
        CacheBuilder.newBuilder().softValues().expireAfterAccess(Duration.ofMinutes(5)).build();

    Expander(BulkStore bulk) {
        this.bulk = bulk;
    }

    /** In the format of OpenDaylight's own snapshots. */
    static byte[] encode(DataContainerChild node) {
        var bytes = ByteStreams.newDataOutput();
        try (var out = NormalizedNodeStreamVersion.current().newDataOutput(bytes)) {
            out.writeNormalizedNode(node);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    void remember(BulkId id, DataContainerChild node) {
        loaded.asMap().putIfAbsent(id, node);
    }

    void forgetUnused() {
        loaded.cleanUp();
    }

    DataContainerChild load(Spill spill) {
        DataContainerChild node = loaded.getIfPresent(spill.content());
        if (node == null) {
            node = decode(spill.content());
            remember(spill.content(), node);
        }
        if (!spill.standsFor(node)) {
            throw new IllegalArgumentException(spill.content() + " does not hold '" + spill.node() + "'");
        }
        return node;
    }

    @Nullable DataContainerNode expand(DataSchemaNode schema, @Nullable NormalizedNode stored) {
        return stored == null ? null : expand(schema, (DataContainerNode) stored, Set.of());
    }

    /**
     * With names in {@code only}, the other children are left out.
     *
     * @throws IllegalArgumentException if something stands both plainly and in the bulk store
     */
    DataContainerNode expand(DataSchemaNode schema, DataContainerNode stored, Set<String> only) {
        if (only.isEmpty() && !Spill.possibleBelow(schema)) {
            return stored;
        }
        Map<NodeIdentifier, DataContainerChild> children = new HashMap<>();
        for (DataContainerChild child : stored.body()) {
            if (only.isEmpty() || child instanceof ChoiceNode
                    || only.contains(child.name().getNodeType().getLocalName())) {
                children.put(child.name(), child);
            }
        }
        if (Spill.allowedIn(schema)) {
            children.remove(Spill.listIn(schema));
        }
        for (Spill spill : Spill.in(schema, stored)) {
            if (only.isEmpty() || only.contains(spill.node())) {
                DataContainerChild child = load(spill);
                children.merge(child.name(), child, (one, other) -> join(stored, one, other));
            }
        }
        children.replaceAll((name, child) -> expandChild(Spill.schemaOf(schema, child), child));
        return children.size() == stored.size()
            && stored.body().stream().allMatch(child -> children.get(child.name()) == child) ? stored
            : Nodes.with(stored, children.values());
    }

    private DataContainerChild expandChild(@Nullable DataSchemaNode schema, DataContainerChild child) {
        if (schema == null || !Spill.possibleBelow(schema)) {
            return child;
        }
        if (child instanceof SystemMapNode list) {
            List<MapEntryNode> entries =
                list.body().stream().map(entry -> (MapEntryNode) expand(schema, entry, Set.of())).toList();
            return entries.stream().allMatch(entry -> list.childByArg(entry.name()) == entry) ? list
                : Nodes.list(list.name(), entries);
        }
        return child instanceof ContainerNode container ? (ContainerNode) expand(schema, container, Set.of()) : child;
    }

    private static DataContainerChild join(DataContainerNode parent, DataContainerChild one, DataContainerChild other) {
        if (!(one instanceof SystemMapNode list) || !(other instanceof SystemMapNode more)) {
            throw clash(parent, one);
        }
        List<MapEntryNode> entries = new ArrayList<>(list.body());
        for (MapEntryNode entry : more.body()) {
            if (list.childByArg(entry.name()) != null) {
                throw clash(parent, entry);
            }
            entries.add(entry);
        }
        return Nodes.list(list.name(), entries);
    }

    private static IllegalArgumentException clash(DataContainerNode parent, NormalizedNode child) {
        return new IllegalArgumentException("In " + describe(parent) + ", " + describe(child) + " is too large for "
            + "plain writes, and stands in the bulk store. Send the whole of " + describe(parent) + " anew: with the "
            + "app's RPC, such as oko-firewall:commit-policy, with 'oko apply', or in a PUT if it has become small");
    }

    private static String describe(NormalizedNode node) {
        String name = node.name().getNodeType().getLocalName();
        return node instanceof MapEntryNode entry ? name + " " + entry.name().values() : "'" + name + "'";
    }

    private DataContainerChild decode(BulkId id) {
        byte[] bytes;
        try {
            bytes = bulk.get(id);
        } catch (NoSuchElementException e) {
            throw new IllegalArgumentException(e.getMessage() + ": send the data itself", e);
        }
        try {
            return (DataContainerChild) NormalizedNodeDataInput.newDataInput(ByteStreams.newDataInput(bytes))
                .readNormalizedNode();
        } catch (IOException | IllegalStateException | ClassCastException e) {
            throw new IllegalArgumentException(id + " holds no config", e);
        }
    }
}
