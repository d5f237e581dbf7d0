package org.oko.dapper.core.query;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.dapper.core.diagnosis.Route;
import org.oko.dapper.core.diagnosis.Summary;

/**
 * The first flows of an answer.
 *
 * @param total how many match
 * @param cutShort whether the search stopped at one of its limits
 */
public record FlowPage(List<Summary> flows, int total, boolean cutShort) {
    public FlowPage {
        flows = List.copyOf(flows);
    }

    public static FlowPage of(Collection<Summary> matches, Query query, boolean cutShort) {
        return new FlowPage(matches.stream().sorted(query.order()).limit(query.count()).toList(), matches.size(),
            cutShort);
    }

    /**
     * Combines the pages of several nodes. A flow is on two of them if its switch has changed hands, or if switches of
     * both see it.
     */
    public static FlowPage merge(List<FlowPage> pages, Query query) {
        Map<Long, Summary> flows = new HashMap<>();
        int unlisted = 0;
        for (FlowPage page : pages) {
            page.flows.forEach(flow -> flows.merge(flow.id(), flow, Summary::plus));
            unlisted += page.total - page.flows.size();
        }
        Map<Object, Summary> distinct = new HashMap<>();
        for (Summary flow : flows.values()) {
            Summary seen = distinct.get(flow.acrossSwitches());
            boolean apart = seen != null && seen.ends().place().equals(flow.ends().place());
            distinct.merge(apart ? flow.id() : flow.acrossSwitches(), flow, FlowPage::nearerToSender);
        }
        FlowPage merged = of(distinct.values(), query, pages.stream().anyMatch(FlowPage::cutShort));
        return new FlowPage(merged.flows, merged.total + unlisted, merged.cutShort);
    }

    private static Summary nearerToSender(Summary one, Summary other) {
        Route both = one.route().plus(other.route());
        boolean otherFirst = both.sightings().stream().limit(1).anyMatch(other.route().sightings()::contains);
        return (otherFirst ? other : one).withRoute(both);
    }
}
