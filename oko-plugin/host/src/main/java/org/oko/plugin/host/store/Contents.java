package org.oko.plugin.host.store;

import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.api.BulkStore;
import org.opendaylight.yang.gen.v1.urn.oko.bulk.rev261225.Bulk;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifierWithPredicates;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNodeContainer;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;

/** One version of the container {@code oko-bulk:bulk}, which is null while the store is empty. */
record Contents(@Nullable NormalizedNode container) {
    /** Of the content, before it is compressed. OpenDaylight snapshots by the number of commits, so small is good. */
    static final int PIECE_BYTES = 64 << 10;
    static final NodeIdentifier BULK = new NodeIdentifier(Bulk.QNAME);
    static final YangInstanceIdentifier PATH = YangInstanceIdentifier.of(BULK);

    private static final NodeIdentifier CONTENT = name("content");
    private static final NodeIdentifier ID = name("id");
    private static final NodeIdentifier SIZE = name("size");
    private static final NodeIdentifier STORED = name("stored");
    private static final NodeIdentifier NEEDS = name("needs");
    private static final NodeIdentifier PIECE = name("piece");
    private static final NodeIdentifier NUMBER = name("number");
    private static final NodeIdentifier DATA = name("data");

    /** One content, whose pieces may not all be there. */
    record Content(MapEntryNode entry) {
        BulkId id() {
            return new BulkId((String) entry.getChildByArg(ID).body());
        }

        int size() {
            return Nodes.leaf(entry, SIZE, Integer.class).orElse(-1);
        }

        boolean isInGrace(Instant now) {
            return Instant.ofEpochMilli(Nodes.leaf(entry, STORED, Long.class).orElse(0L)).plus(BulkStore.GRACE)
                .isAfter(now);
        }

        Set<BulkId> needs() {
            return named(entry.childByArg(NEEDS));
        }

        @Nullable NormalizedNode pieces() {
            return entry.childByArg(PIECE);
        }

        boolean isComplete() {
            return size() >= 0 && Nodes.entries(pieces()).size() == pieceCount(size());
        }

        byte[] piece(int number) {
            return data(pieces() instanceof MapNode list ? list.childByArg(pieceKey(number)) : null);
        }

        long storedBytes() {
            return Nodes.entries(pieces()).stream().mapToLong(piece -> data(piece).length).sum();
        }

        private static byte[] data(@Nullable MapEntryNode piece) {
            return Optional.ofNullable(piece).flatMap(found -> Nodes.leaf(found, DATA, byte[].class))
                .orElse(new byte[0]);
        }
    }

    static int pieceCount(int size) {
        return Math.max(1, Math.ceilDiv(size, PIECE_BYTES));
    }

    static YangInstanceIdentifier path(BulkId id) {
        return PATH.node(CONTENT).node(key(id));
    }

    static YangInstanceIdentifier path(BulkId id, int piece) {
        return path(id).node(PIECE).node(pieceKey(piece));
    }

    /** To be merged before the pieces. */
    static ContainerNode header(BulkId id, int size, Set<BulkId> needs, Instant now) {
        var named = ImmutableNodes.<String>newSystemLeafSetBuilder().withNodeIdentifier(NEEDS);
        needs.forEach(needed -> named.withChildValue(needed.text()));
        List<DataContainerChild> children = List.of(ImmutableNodes.leafNode(SIZE, size),
            ImmutableNodes.leafNode(STORED, now.toEpochMilli()), named.build());
        return holding(id, needs.isEmpty() ? children.subList(0, 2) : children);
    }

    /** To be merged. */
    static ContainerNode pieces(BulkId id, Map<Integer, byte[]> pieces) {
        return holding(id, List.of(Nodes.list(PIECE, pieces.entrySet().stream().map(piece ->
            Nodes.entry(pieceKey(piece.getKey()), List.of(ImmutableNodes.leafNode(DATA, piece.getValue()))))
            .toList())));
    }

    /** The ids that the leaves of a tree hold. It needs no model, so it also sees the config of an app that is gone. */
    static Set<BulkId> named(@Nullable NormalizedNode node) {
        Set<BulkId> ids = new HashSet<>();
        if (node != null) {
            walk(node, ids::add);
        }
        return ids;
    }

    private static void walk(NormalizedNode node, Consumer<BulkId> found) {
        if (node instanceof NormalizedNodeContainer<?> parent) {
            parent.body().forEach(child -> walk(child, found));
        } else if (node.body() instanceof String text) {
            BulkId.parse(text).ifPresent(found);
        }
    }

    Optional<Content> find(BulkId id) {
        return Optional.ofNullable(list() instanceof MapNode list ? list.childByArg(key(id)) : null).map(Content::new);
    }

    boolean has(BulkId id) {
        return find(id).filter(Content::isComplete).isPresent();
    }

    List<Content> all() {
        return Nodes.entries(list()).stream().map(Content::new).toList();
    }

    /** What these containers of the config name, and what any content names. */
    Set<BulkId> inUse(Collection<? extends NormalizedNode> config) {
        Set<BulkId> ids = new HashSet<>();
        config.stream().filter(top -> !top.name().equals(BULK)).forEach(top -> walk(top, ids::add));
        all().forEach(content -> ids.addAll(content.needs()));
        return ids;
    }

    private @Nullable NormalizedNode list() {
        return container instanceof DataContainerNode bulk ? bulk.childByArg(CONTENT) : null;
    }

    private static ContainerNode holding(BulkId id, List<DataContainerChild> children) {
        return ImmutableNodes.newContainerBuilder().withNodeIdentifier(BULK)
            .withChild(Nodes.list(CONTENT, List.of(Nodes.entry(key(id), children)))).build();
    }

    private static NodeIdentifierWithPredicates key(BulkId id) {
        return NodeIdentifierWithPredicates.of(CONTENT.getNodeType(), ID.getNodeType(), id.text());
    }

    private static NodeIdentifierWithPredicates pieceKey(int number) {
        return NodeIdentifierWithPredicates.of(PIECE.getNodeType(), NUMBER.getNodeType(), number);
    }

    private static NodeIdentifier name(String localName) {
        return new NodeIdentifier(QName.create(Bulk.QNAME, localName).intern());
    }
}
