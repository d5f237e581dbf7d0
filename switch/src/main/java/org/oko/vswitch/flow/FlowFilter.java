package org.oko.vswitch.flow;

import org.oko.pipeline.Match;

/** The rules that a request means, among those of one stage or, with stage 0, of OpenFlow's own tables. */
public record FlowFilter(int stage, int table, Match match, long cookie, long cookieMask, int outPort, int outGroup) {
    public static final int ANY_GROUP = 0xffffffff;
    public static final FlowFilter ALL = new FlowFilter(Flow.ALL_TABLES, Match.ANY, 0, 0, Ports.ANY, ANY_GROUP);

    public FlowFilter(int table, Match match, long cookie, long cookieMask, int outPort, int outGroup) {
        this(0, table, match, cookie, cookieMask, outPort, outGroup);
    }

    public FlowFilter in(int otherStage) {
        return new FlowFilter(otherStage, table, match, cookie, cookieMask, outPort, outGroup);
    }

    /** Tests everything but the place. No rule has a group, so a filter on one selects nothing. */
    public boolean selects(Flow flow) {
        return ((flow.cookie() ^ cookie) & cookieMask) == 0 && outGroup == ANY_GROUP && match.covers(flow.match())
            && (outPort == Ports.ANY || flow.instructions().outputsTo(outPort));
    }
}
