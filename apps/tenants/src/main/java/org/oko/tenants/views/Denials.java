package org.oko.tenants.views;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.oko.app.Leaves;
import org.oko.tenants.model.Holding.Owned;

/** What the operator's firewall has denied from or to the tenant. The reason is one of a few fixed words. */
final class Denials implements View {
    @Override
    public String app() {
        return "firewall";
    }

    @Override
    public String list() {
        return "denial";
    }

    @Override
    public String timeLeaf() {
        return "time";
    }

    @Override
    public List<Leaves> rows(Source firewall, Scope scope, Set<String> notes) {
        if (firewall.state("firewall-state").rows("switch").stream()
                .noneMatch(row -> row.has("policy") && scope.tenant().isOn(row.text("id")))) {
            notes.add("The operator's firewall is on none of the tenant's switches now.");
        }
        List<Leaves> rows = new ArrayList<>();
        for (Owned owned : scope.searched()) {
            Leaves found = firewall.ask("search-denials",
                scope.input(owned, "since", "until").with("limit", scope.search().limit() + 1));
            if (!found.texts("silent-node").isEmpty()) {
                notes.add(SILENT_NODE);
            }
            found.rows("denial").stream().filter(row -> Optional.of(owned)
                    .equals(scope.holder(View.time(row, "time"), row.text("source"), row.text("destination"))))
                .forEach(row -> rows.add(View.only(row, "time", "protocol", "source", "source-port", "destination",
                    "destination-port", "icmp-type", "icmp-code", "reason", "enforced")));
        }
        return rows;
    }
}
