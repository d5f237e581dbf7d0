package org.oko.plugin.odl.mdsal;

import com.google.common.collect.Iterables;
import java.util.Iterator;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapEntryNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.SystemMapNode;
import org.opendaylight.yangtools.yang.data.api.schema.UserLeafSetNode;
import org.opendaylight.yangtools.yang.data.api.schema.UserMapNode;

/** In YANG Tools 14.0.17, {@code equals} overlooks the order of a leaf-list that is ordered by the user. */
public final class Trees {
    private Trees() {
    }

    /** Whether two nodes of one name hold the same, in the same order where that counts. */
    public static boolean same(@Nullable NormalizedNode one, @Nullable NormalizedNode other) {
        if (one == other || one == null || other == null) {
            return one == other;
        }
        return switch (one) {
            case DataContainerNode parent -> other instanceof DataContainerNode that && parent.size() == that.size()
                && parent.body().stream().allMatch(child -> same(child, that.childByArg(child.name())));
            case SystemMapNode list -> other instanceof SystemMapNode that && list.size() == that.size()
                && list.body().stream().allMatch(entry -> same(entry, that.childByArg(entry.name())));
            case UserMapNode list -> other instanceof UserMapNode that && list.size() == that.size()
                && sameInOrder(list, that);
            case UserLeafSetNode<?> list -> other instanceof UserLeafSetNode<?> that
                && Iterables.elementsEqual(list.body(), that.body());
            default -> one.equals(other);
        };
    }

    private static boolean sameInOrder(UserMapNode one, UserMapNode other) {
        Iterator<MapEntryNode> others = other.body().iterator();
        return one.body().stream().allMatch(entry -> same(entry, others.next()));
    }
}
