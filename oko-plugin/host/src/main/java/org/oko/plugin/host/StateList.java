package org.oko.plugin.host;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapNode;
import org.opendaylight.yangtools.yang.model.api.ListSchemaNode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A list with one key in a {@link StateTree}. It is left as it is until the first {@link #set}. */
public final class StateList {
    private static final Logger LOG = LoggerFactory.getLogger(StateList.class);

    private final App app;
    private final StateTree tree;
    private final YangInstanceIdentifier path;
    private final QName name;
    private final boolean led;
    private final Queue<MapEntryNode> orphans = new ConcurrentLinkedQueue<>();
    private volatile @Nullable List<?> wanted;
    private volatile Map<String, MapEntryNode> written = Map.of();
    /** Belongs to the tree's thread. */
    private Map<Object, Optional<MapEntryNode>> encoded = Map.of();

    StateList(App app, StateTree tree, YangInstanceIdentifier container, String list, boolean led) {
        this.app = app;
        this.tree = tree;
        this.name = app.model().name(list);
        this.path = container.node(name);
        this.led = led;
    }

    /** Says what this node's rows are now. They are values, such as records, that are not changed afterwards. */
    public void set(Collection<?> rows) {
        wanted = List.copyOf(rows);
        tree.wake();
    }

    /** What one pass has to write. */
    final class Changes {
        private final List<MapEntryNode> puts = new ArrayList<>();
        private final List<MapEntryNode> deletes = new ArrayList<>();
        private final Map<String, MapEntryNode> rows = new HashMap<>();

        boolean any() {
            return !puts.isEmpty() || !deletes.isEmpty();
        }

        void write(DOMDataTreeReadWriteTransaction transaction) {
            // Only the row as this node knew it: any other is that of the switch's next owner.
            for (MapEntryNode row : deletes) {
                if (Futures.await(transaction.read(StateTree.STATE, path.node(row.name()))).equals(Optional.of(row))) {
                    transaction.delete(StateTree.STATE, path.node(row.name()));
                }
            }
            if (!puts.isEmpty()) {
                transaction.merge(StateTree.STATE, path,
                    YangWriter.REPORTS.node(schema(), JsonNodeFactory.instance.arrayNode()));
                puts.forEach(row -> transaction.put(StateTree.STATE, path.node(row.name()), row));
            }
        }

        void committed() {
            written = rows;
        }
    }

    /** A row that is missing is put back at once. One that differs waits for an audit, so two claims cannot spin. */
    Changes compare(@Nullable ContainerNode container, boolean audit) {
        Changes changes = new Changes();
        List<?> rows = wanted;
        if (rows == null || led && !app.members().isLeader()) {
            return changes;
        }
        Map<String, MapEntryNode> stored = storedIn(container);
        encode(rows).forEach(row -> changes.rows.put(key(row), row));
        changes.rows.forEach((key, row) -> {
            if (!row.equals(written.get(key)) || !stored.containsKey(key) || audit && !row.equals(stored.get(key))) {
                changes.puts.add(row);
            }
        });
        changes.deletes.addAll(written.values());
        changes.deletes.addAll(led ? stored.values() : List.of());
        Stream.generate(orphans::poll).takeWhile(Objects::nonNull).forEach(changes.deletes::add);
        changes.deletes.removeIf(row -> changes.rows.containsKey(key(row)));
        return changes;
    }

    private List<MapEntryNode> encode(List<?> rows) {
        Map<Object, Optional<MapEntryNode>> known = encoded;
        encoded = new HashMap<>();
        rows.forEach(row -> encoded.put(row, known.containsKey(row) ? known.get(row) : entry(row)));
        return encoded.values().stream().flatMap(Optional::stream).toList();
    }

    /** One bad row must not cost the others theirs. Empty lists are left out, as the datastore leaves them out. */
    private Optional<MapEntryNode> entry(Object row) {
        try {
            ObjectNode json = JsonNodeFactory.instance.objectNode().setAll((ObjectNode) Json.YANG.tree(row));
            json.properties().removeIf(member -> member.getValue().isArray() && member.getValue().isEmpty());
            return Optional.of(YangWriter.REPORTS.entry(schema(), json));
        } catch (IllegalArgumentException e) {
            LOG.error("A row of {} does not fit its model: {}", path, row, e);
            return Optional.empty();
        }
    }

    ListSchemaNode schema() {
        return (ListSchemaNode) app.model().module()
            .findDataChildByName(path.getPathArguments().getFirst().getNodeType(), name).orElseThrow();
    }

    Map<String, MapEntryNode> storedIn(@Nullable ContainerNode container) {
        return container != null && container.childByArg(new NodeIdentifier(name)) instanceof MapNode list
            ? list.body().stream().collect(Collectors.toMap(StateList::key, row -> row)) : Map.of();
    }

    String[] claimed() {
        return written.keySet().toArray(String[]::new);
    }

    void sweep(List<MapEntryNode> stored, Set<String> claimed) {
        stored.stream().filter(row -> !claimed.contains(key(row))).forEach(orphans::add);
        tree.wake();
    }

    /** What a stopped app says of a switch would soon be false. The next leader takes over a led list. */
    void withdraw() {
        if (!led) {
            set(List.of());
        }
    }

    private static String key(MapEntryNode row) {
        return row.name().values().iterator().next().toString();
    }
}
