package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Set;
import org.oko.app.Futures;
import org.oko.app.Leaves;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.model.api.DataNodeContainer;

/** What one app may read of another, by the names in that app's model. The methods block. */
public final class OtherApp {
    private final App app;

    OtherApp(App app) {
        this.app = app;
    }

    /** Calls one of the RPCs that a read-only user may call too. */
    public Leaves ask(String rpc, Leaves input) {
        if (!rpc.matches("(get|list|search)-.*")) {
            throw new IllegalArgumentException(rpc + " may change something, so it is not for other apps");
        }
        return app.call(rpc, input);
    }

    /** Some children of a top-level container of its config. None if there is no such config. */
    public Leaves config(String container, String... children) {
        return app.config(container, JsonNode.class, children).read().map(Leaves::of).orElseGet(Leaves::new);
    }

    /** A top-level container of its state. */
    public Leaves state(String container) {
        YangModel.Place place = app.model().find(List.of(container));
        try (var transaction = app.mdsal().broker().newReadOnlyTransaction()) {
            return Leaves.of(app.model().toJson(
                (DataContainerNode) Futures.await(transaction.read(StateTree.STATE, place.path())).orElse(null),
                (DataNodeContainer) place.schema(), Set.of()));
        }
    }
}
