package org.oko.plugin.impl.reconcile;

import java.util.List;
import org.oko.plugin.openflow.wire.Request;

/** Changes that are sent together: one by one, or as one batch that starts with changes of whole stages. */
public record Step(boolean atomic, List<Request> stageChanges, List<Change> changes) {
    /** More than the fixed part of a FLOW_MOD with its padding. */
    private static final int FLOW_MOD_BYTES = 72;

    public static Step inOrder(List<Change> changes) {
        return new Step(false, List.of(), changes);
    }

    static Step atOnce(List<Request> stageChanges, List<Change> changes) {
        return new Step(true, stageChanges, changes);
    }

    public boolean isEmpty() {
        return stageChanges.isEmpty() && changes.isEmpty();
    }

    /** At least what it takes as a batch. */
    long bytes() {
        return Request.encode(stageChanges, 0).length + changes.stream().map(Change::mod)
            .mapToLong(mod -> FLOW_MOD_BYTES + mod.match().length + mod.instructions().length).sum();
    }
}
