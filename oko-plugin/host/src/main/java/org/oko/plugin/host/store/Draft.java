package org.oko.plugin.host.store;

import java.util.function.Consumer;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.tree.api.DataTree;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeConfiguration;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeModification;
import org.opendaylight.yangtools.yang.data.tree.api.DataValidationFailedException;
import org.opendaylight.yangtools.yang.data.tree.impl.di.InMemoryDataTreeFactory;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;

/** A container in a datastore of its own. It holds to the model also what the real one will never see plainly. */
final class Draft {
    private final DataTree tree;
    private final YangInstanceIdentifier top;

    Draft(EffectiveModelContext models, YangInstanceIdentifier top, @Nullable DataContainerNode content) {
        tree = new InMemoryDataTreeFactory().create(DataTreeConfiguration.DEFAULT_CONFIGURATION, models);
        this.top = top;
        if (content != null) {
            change(modification -> modification.write(top, content));
        }
    }

    void change(Consumer<DataTreeModification> change) {
        DataTreeModification modification = tree.takeSnapshot().newModification();
        change.accept(modification);
        modification.ready();
        try {
            tree.validate(modification);
            tree.commit(tree.prepare(modification));
        } catch (DataValidationFailedException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    @Nullable DataContainerNode content() {
        return (DataContainerNode) tree.takeSnapshot().readNode(top).orElse(null);
    }
}
