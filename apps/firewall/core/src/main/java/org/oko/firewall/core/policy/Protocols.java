package org.oko.firewall.core.policy;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.oko.packet.Headers;

/** Protocol numbers and their names, and which ICMP types answer which. */
public final class Protocols {
    public static final int ANY = -1;
    /** A switch looks behind these headers, so they are never a packet's protocol unless it gave up. */
    public static final List<Integer> IPV6_EXTENSIONS = List.of(0, 43, 44, 51, 60);

    private static final Map<Integer, String> NAMES =
        Map.of(Headers.TCP, "tcp", Headers.UDP, "udp", Headers.ICMP, "icmp", Headers.ICMPV6, "icmpv6");
    private static final Map<Integer, Integer> ANSWERS = Map.of(8, 0, 13, 14, 15, 16, 17, 18);
    private static final Map<Integer, Integer> V6_ANSWERS = Map.of(128, 129, 139, 140);

    private Protocols() {
    }

    public static String name(int protocol) {
        return NAMES.getOrDefault(protocol, Integer.toString(protocol));
    }

    public static int parse(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        if (name.matches("[0-9]{1,3}") && Integer.parseInt(name) < 256) {
            return Integer.parseInt(name);
        }
        return NAMES.entrySet().stream().filter(entry -> entry.getValue().equals(name)).findFirst()
            .orElseThrow(() -> new IllegalArgumentException(
                "'" + text + "' is not a protocol: expected tcp, udp, icmp, icmpv6 or a number up to 255")).getKey();
    }

    public static boolean isIcmp(int protocol) {
        return protocol == Headers.ICMP || protocol == Headers.ICMPV6;
    }

    public static boolean hasPorts(int protocol) {
        return protocol == Headers.TCP || protocol == Headers.UDP;
    }

    /** The type that answers an ICMP query, or -1 if the type is no query. */
    public static int answerTo(int protocol, int type) {
        return (protocol == Headers.ICMP ? ANSWERS : V6_ANSWERS).getOrDefault(type, -1);
    }

    /** The query that an ICMP type answers, or -1. */
    static int queryOf(int protocol, int type) {
        return (protocol == Headers.ICMP ? ANSWERS : V6_ANSWERS).entrySet().stream()
            .filter(entry -> entry.getValue() == type).map(Map.Entry::getKey).findFirst().orElse(-1);
    }
}
