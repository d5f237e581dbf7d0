package org.oko.dapper.core.program;

import java.util.Locale;
import org.oko.bpf.Field;
import org.oko.bpf.Layout;

/** A field of the program's record, seen from one sender. {@code state.h} says what each means. */
public enum Stat {
    FIRST_SEEN_NS("connection.%n"), LAST_SEEN_NS("connection.%n"), MSS("connection.%n"),
    SCALE_KNOWN("connection.%n"), SCALED("connection.%n"), CLOSED("connection.%n"), CHOSEN("connection.%n"),
    OPENED("connection.%n"), REFUSED("connection.%n"), CONNECTING("connection.%n"), TRANSFER("connection.%n"),
    ANSWER_WAIT("connection.%n"), CUT_AT("connection.%n"),
    VLAN("connection.key.%n"), INNER_VLAN("connection.key.%n"),
    SOURCE("connection.key.address_%s"), DESTINATION("connection.key.address_%r"),
    SOURCE_PORT("connection.key.port_%s"), DESTINATION_PORT("connection.key.port_%r"),

    BYTES(Stat.SIDE), SEGMENTS(Stat.SIDE), RETRANSMISSIONS(Stat.SIDE), REORDERED(Stat.SIDE), ZERO_WINDOWS(Stat.SIDE),
    LARGEST(Stat.SIDE), HAS_ACKED(Stat.SIDE), CLIENT(Stat.SIDE), NEXT(Stat.SIDE), ACKED(Stat.SIDE),
    WINDOW(Stat.SIDE), NEAR_FLOOR("connection.%s.rtt_floor"), FAR_FLOOR("connection.%r.rtt_floor"),
    RECEIVER_SCALE("connection.%r.scale"), RECEIVER_IS_CLIENT("connection.%r.client"),
    FIRST(Stat.SIDE), SYN(Stat.SIDE), FIN(Stat.SIDE), STARTED(Stat.SIDE), OFFERS_SCALE(Stat.SIDE), MISSING(Stat.SIDE),
    LOST_BEFORE(Stat.SIDE), COPIES(Stat.SIDE), ACTIVE_AT(Stat.SIDE), LARGEST_ACKED(Stat.SIDE), MID_WRITE(Stat.SIDE),
    WAITED(Stat.SIDE), RECEIVER_WAITED("connection.%r.waited"), RECEIVER_SYN("connection.%r.syn"),
    RECEIVER_OFFERS_SCALE("connection.%r.offers_scale"), RECEIVER_STARTED("connection.%r.started"),

    FLIGHT_AREA, WINDOW_AREA, DELIVERED, FAR_RTT_SUM, NEAR_QUEUE_SUM, REACTION_SUM, FAR_SAMPLES, NEAR_SAMPLES,
    QUEUED_SAMPLES, BUSY, WINDOW_FULL, RECOVERY, GROWING, WINDOW_CLOSED, IDLE, THINKING, SHORT_SEGMENTS,
    DUPLICATE_ACKS, LOSSES, CONGESTION_MARKS, FAST_RETRANSMISSIONS, TIMEOUT_RETRANSMISSIONS, SPURIOUS_RETRANSMISSIONS,
    CONGESTION_WINDOW, WIDEST_WINDOW, REACTIONS, ECHO_RTT_SUM, ECHO_SAMPLES, CLOCK_TRUSTED, BLOCKED, UNEXPLAINED;

    private static final String SIDE = "connection.%s.%n";

    private final Field fromA;
    private final Field fromB;

    Stat() {
        this("%s.%n");
    }

    /** In the path, {@code %s} is the sender's end, {@code %r} the receiver's and {@code %n} the constant's name. */
    Stat(String path) {
        Layout layout = DapperProgram.EXTENDED.map(DapperProgram.TRACKED).value();
        String named = path.replace("%n", name().toLowerCase(Locale.ROOT));
        fromA = layout.field(named.replace("%s", "a").replace("%r", "b"));
        fromB = layout.field(named.replace("%s", "b").replace("%r", "a"));
    }

    Field field(boolean senderIsB) {
        return senderIsB ? fromB : fromA;
    }
}
