package org.oko.dapper.core.query;

import java.util.function.ToLongFunction;
import org.oko.dapper.core.diagnosis.Summary;

/** What flows can be ordered by. */
public enum Sort {
    LAST_SEEN(flow -> flow.figures().lastSeenMillis()),
    FIRST_SEEN(flow -> flow.figures().firstSeenMillis()),
    BYTES(flow -> flow.figures().bytes()),
    GOODPUT(flow -> flow.tally().goodputBps()),
    RTT(flow -> flow.figures().rtt()),
    RETRANSMISSIONS(flow -> flow.figures().retransmissions()),
    SLOW_TIME(flow -> flow.tally().slowTime());

    private final ToLongFunction<Summary> key;

    Sort(ToLongFunction<Summary> key) {
        this.key = key;
    }

    public long key(Summary flow) {
        return key.applyAsLong(flow);
    }
}
