package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;

/** Reads the rules of one policy. */
final class AceReader {
    static final long MAX_PORT_NUMBER = 0xffffff00L;

    private record Transport(int protocol, List<Range> first, List<Range> second) {
    }

    private final Map<SetName, PrefixSet> sets;
    private final Set<String> zones;

    AceReader(Map<SetName, PrefixSet> sets, Set<String> zones) {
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
        Ends ends = new Ends(set(match, "source", accepts), set(match, "destination", accepts));
        List<Box> boxes = new ArrayList<>();
        if (!onlyV6) {
            addBoxes(match, ends, true, boxes);
        }
        if (!onlyV4) {
            addBoxes(match, ends, false, boxes);
        }
        match.finish();
        ace.finish();
        return new Ace(name, accepts, zone, ingressPort, boxes, ends);
    }

    private void addBoxes(JsonFields match, Ends ends, boolean v4, List<Box> boxes) {
        JsonFields ip = match.object(v4 ? "ipv4" : "ipv6");
        IpPrefix source = network(match, ip, "source", ends.source(), v4);
        IpPrefix destination = network(match, ip, "destination", ends.destination(), v4);
        Transport transport = transport(match, ip.integer("protocol", 0, 255, Protocols.ANY), v4);
        ip.finish();
        if (ends.sets().allMatch(set -> set.isShared() || (v4 ? sets.get(set).hasV4() : sets.get(set).hasV6()))) {
            for (Range first : transport.first) {
                transport.second.forEach(
                    second -> boxes.add(new Box(source, destination, transport.protocol, first, second)));
            }
        }
    }

    private @Nullable SetName set(JsonFields match, String end, boolean accepts) {
        String leaf = end + "-set";
        String sharedLeaf = end + "-shared-set";
        if (match.has(sharedLeaf)) {
            if (match.has(leaf)) {
                throw match.refuse("give " + leaf + " or " + sharedLeaf + ", not both");
            }
            return new SetName(accepts ? SetName.Kind.SHARED : SetName.Kind.SHARED_TO_BLOCK, match.name(sharedLeaf));
        }
        SetName set = match.text(leaf).map(name -> new SetName(SetName.Kind.OWN, name)).orElse(null);
        if (set != null && !sets.containsKey(set)) {
            throw match.refuse("there is no " + set + "; a shared set is named by " + sharedLeaf, leaf);
        }
        return set;
    }

    private static IpPrefix network(JsonFields match, JsonFields ip, String end, @Nullable SetName set, boolean v4) {
        String leaf = end + (v4 ? "-ipv4-network" : "-ipv6-network");
        IpPrefix network = ip.prefix(leaf);
        if (network == null) {
            return v4 ? IpPrefix.ANY_V4 : IpPrefix.ANY_V6;
        }
        if (set != null) {
            throw match.refuse("give " + end + (set.isShared() ? "-shared-set or " : "-set or ") + leaf + ", not both");
        }
        if (network.isV4() != v4) {
            throw ip.refuse(leaf + ": " + network + " is of the other IP version", leaf);
        }
        return network;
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
