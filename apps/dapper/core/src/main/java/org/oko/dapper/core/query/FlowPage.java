package org.oko.dapper.core.query;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

    /** Combines the pages of several nodes. A flow is on two of them if its switch has changed hands. */
    public static FlowPage merge(List<FlowPage> pages, Query query) {
        Map<Long, Summary> flows = new HashMap<>();
        int unlisted = 0;
        for (FlowPage page : pages) {
            page.flows.forEach(flow -> flows.merge(flow.id(), flow, Summary::plus));
            unlisted += page.total - page.flows.size();
        }
        FlowPage merged = of(flows.values(), query, pages.stream().anyMatch(FlowPage::cutShort));
        return new FlowPage(merged.flows, merged.total + unlisted, merged.cutShort);
    }
}
