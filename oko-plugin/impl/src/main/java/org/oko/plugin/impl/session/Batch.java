package org.oko.plugin.impl.session;

import java.util.ArrayList;
import java.util.List;
import org.oko.plugin.impl.reconcile.Change;
import org.oko.plugin.openflow.wire.Request;

/** Requests that are sent together, each with what to call it if the switch refuses. */
final class Batch {
    final List<Request> requests = new ArrayList<>();
    final List<String> subjects = new ArrayList<>();

    static Batch of(String what, Request request) {
        return new Batch().add(what, List.of(request));
    }

    Batch add(String what, List<? extends Request> more) {
        for (Request request : more) {
            requests.add(request);
            subjects.add(what);
        }
        return this;
    }

    Batch add(List<Change> changes) {
        changes.forEach(change -> add(change.what(), List.of(change.mod())));
        return this;
    }
}
