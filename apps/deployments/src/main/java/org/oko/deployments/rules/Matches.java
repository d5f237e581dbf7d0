package org.oko.deployments.rules;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

/**
 * Reads a match in the terms of {@code opendaylight-match-types}. A field implies its prerequisites, and a leaf that
 * switches cannot match is refused, because a rule without it would match more than was asked.
 */
final class Matches {
    /** Where a numeric field and its mask are in the model. */
    private record Leaf(Field field, String value, @Nullable String mask) {
    }

    private static final List<Leaf> NUMBERS = List.of(
        new Leaf(Field.METADATA, "metadata/metadata", "metadata/metadata-mask"),
        new Leaf(Field.ETH_TYPE, "ethernet-match/ethernet-type/type", null),
        new Leaf(Field.VLAN_PCP, "vlan-match/vlan-pcp", null),
        new Leaf(Field.IP_PROTO, "ip-match/ip-protocol", null),
        new Leaf(Field.IP_DSCP, "ip-match/ip-dscp", null),
        new Leaf(Field.IP_ECN, "ip-match/ip-ecn", null),
        new Leaf(Field.TCP_SRC, "tcp-source-port", "tcp-source-port-mask"),
        new Leaf(Field.TCP_DST, "tcp-destination-port", "tcp-destination-port-mask"),
        new Leaf(Field.UDP_SRC, "udp-source-port", "udp-source-port-mask"),
        new Leaf(Field.UDP_DST, "udp-destination-port", "udp-destination-port-mask"),
        new Leaf(Field.SCTP_SRC, "sctp-source-port", null),
        new Leaf(Field.SCTP_DST, "sctp-destination-port", null),
        new Leaf(Field.ICMPV4_TYPE, "icmpv4-match/icmpv4-type", null),
        new Leaf(Field.ICMPV4_CODE, "icmpv4-match/icmpv4-code", null),
        new Leaf(Field.ICMPV6_TYPE, "icmpv6-match/icmpv6-type", null),
        new Leaf(Field.ICMPV6_CODE, "icmpv6-match/icmpv6-code", null),
        new Leaf(Field.ARP_OP, "arp-op", null),
        new Leaf(Field.TCP_FLAGS, "tcp-flags-match/tcp-flags", "tcp-flags-match/tcp-flags-mask"));
    private static final Map<Field, String> PREFIXES = Map.of(
        Field.IPV4_SRC, "ipv4-source", Field.IPV4_DST, "ipv4-destination",
        Field.IPV6_SRC, "ipv6-source", Field.IPV6_DST, "ipv6-destination",
        Field.ARP_SPA, "arp-source-transport-address", Field.ARP_TPA, "arp-target-transport-address");

    private final Map<String, JsonNode> unread = new TreeMap<>();
    private final Map<Field, UnaryOperator<Match>> conditions = new EnumMap<>(Field.class);

    private Matches(JsonNode match) {
        flatten("", match);
        NUMBERS.forEach(this::readNumber);
        PREFIXES.forEach(this::readPrefix);
        readMac(Field.ETH_SRC, "ethernet-match/ethernet-source/");
        readMac(Field.ETH_DST, "ethernet-match/ethernet-destination/");
        readVlan();
        JsonNode port = unread.remove("in-port");
        if (port != null) {
            conditions.put(Field.IN_PORT, so -> so.inPort(Ports.number(port.asText())));
        }
        if (!unread.isEmpty()) {
            throw new IllegalArgumentException("cannot match on " + String.join(", ", unread.keySet()));
        }
    }

    /** One match, or one for IPv4 and one for IPv6 if the fields need IP and do not say which. */
    static List<Match> read(JsonNode match) {
        return new Matches(match).build();
    }

    private List<Match> build() {
        boolean typeKnown = conditions.containsKey(Field.ETH_TYPE)
            || conditions.keySet().stream().anyMatch(field -> ethernetType(field) != 0);
        boolean needsIp = conditions.keySet().stream().anyMatch(field -> field.compareTo(Field.IP_DSCP) >= 0);
        return (needsIp && !typeKnown ? Stream.of(Match.ANY.ipv4(), Match.ANY.ipv6()) : Stream.of(Match.ANY))
            .map(this::narrow).toList();
    }

