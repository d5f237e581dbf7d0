package org.oko.plugin.host.store;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.host.store.Contents.Content;
import org.oko.plugin.odl.mdsal.Trees;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.tree.api.DataTreeCandidateNode;
import org.opendaylight.yangtools.yang.data.tree.api.ModificationType;

/**
 * Holds that whatever the config names is in the bulk store, whole. It sees the commits in their final order, so no
 * race between a writer and the collector, and no plain DELETE, can break that.
 */
final class BulkGuard {
    private BulkGuard() {
    }

    static void check(DataTreeCandidateNode root, Instant now) {
        DataContainerNode config = (DataContainerNode) root.getDataAfter();
        Contents after = new Contents(config.childByArg(Contents.BULK));
        for (DataTreeCandidateNode top : root.childNodes()) {
            if (top.modificationType() == ModificationType.UNMODIFIED) {
                continue;
            }
            if (top.name().equals(Contents.BULK)) {
                checkStore(new Contents(top.dataBefore()), after, config, now);
            } else {
                checkNames(top, after);
            }
        }
    }

    private static void checkNames(DataTreeCandidateNode change, Contents store) {
        switch (change.modificationType()) {
            case WRITE -> require(Contents.named(change.dataAfter()), store);
            case APPEARED, SUBTREE_MODIFIED -> change.childNodes().forEach(child -> checkNames(child, store));
            default -> { }
        }
    }

    private static void checkStore(Contents before, Contents after, DataContainerNode config, Instant now) {
        after.all().forEach(content -> require(content.needs(), after));
        List<Content> harmed = before.all().stream()
            .filter(old -> after.find(old.id()).filter(kept -> !old.isComplete() || isIntact(old, kept)).isEmpty())
            .toList();
        Set<BulkId> inUse = harmed.isEmpty() ? Set.of() : after.inUse(config.body());
        for (Content content : harmed) {
            if (inUse.contains(content.id()) || content.isInGrace(now)) {
                throw new IllegalArgumentException(content.id() + " is in use. The controller deletes bulk content "
                    + "itself, soon after the config stops naming it");
            }
        }
    }

    private static boolean isIntact(Content old, Content kept) {
        return old.size() == kept.size() && Trees.same(old.pieces(), kept.pieces())
            && kept.needs().containsAll(old.needs());
    }

    private static void require(Set<BulkId> ids, Contents store) {
        ids.stream().filter(id -> !store.has(id)).findAny().ifPresent(id -> {
            throw new IllegalArgumentException("The change names " + id + ", which is not in the bulk store. It was "
                + "deleted since, or is another controller's: send the data itself");
        });
    }
}
