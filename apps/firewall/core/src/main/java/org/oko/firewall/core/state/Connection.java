package org.oko.firewall.core.state;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.oko.bpf.Field;
import org.oko.bpf.MapDef;
import org.oko.firewall.core.policy.Flow;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.stage.Programs;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.pipeline.MapEntry;

/** One entry of a zone's connection table. */
public record Connection(String zone, MapEntry entry) {
    /** The TCP states in the order of {@code enum tcp_state}, then those of other protocols. */
    public static final List<String> STATES = List.of("none", "syn-sent", "syn-received", "established", "fin-wait",
        "close-wait", "last-ack", "time-wait", "closed", "simultaneous-open", "unreplied", "replied");

    private static final MapDef MAP = Programs.map(Programs.CONNECTIONS);
    private static final Field LOW = MAP.key().field("low");
    private static final Field HIGH = MAP.key().field("high");
    private static final Field LOW_PORT = MAP.key().field("low_port");
    private static final Field HIGH_PORT = MAP.key().field("high_port");
    private static final Field PROTOCOL = MAP.key().field("protocol");
    private static final Field OPENED_BY_HIGH = MAP.value().field("opened_by_high");
    private static final Field STATE = MAP.value().field("state");
    private static final Field FLAGS = MAP.value().field("flags");
    /** As in connection.h. */
    private static final int REPLIED = 0x01;
    private static final int UNPROVEN = 0x08;
    private static final int SHARED = 0x40;

    /** Whether forged packets cannot have made it. Then it counts against its addresses, and is not evicted. */
    public boolean isProven() {
        return (FLAGS.get(entry.value()) & UNPROVEN) == 0;
    }

    /** Whether the other switches of a share group should have a copy, as {@code sharing.h} decides it. */
    boolean isToBeShared() {
        return isTcp(entry.key()) ? isProven() && !List.of("time-wait", "closed").contains(state())
            : (FLAGS.get(entry.value()) & SHARED) != 0;
    }

    static boolean isTcp(byte[] key) {
        return PROTOCOL.get(key) == Headers.TCP;
    }

    /** The id of the rule that last let its opener's packets pass, or 0 if the switch does not tell. */
    public int rule() {
        return (int) (number("original.rule_half") | number("reply.rule_half") << Short.SIZE);
    }

    /** As its opening packet had it. */
    public Flow flow() {
        byte[] key = entry.key();
        boolean fromHigh = OPENED_BY_HIGH.get(entry.value()) != 0;
        int protocol = (int) PROTOCOL.get(key);
        int sourcePort = (int) (fromHigh ? HIGH_PORT : LOW_PORT).get(key);
        int destinationPort = (int) (fromHigh ? LOW_PORT : HIGH_PORT).get(key);
        boolean icmp = Protocols.isIcmp(protocol);
        return new Flow(protocol, IpAddress.of((fromHigh ? HIGH : LOW).bytes(key)),
            IpAddress.of((fromHigh ? LOW : HIGH).bytes(key)), icmp ? destinationPort >> 8 : sourcePort,
            icmp ? destinationPort & 0xff : destinationPort);
    }

    public String state() {
        if (isTcp(entry.key())) {
            return STATES.get((int) STATE.get(entry.value()));
        }
        return (FLAGS.get(entry.value()) & REPLIED) == 0 ? "unreplied" : "replied";
    }

    /** The leaves of a connection in the YANG model that the entry itself knows. */
    public Map<String, Object> leaves() {
        Map<String, Object> leaves = flow().leaves();
        leaves.put("zone", zone);
        leaves.put("state", state());
        leaves.put("packets", number("original.packets"));
        leaves.put("bytes", number("original.bytes"));
        leaves.put("reply-packets", number("reply.packets"));
        leaves.put("reply-bytes", number("reply.bytes"));
        return leaves;
    }

    /** The cell of its addresses' loads that it is counted in, as {@code cell_of} in quota.h finds it. */
    public int cell() {
        long seconds = number("charge.seconds");
        int level = (int) IntStream.range(0, 7).filter(finer -> seconds > 48L << 2 * finer).count();
        return 4 * level + (int) (number("charge.until") >>> 4 + 2 * level & 3);
    }

    long number(String field) {
        return MAP.value().field(field).get(entry.value());
    }
}
