package org.oko.plugin.host.store;

import static org.oko.plugin.host.store.Backend.CONFIG;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerChild;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;
import org.opendaylight.yangtools.yang.model.api.DataSchemaNode;

/**
 * After a large commit, writes plainly whatever fits a commit of its own, so that GET and PATCH work on it. No step
 * changes what the config means, so the work may stop anywhere and be taken up by any node.
 */
record Settler(Backend backend, Expander expander) {
    /** The node is how the path was stored when it was last seen. */
    void settle(@Nullable DataSchemaNode schema, YangInstanceIdentifier path, NormalizedNode node) {
        if (schema == null || !Spill.possibleBelow(schema)) {
            return;
        }
        if (!(node instanceof DataContainerNode parent)) {
            Nodes.entries(node).forEach(entry -> settle(schema, path.node(entry.name()), entry));
            return;
        }
        List<DataContainerChild> children = new ArrayList<>(parent.body());
        for (Spill spill : Spill.in(schema, parent)) {
            if (spill.returning() && bringBack(schema, path, spill)) {
                children.add(expander.load(spill));
            }
        }
        children.forEach(child -> settle(Spill.schemaOf(schema, child), path.node(child.name()), child));
    }

    private boolean bringBack(DataSchemaNode schema, YangInstanceIdentifier parent, Spill spill) {
        YangInstanceIdentifier rows = parent.node(Spill.listIn(schema));
        return backend.commit(transaction -> {
            List<Spill> others = Spill.read(Backend.read(transaction, rows));
            if (!others.remove(spill)) {
                return false;
            }
            DataContainerChild child = expander.load(spill);
            List<Write> writes = new ArrayList<>(SpillPlanner.plainly(YangInstanceIdentifier.of(), child));
            writes.add(new Write(rows, Spill.write(schema, others)));
            if (!Write.fit(backend.journal(), writes, Write.BUDGET)) {
                return false;
            }
            if (child instanceof SystemMapNode list) {
                transaction.merge(CONFIG, parent.node(list.name()), Nodes.list(list.name(), List.of()));
            }
            SpillPlanner.plainly(parent, child).forEach(write -> write.applyTo(transaction));
            writes.getLast().applyTo(transaction);
            return true;
        });
    }
}
