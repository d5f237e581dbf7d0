package org.oko.dapper.core.diagnosis;

/**
 * Why a limit applies. Each says what the two figures of its {@link Verdict} are; shares are in parts of 10,000. The
 * ordinals are stored in the history, so add new causes at the end.
 */
public enum Cause {
    /** The share of the time idle, and of the segments that were not full. */
    LITTLE_TO_SEND(Limit.SENDER, "little to send"),
    /** The share of the time between a request and its answer. */
    SLOW_ANSWER(Limit.SENDER, "slow to answer"),
    /** The bytes in flight, and the receive window. */
    SEND_BUFFER(Limit.SENDER, "send buffer or rate cap"),
    /** The share of the segments sent again, and of the time in recovery. */
    LOSS(Limit.NETWORK, "packet loss"),
    /** The round trip and its floor, in microseconds. */
    QUEUE(Limit.NETWORK, "full link"),
    /** The bytes in flight, and the round trip. */
    RAMP_UP(Limit.NETWORK, "congestion window still opening"),
    /** The bytes in flight, and the round trip. */
    CONGESTION_MARKS(Limit.NETWORK, "ECN marks"),
    /** The share of the time with the window closed, and the mean window. */
    SLOW_READER(Limit.RECEIVER, "slow reader"),
    /** The receive window, and the round trip. */
    SMALL_WINDOW(Limit.RECEIVER, "small receive window"),
    TOO_LITTLE_DATA(Limit.UNKNOWN, "too little data"),
    ONE_WAY(Limit.UNKNOWN, "no ACKs seen"),
    NO_HANDSHAKE(Limit.UNKNOWN, "handshake not seen"),
    NO_TIMESTAMPS(Limit.UNKNOWN, "sender's side not visible"),
    COUNTERS_ONLY(Limit.UNKNOWN, "not tracked in full"),
    /** The goodput in bits a second, and the share of all the flow's segments that were sent again. */
    POLICED(Limit.NETWORK, "rate policer"),
    /** As for {@link #LOSS}. */
    OUTAGE_BEHIND(Limit.NETWORK, "outage towards the receiver"),
    OUTAGE_BEFORE(Limit.NETWORK, "outage towards the sender"),
    /** The size of the segments that do not get through. */
    BLACK_HOLE(Limit.NETWORK, "path MTU black hole"),
    STALLED(Limit.UNKNOWN, "stopped midway"),
    REFUSED(Limit.RECEIVER, "refused"),
    NO_ANSWER(Limit.UNKNOWN, "no answer"),
    /** The server's answer was seen, and the client asked again all the same. */
    ANSWER_LOST(Limit.NETWORK, "handshake's answer lost"),
    DENIED(Limit.NETWORK, "denied by the firewall"),
    /** The length at which frames were cut. */
    SNAP_LENGTH(Limit.UNKNOWN, "headers cut off"),
    SPLIT_PATH(Limit.UNKNOWN, "directions take different paths");

    private final Limit limit;
    private final String label;

    Cause(Limit limit, String label) {
        this.limit = limit;
        this.label = label;
    }

    public Limit limit() {
        return limit;
    }

    /** Whether the flow gets nowhere, which is slow whoever is at fault. */
    public boolean isStandstill() {
        return switch (this) {
            case OUTAGE_BEHIND, OUTAGE_BEFORE, BLACK_HOLE, STALLED -> true;
            default -> concernsOpening();
        };
    }

    public boolean concernsOpening() {
        return this == REFUSED || this == NO_ANSWER || this == ANSWER_LOST || this == DENIED;
    }

    public String label() {
        return label;
    }
}
