package org.oko.firewall.core.state;

import java.time.Instant;
import java.util.List;
import org.oko.bpf.Field;
import org.oko.bpf.Layout;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.stage.Programs;
import org.oko.packet.IpAddress;

/**
 * The tracker's record of one packet.
 *
 * @param time on the switch's clock
 * @param flow with unspecified addresses if the packet had no readable IP header
 * @param rule the id of the rule that the packet fitted, or 0 if the switch does not tell
 * @param logged whether that rule asks for a line in the log
 */
public record Judgement(Instant time, Flow flow, boolean denied, String reason, boolean enforced, int rule,
        boolean logged) {
    /** The reason of a packet that the rules themselves deny. */
    public static final String POLICY = "policy";

    private static final Layout LAYOUT = Programs.map(Programs.RECORDS).value();
    private static final Field TIME = LAYOUT.field("time");
    private static final Field SOURCE = LAYOUT.field("source");
    private static final Field DESTINATION = LAYOUT.field("destination");
    private static final Field SOURCE_PORT = LAYOUT.field("source_port");
    private static final Field DESTINATION_PORT = LAYOUT.field("destination_port");
    private static final Field PROTOCOL = LAYOUT.field("protocol");
    private static final Field VERDICT = LAYOUT.field("verdict");
    private static final Field ENFORCED = LAYOUT.field("enforced");
    private static final Field RULE = LAYOUT.field("rule");
    private static final Field LOGGED = LAYOUT.field("logged");

    /** Whether the verdict is the rule's own, and not that of a check of the tracker. */
    public boolean isByRule() {
        return !denied || List.of(POLICY, "rate-limit", "connection-limit").contains(reason);
    }

    static Judgement of(byte[] record) {
        int protocol = (int) PROTOCOL.get(record);
        int first = (int) SOURCE_PORT.get(record);
        int second = (int) DESTINATION_PORT.get(record);
        if (Protocols.isIcmp(protocol)) {
            second = first & 0xff;
            first >>= 8;
        } else if (!Protocols.hasPorts(protocol)) {
            first = 0;
            second = 0;
        }
        int verdict = (int) VERDICT.get(record);
        return new Judgement(Instant.EPOCH.plusNanos(TIME.get(record)),
            new Flow(protocol, IpAddress.of(SOURCE.bytes(record)), IpAddress.of(DESTINATION.bytes(record)), first,
                second), Tally.isDenial(verdict), Tally.reason(verdict), ENFORCED.get(record) != 0,
            (int) RULE.get(record), LOGGED.get(record) != 0);
    }
}
