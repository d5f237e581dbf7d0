package org.oko.firewall.core.state;

import java.util.List;
import org.oko.bpf.Layout;
import org.oko.firewall.core.stage.Part;
import org.oko.firewall.core.stage.Programs;

/**
 * What one switch keeps of another's connection: {@code struct copy} of {@code recall.c}.
 *
 * @param value empty to say that the connection has ended
 * @param handovers how often the connection has moved between switches, in eight bits
 */
public record Copy(byte[] key, byte[] value, int handovers) {
    private static final Layout LAYOUT = Part.RECALL.program().map(Programs.TCP_COPIES).value();

    static Copy of(Connection connection, long origin) {
        byte[] value = new byte[LAYOUT.size()];
        LAYOUT.field("origin").set(value, origin);
        LAYOUT.field("rule").set(value, connection.rule());
        LAYOUT.field("handovers").set(value, connection.number("last.handovers"));
        for (String same : List.of("opened_by_high", "original.scale", "original.flags", "reply.scale",
            "reply.flags")) {
            LAYOUT.field(same).set(value, connection.number(same));
        }
        return held(connection.entry().key(), value);
    }

    static Copy held(byte[] key, byte[] value) {
        return new Copy(key, value, (int) LAYOUT.field("handovers").get(value));
    }

    boolean lives() {
        return value.length > 0;
    }

    long origin() {
        return LAYOUT.field("origin").get(value);
    }

    /** When it was last written to the switch that holds it, in seconds. */
    long heard() {
        return LAYOUT.field("heard").get(value);
    }

    byte[] heardAt(long seconds) {
        byte[] stamped = value.clone();
        LAYOUT.field("heard").set(stamped, seconds);
        return stamped;
    }

    /** Above 0 if the sender has carried the connection since this switch did, and below if before. */
    int leadOver(Connection own) {
        return (byte) (handovers - own.number("last.handovers"));
    }
}
