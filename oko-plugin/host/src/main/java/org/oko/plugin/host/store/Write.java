package org.oko.plugin.host.store;

import static org.oko.plugin.host.store.Backend.CONFIG;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.oko.plugin.odl.mdsal.Trees;
import org.opendaylight.mdsal.dom.api.DOMDataTreeWriteOperations;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.ChoiceNode;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;

/** Puts a node, or deletes what is at the path if the node is null. */
record Write(YangInstanceIdentifier path, @Nullable NormalizedNode node) {
    /** What writes may take of one commit. The rest is for the nodes above them. */
    static final int BUDGET = JournalLimit.MAX_BYTES - (2 << 10);

    /** As {@link JournalLimit#bytes}. */
    static int bytes(JournalLimit journal, List<Write> writes, int budget) {
        return journal.bytes(out -> {
            for (Write write : writes) {
                // The journal has a kind and a count for each node on the way.
                out.write(new byte[5 * write.path.getPathArguments().size()]);
                out.writeYangInstanceIdentifier(write.path);
                out.writeOptionalNormalizedNode(write.node);
            }
        }, budget);
    }

    static boolean fit(JournalLimit journal, List<Write> writes, int budget) {
        return bytes(journal, writes, budget) <= budget;
    }

    /** What makes one tree of another. Leaf-lists, choices and ordered lists are written whole. */
    static List<Write> between(YangInstanceIdentifier path, @Nullable NormalizedNode before,
            @Nullable NormalizedNode after) {
        List<Write> writes = new ArrayList<>();
        collect(path, before, after, writes);
        return writes;
    }

    private static void collect(YangInstanceIdentifier path, @Nullable NormalizedNode before,
            @Nullable NormalizedNode after, List<Write> writes) {
        if (Trees.same(before, after)) {
            return;
        }
        if (before instanceof SystemMapNode old && after == null) {
            // A delete never conflicts, and would swallow what another writer has just put in the list.
            writes.add(new Write(path, Nodes.list(old.name(), List.of())));
        } else if (before instanceof SystemMapNode old && after instanceof SystemMapNode list && !isWhole(old, list)) {
            old.body().stream().filter(entry -> list.childByArg(entry.name()) == null)
                .forEach(entry -> writes.add(new Write(path.node(entry.name()), null)));
            list.body().forEach(entry -> collect(path.node(entry.name()), old.childByArg(entry.name()), entry, writes));
        } else if (before instanceof DataContainerNode old && after instanceof DataContainerNode parent
                && !(after instanceof ChoiceNode)) {
            old.body().stream().filter(child -> parent.childByArg(child.name()) == null)
                .forEach(child -> collect(path.node(child.name()), child, null, writes));
            parent.body()
                .forEach(child -> collect(path.node(child.name()), old.childByArg(child.name()), child, writes));
        } else {
            writes.add(new Write(path, after));
        }
    }

    /** Spills are written together, so that two changes of them conflict. So is a list that has lost most of itself. */
    private static boolean isWhole(SystemMapNode before, SystemMapNode after) {
        return after.name().getNodeType().getLocalName().equals(Spill.LIST) || before.size() > 100 + 10 * after.size();
    }

    void applyTo(DOMDataTreeWriteOperations transaction) {
        if (node == null) {
            transaction.delete(CONFIG, path);
        } else {
            transaction.put(CONFIG, path, node);
        }
    }
}
