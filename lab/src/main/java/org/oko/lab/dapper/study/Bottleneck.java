package org.oko.lab.dapper.study;

import java.util.Optional;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Limit;

/** What a scenario was built to hold its connection back. */
public enum Bottleneck {
    PACED_APPLICATION(Limit.SENDER), PACED_SOCKET(Limit.SENDER), SMALL_SEND_BUFFER(Limit.SENDER),
    NARROW_LINK(Limit.NETWORK), DEEP_QUEUE(Limit.NETWORK), LOSS(Limit.NETWORK),
    SMALL_RECEIVE_BUFFER(Limit.RECEIVER), SLOW_READER(Limit.RECEIVER),
    /** One request, and seconds until its answer. */
    SLOW_SERVER(Limit.SENDER),
    /** Short requests on one connection, each answered after a fraction of a second. */
    BUSY_SERVER(Limit.SENDER),
    /** One short request that is answered at once, so that only round trips hold it back. */
    ROUND_TRIPS(Limit.NETWORK),
    /** A download whose path is cut for seconds. */
    OUTAGE(Limit.NETWORK),
    BLACK_HOLE(Cause.BLACK_HOLE), REFUSED(Cause.REFUSED), NO_ANSWER(Cause.NO_ANSWER);

    private final Limit limit;
    private final Optional<Cause> cause;

    Bottleneck(Limit limit) {
        this.limit = limit;
        cause = Optional.empty();
    }

    Bottleneck(Cause cause) {
        limit = cause.limit();
        this.cause = Optional.of(cause);
    }

    public Limit limit() {
        return limit;
    }

    /** The very cause that must be named, where the limit alone says too little. */
    public Optional<Cause> cause() {
        return cause;
    }

    /** Whether data flows from the start to the end of the run, from the end that connects. */
    public boolean isDownload() {
        return compareTo(SLOW_SERVER) < 0 || this == OUTAGE;
    }

    public boolean opens() {
        return this != REFUSED && this != NO_ANSWER;
    }
}
