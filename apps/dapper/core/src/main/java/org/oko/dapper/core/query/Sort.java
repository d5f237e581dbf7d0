package org.oko.dapper.core.query;

import java.util.function.ToLongFunction;
import org.oko.dapper.core.diagnosis.Summary;

/** What flows can be ordered by. */
public enum Sort {
    LAST_SEEN(flow -> flow.figures().lastSeenMillis()),
    FIRST_SEEN(flow -> flow.figures().firstSeenMillis()),
    BYTES(Summary::bytes),
    GOODPUT(flow -> flow.tally().goodputBps()),
    RTT(Summary::rtt),
    RETRANSMISSIONS(Summary::retransmissions),
    SLOW_TIME(flow -> flow.tally().slowTime());

    private final ToLongFunction<Summary> key;

    Sort(ToLongFunction<Summary> key) {
        this.key = key;
    }

    public long key(Summary flow) {
        return key.applyAsLong(flow);
    }
}
