package org.oko.dapper.core.diagnosis;

/** A cause with the two figures that show it. */
public record Verdict(Cause cause, long first, long second) {
    public static final Verdict NONE = of(Cause.TOO_LITTLE_DATA);

    public static Verdict of(Cause cause) {
        return new Verdict(cause, 0, 0);
    }

    public Limit limit() {
        return cause.limit();
    }

    /** The evidence and the advice. */
    public String sentence() {
        return switch (cause) {
            case LITTLE_TO_SEND -> (first >= second ? "The sender had nothing in flight " + share(first)
                + " of the time" : "The sender left " + share(second) + " of its segments part empty")
                + " although the window was open; look at the sending application and what feeds it.";
            case SLOW_ANSWER -> "The server spent " + share(first)
                + " of the time between getting a request and starting its answer; look at the server application.";
            case SEND_BUFFER -> "The sender kept only " + Units.bytes(first) + " in flight of the "
                + Units.bytes(second)
                + " that the receiver allowed, with no congestion; look at its send buffer, rate cap or application.";
            case LOSS -> (first > 0 ? "The sender had to repeat " + share(first) + " of its segments"
                + (second > 0 ? " and spent " + share(second) + " of the time recovering" : "")
                : "The sender's window has not regrown since it lost a packet")
                + "; look for a full or faulty link on the path.";
            case QUEUE -> "Queueing raised the round trip from " + Units.micros(second) + " to " + Units.micros(first)
                + ", so a link on the path is full; add capacity or move traffic off it.";
            case RAMP_UP -> "The congestion window was still opening, at " + Units.bytes(first) + " for each "
                + Units.micros(second) + " round trip; reuse connections or shorten the path.";
            case CONGESTION_MARKS -> "Routers marked packets as congested, which held the sender to "
                + Units.bytes(first) + " in flight; look for a full link on the path.";
            case POLICED -> "After repeating " + share(second) + " of its segments the sender paces itself at the "
                + Units.bitsPerSecond(first) + " that got through; look for a rate policer on the path.";
            case OUTAGE_BEHIND -> "The sender had to repeat " + share(first) + " of its segments, and for a time none "
                + "was acknowledged; look for an outage between here and the receiver, or of the receiver itself.";
            case OUTAGE_BEFORE -> "For a time the sender's packets did not get this far, or the ACKs did not reach it; "
                + "look for an outage between the sender and here.";
            case BLACK_HOLE -> "Small packets got through, and no segment of " + first + " bytes ever did; look for a "
                + "link with a smaller MTU whose ICMP errors are blocked, or clamp the MSS.";
            case STALLED -> "The data stopped in the middle of a transfer, so either the sender has paused or the path "
                + "is cut; watch nearer to the sender to tell which.";
            case REFUSED -> "The connection was refused with a reset; look whether the service listens on that port, "
                + "and for a filter that rejects it.";
            case NO_ANSWER -> "The client had to ask again, because no answer to its SYN came by; look whether the "
                + "server is up and accepting, and for a filter on the way to it.";
            case ANSWER_LOST -> "The server answered the SYN, and yet the client asked again; look for loss or a "
                + "filter on the way back to the client.";
            case DENIED -> "This switch's firewall denied the connection; look at the firewall's denials for the rule.";
            case SLOW_READER -> (first >= 100 ? "The receive window was closed " + share(first) + " of the time"
                : second == 0 ? "The receive window closed"
                    : "Unread data shrank the receive window to " + Units.bytes(second))
                + ", so the receiving application reads too slowly; look at that application.";
            case SMALL_WINDOW -> "The sender filled the receive window of " + Units.bytes(first) + " in each "
                + Units.micros(second) + " round trip; raise the receiver's socket buffer.";
            case TOO_LITTLE_DATA -> "Too little data has moved to show a limit.";
            case ONE_WAY -> "No acknowledgements were seen; watch a point that both directions pass.";
            case NO_HANDSHAKE -> "The handshake was not seen, so the size of the receive window is unknown; "
                + "a new connection will tell.";
            case NO_TIMESTAMPS -> "Most of the path lies towards the sender, and without TCP time stamps its queues "
                + "cannot be seen; watch nearer to the sender.";
            case SNAP_LENGTH -> "A snap length of " + first + " bytes cut the TCP headers, so the size of the receive "
                + "window is unknown; capture at least 128 bytes of each packet.";
            case SPLIT_PATH -> "Neither loss nor the receive window holds it back. Its two directions take different "
                + "paths, which hides queues and pauses; watch a point that both pass.";
            case COUNTERS_ONLY -> "This connection has only counters; track one of its addresses to get a verdict.";
        };
    }

    private static String share(long parts) {
        return Units.number(parts / 100.0) + "%";
    }
}
