package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.MaskedPort;

/** Reads the rules of one policy, and keeps count of how far they expand. */
final class AceReader {
    static final long MAX_PORT_NUMBER = 0xffffff00L;

    private record Transport(int protocol, List<Range> first, List<Range> second) {
    }

    private final Map<String, List<IpPrefix>> sets;
    private final Set<String> zones;
    private long matches;

    AceReader(Map<String, List<IpPrefix>> sets, Set<String> zones) {
        this.sets = sets;
        this.zones = zones;
    }

    Ace read(JsonFields ace) {
        String name = ace.name();
        ace.text("description");
        JsonFields actions = ace.object("actions");
        actions.required("forwarding");
        boolean accepts = actions.choice("forwarding", "accept", "drop").equals("accept");
        actions.finish();

        JsonFields match = ace.object("matches");
        String zone = match.text("zone").orElse(null);
        if (zone != null && !zones.contains(zone)) {
            throw match.refuse("there is no zone '" + zone + "'", "zone");
        }
        Long ingressPort = match.number("ingress-port", 1, MAX_PORT_NUMBER).orElse(null);
        boolean onlyV4 = match.has("ipv4");
        boolean onlyV6 = match.has("ipv6");
        if (onlyV4 && onlyV6) {
            throw match.refuse("give ipv4 or ipv6, or neither to match both");
        }
        List<Box> boxes = new ArrayList<>();
        if (!onlyV6) {
            addBoxes(match, true, boxes);
        }
        if (!onlyV4) {
            addBoxes(match, false, boxes);
        }
        match.finish();
        ace.finish();
        return new Ace(name, accepts, zone, ingressPort, boxes);
    }

    private void addBoxes(JsonFields match, boolean v4, List<Box> boxes) {
        JsonFields ip = match.object(v4 ? "ipv4" : "ipv6");
        List<IpPrefix> sources = addresses(match, ip, "source", v4);
        List<IpPrefix> destinations = addresses(match, ip, "destination", v4);
        Transport transport = transport(match, ip.integer("protocol", 0, 255, Protocols.ANY), v4);
        ip.finish();
        matches += (long) sources.size() * destinations.size() * masks(transport.first) * masks(transport.second);
        if (matches > Policy.MAX_MATCHES) {
            throw match.refuse("with this rule the policy expands to more than " + Policy.MAX_MATCHES
                + " OpenFlow matches; each rule takes sources x destinations x port masks");
        }
        for (IpPrefix source : sources) {
            for (IpPrefix destination : destinations) {
                for (Range first : transport.first) {
                    transport.second.forEach(
                        second -> boxes.add(new Box(source, destination, transport.protocol, first, second)));
                }
            }
        }
    }

    private static long masks(List<Range> ranges) {
        return ranges.stream().mapToLong(range -> MaskedPort.covering(range.low(), range.high()).size()).sum();
    }

    private List<IpPrefix> addresses(JsonFields match, JsonFields ip, String end, boolean v4) {
        String leaf = end + (v4 ? "-ipv4-network" : "-ipv6-network");
        IpPrefix network = ip.prefix(leaf);
        String set = match.text(end + "-set").orElse(null);
        if (set == null) {
            if (network != null && network.isV4() != v4) {
                throw ip.refuse(leaf + ": " + network + " is of the other IP version", leaf);
            }
            return List.of(network != null ? network : v4 ? IpPrefix.ANY_V4 : IpPrefix.ANY_V6);
        }
        if (network != null) {
            throw match.refuse("give " + end + "-set or " + leaf + ", not both");
        }
        if (!sets.containsKey(set)) {
            throw match.refuse("there is no address-set '" + set + "'", end + "-set");
        }
        return sets.get(set).stream().filter(prefix -> prefix.isV4() == v4).toList();
    }

    private static Transport transport(JsonFields match, int protocol, boolean v4) {
        List<String> given = Stream.of("tcp", "udp", "icmp").filter(match::has).toList();
        if (given.size() > 1) {
            throw match.refuse("give only one of " + String.join(" and ", given));
        }
        if (!v4 && Protocols.IPV6_EXTENSIONS.contains(protocol)) {
            throw match.refuse("protocol " + protocol + " is an IPv6 extension header; rules see what is behind those");
        }
        if (given.isEmpty()) {
            return new Transport(protocol, List.of(Range.ANY), List.of(Range.ANY));
        }
        String name = given.getFirst();
        JsonFields fields = match.object(name);
        Transport transport;
        if (name.equals("icmp")) {
            if (!match.has("ipv4") && !match.has("ipv6") && (fields.has("type") || fields.has("code"))) {
                throw fields.refuse("types and codes differ between the IP versions, so add \"ipv4\": {} or "
                    + "\"ipv6\": {} to the matches");
            }
            transport = new Transport(v4 ? Headers.ICMP : Headers.ICMPV6, octet(fields, "type"), octet(fields, "code"));
        } else {
            transport = new Transport(Protocols.parse(name), ports(fields.object("source-port")),
                ports(fields.object("destination-port")));
        }
        fields.finish();
        if (protocol != Protocols.ANY && protocol != transport.protocol) {
            throw match.refuse("protocol " + protocol + " contradicts " + name);
        }
        return transport;
    }

    private static List<Range> octet(JsonFields fields, String name) {
        return List.of(fields.number(name, 0, 255).map(value -> Range.of(value.intValue())).orElse(Range.ANY));
    }

    private static List<Range> ports(JsonFields fields) {
        int max = Range.ANY.high();
        int lower = fields.integer("lower-port", 0, max, -1);
        int upper = fields.integer("upper-port", 0, max, -1);
        int port = fields.integer("port", 0, max, -1);
        String operator = fields.choice("operator", "eq", "neq", "lte", "gte");
        fields.finish();
        if (lower >= 0 || upper >= 0) {
            if (lower < 0 || upper < lower || port >= 0 || fields.has("operator")) {
                throw fields.refuse("a range needs lower-port, an upper-port that is not below it, and nothing else");
            }
            return List.of(new Range(lower, upper));
        }
        if (port < 0) {
            if (fields.has("operator")) {
                throw fields.refuse("an operator needs a port");
            }
            return List.of(Range.ANY);
        }
        return switch (operator) {
            case "lte" -> List.of(new Range(0, port));
            case "gte" -> List.of(new Range(port, max));
            case "neq" -> Stream.of(new Range(0, port - 1), new Range(port + 1, max))
                .filter(range -> range.low() <= range.high()).toList();
            default -> List.of(Range.of(port));
        };
    }
}
