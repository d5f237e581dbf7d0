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
public record Page(List<Summary> flows, int total, boolean cutShort) {
    public Page {
        flows = List.copyOf(flows);
    }

    public static Page of(Collection<Summary> matches, Query query, boolean cutShort) {
        return new Page(matches.stream().sorted(query.order()).limit(query.count()).toList(), matches.size(), cutShort);
    }

    /** Combines the pages of several nodes. A flow is on two of them if its switch has changed hands. */
    public static Page merge(List<Page> pages, Query query) {
        Map<Long, Summary> flows = new HashMap<>();
        int unlisted = 0;
        for (Page page : pages) {
            page.flows.forEach(flow -> flows.merge(flow.id(), flow, Summary::plus));
            unlisted += page.total - page.flows.size();
        }
        Page merged = of(flows.values(), query, pages.stream().anyMatch(Page::cutShort));
        return new Page(merged.flows, merged.total + unlisted, merged.cutShort);
    }
}
