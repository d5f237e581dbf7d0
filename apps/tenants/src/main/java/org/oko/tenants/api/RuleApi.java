package org.oko.tenants.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.plugin.api.BulkId;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.RuleList;
import org.oko.tenants.model.TenantRule;
import org.oko.tenants.stage.StagePlan;
import org.oko.tenants.stage.Standings;

/** The RPCs for a tenant's firewall rules. */
final class RuleApi {
    /** The input of {@code set-rules}. */
    record Replacement(String tenant, @JsonProperty("rule") List<TenantRule> rules) { }

    private final Holdings holdings;
    private final Standings standings;

    RuleApi(Holdings holdings, Standings standings) {
        this.holdings = holdings;
        this.standings = standings;
    }

    Holding set(Replacement request) {
        RuleList rules = new RuleList(request.rules());
        byte[] content = Json.YANG.bytes(rules);
        return holdings.change(request.tenant(), tenant -> rules.rules().isEmpty()
            ? new Holdings.Change(holding -> holding.with(Holding.Rules.NONE), List.of())
            : new Holdings.Change(holding -> holding.with(new Holding.Rules(BulkId.of(content).text(), rules.size())),
                List.of(content)));
    }

    Leaves list(Caller caller) {
        RuleList rules = RuleList.of(holdings.of(caller.tenant()), holdings::content);
        Map<String, Long> matched = standings.matched(caller.tenant());
        return Leaves.of("rule", rules.rules().stream()
                .map(rule -> Leaves.of(rule).with("matched", matched.get(StagePlan.nameOf(rule)))).toList())
            .with("forged-sources", matched.get(StagePlan.FORGED_SOURCE));
    }
}
