package org.oko.tenants.views;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.oko.app.Json;
import org.oko.app.Leaves;

/** One app's records, as a tenant may see them. A note may depend on the config, but never on another's traffic. */
interface View {
    String SILENT_NODE = "A node of the cluster did not answer, so some may be missing.";

    /** The name of the app, which is that of its stage too. */
    String app();

    /** The name of the list in the output. */
    String list();

    /** The leaf of a row by which the newest comes first. */
    String timeLeaf();

    /** In any order. If there are more than the search's limit, it has at least the newest of them and one more. */
    List<Leaves> rows(Source source, Scope scope, Set<String> notes);

    /** What a view reads of its app. */
    interface Source {
        Leaves ask(String rpc, Leaves input);

        Leaves config(String container, String... children);

        Leaves state(String container);
    }

    static Instant time(Leaves row, String leaf) {
        return Instant.parse(row.text(leaf));
    }

    static Leaves only(Leaves row, String... leaves) {
        return Leaves.of(((ObjectNode) Json.YANG.tree(row)).deepCopy().retain(leaves));
    }
}