    private Match narrow(Match start) {
        Match match = start;
        for (Field field : conditions.keySet()) {
            match = ethernetType(field) == 0 ? match : match.ethType(ethernetType(field));
        }
        for (var condition : conditions.entrySet()) {
            int protocol = protocol(condition.getKey());
            match = condition.getValue().apply(protocol == 0 ? match : match.protocol(protocol));
        }
        return match;
    }

    private static int ethernetType(Field field) {
        return switch (field) {
            case IPV4_SRC, IPV4_DST, ICMPV4_TYPE, ICMPV4_CODE -> Match.IPV4;
            case IPV6_SRC, IPV6_DST, ICMPV6_TYPE, ICMPV6_CODE -> Match.IPV6;
            case ARP_OP, ARP_SPA, ARP_TPA -> Match.ARP;
            default -> 0;
        };
    }

    private static int protocol(Field field) {
        return switch (field) {
            case TCP_SRC, TCP_DST, TCP_FLAGS -> Match.TCP;
            case UDP_SRC, UDP_DST -> Match.UDP;
            case SCTP_SRC, SCTP_DST -> Match.SCTP;
            case ICMPV4_TYPE, ICMPV4_CODE -> Match.ICMP;
            case ICMPV6_TYPE, ICMPV6_CODE -> Match.ICMPV6;
            default -> 0;
        };
    }

    private void flatten(String prefix, JsonNode container) {
        container.properties().forEach(child -> {
            if (child.getValue().isObject()) {
                flatten(prefix + child.getKey() + "/", child.getValue());
            } else {
                unread.put(prefix + child.getKey(), child.getValue());
            }
        });
    }

    private void readNumber(Leaf leaf) {
        JsonNode value = unread.remove(leaf.value());
        if (value != null) {
            JsonNode given = leaf.mask() == null ? null : unread.remove(leaf.mask());
            long mask = given == null ? leaf.field().fullMask() : number(given);
            conditions.put(leaf.field(), match -> match.with(leaf.field(), number(value), mask));
        }
    }

    private void readPrefix(Field field, String path) {
        JsonNode value = unread.remove(path);
        if (value != null) {
            IpPrefix prefix = IpPrefix.parse(value.asText());
            conditions.put(field, match -> match.with(field, prefix.address().bytes(), prefix.mask()));
        }
    }

    private void readMac(Field field, String path) {
        JsonNode address = unread.remove(path + "address");
        if (address != null) {
            JsonNode given = unread.remove(path + "mask");
            long mask = given == null ? field.fullMask() : mac(given);
            conditions.put(field, match -> match.with(field, mac(address), mask));
        }
    }

    private void readVlan() {
        JsonNode id = unread.remove("vlan-match/vlan-id/vlan-id");
        JsonNode present = unread.remove("vlan-match/vlan-id/vlan-id-present");
        if (present != null && !present.asBoolean()) {
            if (id != null && number(id) != 0) {
                throw new IllegalArgumentException("has a vlan-id, but vlan-id-present is false");
            }
            conditions.put(Field.VLAN_VID, match -> match.with(Field.VLAN_VID, 0));
        } else if (id != null) {
            if (number(id) >= Match.VLAN_PRESENT) {
                throw new IllegalArgumentException(id + " is no vlan-id: the highest is 4095");
            }
            conditions.put(Field.VLAN_VID, match -> match.vlan((int) number(id)));
        } else if (present != null || conditions.containsKey(Field.VLAN_PCP)) {
            conditions.put(Field.VLAN_VID, match -> match.with(Field.VLAN_VID, Match.VLAN_PRESENT, Match.VLAN_PRESENT));
        }
    }

    private static long number(JsonNode value) {
        try {
            return Long.parseUnsignedLong(value.asText());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(value + " is not a number", e);
        }
    }

    private static long mac(JsonNode value) {
        return HexFormat.fromHexDigitsToLong(value.asText().replace(":", ""));
    }
}
