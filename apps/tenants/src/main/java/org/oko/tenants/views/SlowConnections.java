package org.oko.tenants.views;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.tenants.model.Holding.Owned;

/** The slow flows that have an end at the tenant. One that began before the address was the tenant's is another's. */
final class SlowConnections implements View {
    @Override
    public String app() {
        return "dapper";
    }

    @Override
    public String list() {
        return "connection";
    }

    @Override
    public String timeLeaf() {
        return "first-seen";
    }

    @Override
    public List<Leaves> rows(Source dapper, Scope scope, Set<String> notes) {
        if (dapper.state("dapper-state").rows("switch").stream()
                .noneMatch(row -> row.text("status").equals("active") && scope.tenant().isOn(row.text("id")))) {
            notes.add("Connections are measured on none of the tenant's switches now.");
        }
        List<Leaves> rows = new ArrayList<>();
        scope.searched().forEach(owned -> Stream.of("slow-only", "unopened-only")
            .forEach(kind -> rows.addAll(search(dapper, scope, owned, kind, notes))));
        // One that never opened may be slow too, and its figures may have moved between the two searches.
        Set<Leaves> seen = new HashSet<>();
        return rows.stream().filter(row -> seen.add(View.only(row, "src", "sport", "dst", "dport", "first-seen")))
            .toList();
    }

    private static List<Leaves> search(Source dapper, Scope scope, Owned owned, String kind, Set<String> notes) {
        // In this order an earlier owner's flows come last, and so take none of the page from the tenant's.
        Leaves found = dapper.ask("list-flows", scope.input(owned, "from", "to").with(kind, true)
            .with("sort", "first-seen").with("count", scope.search().limit() + 1));
        if (found.has("incomplete")) {
            notes.add("Some may be missing: a node of the cluster did not answer, or too many match.");
        }
        if (!found.rows("not-recorded").isEmpty()) {
            notes.add("For some of this time there is no record of connections.");
        }
        return found.rows("flow").stream().filter(row -> Optional.of(owned)
                .equals(scope.holder(View.time(row, "first-seen"), row.text("src"), row.text("dst"))))
            .map(row -> View.only(row, "src", "sport", "dst", "dport", "live", "first-seen", "last-seen", "verdict",
                "verdict-cause", "verdict-evidence", "slow-ms", "bytes", "goodput-bps", "rtt-us", "retransmissions"))
            .toList();
    }
}
