package org.oko.antiddos.core.pattern;

import java.util.Map;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;

/** What operators call a flood. The ports here give only the name: detection knows none. */
public final class VectorNames {
    public static final String SYN_FLOOD = "SYN flood";

    private static final int LARGE_FRAME = 200;
    private static final Map<Integer, String> REFLECTORS = Map.ofEntries(Map.entry(19, "Chargen"), Map.entry(53, "DNS"),
        Map.entry(111, "Portmap"), Map.entry(123, "NTP"), Map.entry(137, "NetBIOS"), Map.entry(161, "SNMP"),
        Map.entry(389, "CLDAP"), Map.entry(500, "IKE"), Map.entry(1900, "SSDP"), Map.entry(3702, "WS-Discovery"),
        Map.entry(5353, "mDNS"), Map.entry(11_211, "Memcached"));
    private static final Map<Integer, String> PROTOCOLS = Map.of(47, "GRE", 50, "ESP");

    private VectorNames() {
    }

    /** Takes the mean length of the flood's frames, or 0 if that is unknown. */
    public static String of(Pattern pattern, int frameBytes) {
        if (pattern.isOutbound()) {
            return "Outbound " + of(pattern.without(Key.OUTBOUND, Key.SOURCE_PORT), frameBytes);
        }
        if (pattern.has(Key.IDLE) || pattern.has(Key.ZONE) || pattern.has(Key.FRAGMENT)) {
            return pattern.has(Key.IDLE) ? "Connection flood" : pattern.has(Key.ZONE) ? "Random subdomains"
                : "IP fragments";
        }
        return pattern.family().map(family -> switch (family) {
            case TCP -> pattern.term(Key.FLAGS).map(flags -> tcp((Term.Flags) flags)).orElse("TCP flood");
            case UDP -> pattern.only(Key.SOURCE_PORT).map(port -> udp(port, pattern, frameBytes)).orElse("UDP flood");
            case ICMP -> "ICMP flood";
            case OTHER -> pattern.only(Key.PROTOCOL).map(number -> PROTOCOLS.getOrDefault(number,
                "IP protocol " + number)).orElse("IP protocol") + " flood";
        }).orElse("IP flood");
    }

    private static String tcp(Term.Flags flags) {
        return switch (flags.bits() & ~Headers.PSH) {
            case Headers.SYN -> SYN_FLOOD;
            case Headers.SYN | Headers.ACK -> "SYN+ACK reflection";
            case Headers.ACK -> "ACK flood";
            case Headers.RST, Headers.RST | Headers.ACK -> "RST flood";
            default -> "TCP flood with odd flags";
        };
    }

    private static String udp(int sourcePort, Pattern pattern, int frameBytes) {
        if (REFLECTORS.containsKey(sourcePort)) {
            return REFLECTORS.get(sourcePort) + " amplification";
        }
        return frameBytes >= LARGE_FRAME && pattern.prefix(Key.FROM).filter(IpPrefix::isHost).isEmpty()
            ? "UDP amplification from port " + sourcePort : "UDP flood";
    }
}
