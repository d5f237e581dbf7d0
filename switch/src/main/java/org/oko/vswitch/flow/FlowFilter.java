package org.oko.vswitch.flow;

import org.oko.pipeline.Match;

/** The rules that a request means. */
public record FlowFilter(int table, Match match, long cookie, long cookieMask, int outPort, int outGroup) {
    public static final int ANY_GROUP = 0xffffffff;
    public static final FlowFilter ALL = new FlowFilter(Flow.ALL_TABLES, Match.ANY, 0, 0, Ports.ANY, ANY_GROUP);

    /** Tests everything but the table. No rule has a group, so a filter on one selects nothing. */
    public boolean selects(Flow flow) {
        return ((flow.cookie() ^ cookie) & cookieMask) == 0 && outGroup == ANY_GROUP && match.covers(flow.match())
            && (outPort == Ports.ANY || flow.instructions().outputsTo(outPort));
    }
}
