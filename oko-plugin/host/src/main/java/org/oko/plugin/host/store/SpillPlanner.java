package org.oko.plugin.host.store;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.oko.plugin.odl.mdsal.Trees;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;
import org.opendaylight.yangtools.yang.model.api.MandatoryAware;

/**
 * Decides how wanted config is stored, so that the commit stays small. What has not changed stays as it is stored. Of
 * the rest, the largest children are spilled, as deep in the tree as the model allows. It writes nothing.
 */
final class SpillPlanner {
    /** A budget with which nothing new is spilled. */
    static final int UNLIMITED = Integer.MAX_VALUE;

    /** The commit that brings a spill back also holds the rows of the others. */
    private static final int RETURNING_BYTES = Write.BUDGET - (2 << 10);
    private static final int PART_BYTES = RETURNING_BYTES - (48 << 10);
    private static final int LEAST_SPILLED_BYTES = 1 << 10;
    private static final int BYTES_PER_LEVEL = 1 << 10;
    /** Up to so many changed entries of a list share its budget. More of them are spilled together. */
    private static final int FEW_ENTRIES = 16;
    private static final YangInstanceIdentifier HERE = YangInstanceIdentifier.of();

    private final JournalLimit journal;
    private final Expander expander;
    private final Map<BulkId, Encoded> spilled = new HashMap<>();

    record Encoded(DataContainerChild node, byte[] bytes) {
    }

    SpillPlanner(JournalLimit journal, Expander expander) {
        this.journal = journal;
        this.expander = expander;
    }

    /** The content of each spill that was made, whether or not a result still names it. */
    Map<BulkId, Encoded> spilled() {
        return spilled;
    }

    /** What writes the spilled node in its place, below the path of its parent. A list must be there already. */
    static List<Write> plainly(YangInstanceIdentifier parent, DataContainerChild node) {
        YangInstanceIdentifier path = parent.node(node.name());
        return node instanceof SystemMapNode list
            ? list.body().stream().map(entry -> new Write(path.node(entry.name()), entry)).toList()
            : List.of(new Write(path, node));
    }

    /** A tree that expands to the wanted one, and differs from the stored one by the budget at most, if that can be. */
    DataContainerNode plan(DataSchemaNode schema, @Nullable NormalizedNode stored, DataContainerNode wanted,
            int budget) {
        if (!Spill.possibleBelow(schema)) {
            return wanted;
        }
        DataContainerNode was = expander.expand(schema, stored);
        List<Spill> storedSpills = Spill.in(schema, stored);
        Map<NodeIdentifier, DataContainerChild> plain = new HashMap<>();
        List<Spill> spills = new ArrayList<>();
        Map<NodeIdentifier, Integer> movable = new HashMap<>();
        for (DataContainerChild child : wanted.body()) {
            DataContainerChild old = Nodes.child(stored, child.name());
            if (Trees.same(Nodes.child(was, child.name()), child)) {
                plain.compute(child.name(), (name, none) -> old);
                storedSpills.stream().filter(spill -> spill.standsFor(child)).forEach(spills::add);
                continue;
            }
            DataSchemaNode childSchema = Spill.schemaOf(schema, child);
            DataContainerChild planned = planChild(childSchema, old, child, below(budget));
            plain.put(child.name(), planned);
            if (budget != UNLIMITED && Spill.allowedIn(schema) && mayMove(wanted, childSchema, child)) {
                movable.put(child.name(), Write.bytes(journal, Write.between(HERE, old, planned), Write.BUDGET));
            }
        }
        DataContainerNode result = assemble(schema, wanted, plain, spills);
        for (NodeIdentifier name : movable.keySet().stream().filter(any -> movable.get(any) >= LEAST_SPILLED_BYTES)
                .sorted(Comparator.comparing(movable::get, Comparator.reverseOrder())).toList()) {
            if (Write.fit(journal, Write.between(HERE, stored, result), budget)) {
                break;
            }
            DataContainerChild child = wanted.getChildByArg(name);
            plain.remove(name);
            spill(Spill.schemaOf(schema, child), child, spills);
            result = assemble(schema, wanted, plain, spills);
        }
        return result;
    }

    private DataContainerChild planChild(@Nullable DataSchemaNode schema, @Nullable DataContainerChild stored,
            DataContainerChild wanted, int budget) {
        if (schema == null || !Spill.possibleBelow(schema)) {
            return wanted;
        }
        if (!(wanted instanceof SystemMapNode list)) {
            return wanted instanceof ContainerNode container ? (ContainerNode) plan(schema, stored, container, budget)
                : wanted;
        }
        List<MapEntryNode> entries = new ArrayList<>();
        List<MapEntryNode> changed = new ArrayList<>();
        for (MapEntryNode entry : list.body()) {
            MapEntryNode old = Nodes.entryOf(stored, entry.name());
            if (Trees.same(expander.expand(schema, old), entry)) {
                entries.add(old);
            } else {
                changed.add(entry);
            }
        }
        for (MapEntryNode entry : changed) {
            int share = budget == UNLIMITED ? budget
                : changed.size() <= FEW_ENTRIES ? budget / changed.size() : below(RETURNING_BYTES);
            entries.add((MapEntryNode) plan(schema, Nodes.entryOf(stored, entry.name()), entry, share));
        }
        return Nodes.list(list.name(), entries);
    }

    /** The datastore must find keys and mandatory nodes in their place. */
    private static boolean mayMove(DataContainerNode parent, @Nullable DataSchemaNode schema, NormalizedNode child) {
        return schema != null && !(schema instanceof MandatoryAware node && node.isMandatory())
            && !(parent instanceof MapEntryNode entry && entry.name().containsKey(schema.getQName()))
            && !(child instanceof ContainerNode && Spill.allowedIn(schema));
    }

    private void spill(@Nullable DataSchemaNode schema, DataContainerChild child, List<Spill> spills) {
        if (child instanceof SystemMapNode list && schema != null) {
            spillParts(list.name(), list.body().stream()
                .map(entry -> (MapEntryNode) plan(schema, null, entry, below(RETURNING_BYTES))).toList(), spills);
        } else {
            spills.add(spillWhole(child));
        }
    }

    /** In parts that can return one by one, so that only an entry which is too large by itself stays in the store. */
    private void spillParts(NodeIdentifier list, List<MapEntryNode> entries, List<Spill> spills) {
        SystemMapNode part = Nodes.list(list, entries);
        if (entries.size() <= 1 || Write.fit(journal, plainly(HERE, part), PART_BYTES)) {
            spills.add(spillWhole(part));
        } else {
            spillParts(list, entries.subList(0, entries.size() / 2), spills);
            spillParts(list, entries.subList(entries.size() / 2, entries.size()), spills);
        }
    }

    private Spill spillWhole(DataContainerChild node) {
        byte[] bytes = Expander.encode(node);
        BulkId id = BulkId.of(bytes);
        spilled.put(id, new Encoded(node, bytes));
        return new Spill(id, node.name().getNodeType().getLocalName(),
            Write.fit(journal, plainly(HERE, node), RETURNING_BYTES));
    }

    private static DataContainerNode assemble(DataSchemaNode schema, DataContainerNode like,
            Map<NodeIdentifier, DataContainerChild> plain, List<Spill> spills) {
        List<DataContainerChild> children = new ArrayList<>(plain.values());
        if (!spills.isEmpty()) {
            children.add(Spill.write(schema, spills));
        }
        return Nodes.with(like, children);
    }

    private static int below(int budget) {
        return budget == UNLIMITED ? budget : Math.max(0, budget - BYTES_PER_LEVEL);
    }
}
