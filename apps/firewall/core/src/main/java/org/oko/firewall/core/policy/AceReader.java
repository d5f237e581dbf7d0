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
    private final PortReader ports;
    private final Set<String> zones;
    private long boxesMade;
    private int metered;

    AceReader(Map<SetName, PrefixSet> sets, PortReader ports, Set<String> zones) {
        this.sets = sets;
        this.ports = ports;
        this.zones = zones;
    }

    Ace read(JsonFields ace) {
        String name = ace.name();
        ace.text("description");
        Handling handling = Handling.read(ace.object("actions"));
        if (handling.isMetered() && ++metered > Policy.MAX_METERED_RULES) {
            throw ace.refuse("at most " + Policy.MAX_METERED_RULES + " rules may have limits or logging", "actions");
        }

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
        Ends ends = new Ends(set(match, "source", handling.accepts()), set(match, "destination", handling.accepts()));
        List<Box> boxes = new ArrayList<>();
        Traits traits = addBoxes(match, ends, !onlyV6, boxes);
        if (!onlyV4 && !onlyV6) {
            addBoxes(match, ends, false, boxes);
        }
        if (!handling.untracked() && !traits.fitSomeSyn()) {
            match.warn("no SYN has these flags, so the rule decides about no new connection. Answers need no rule; "
                + "to judge each packet, make it untracked", "tcp");
        }
        match.finish();
        ace.finish();
        return new Ace(name, handling, zone, ingressPort, boxes, ends, traits.isAny() ? Traits.ANY : traits);
    }

    /** Adds those of one IP version, and returns the traits. */
    private Traits addBoxes(JsonFields match, Ends ends, boolean v4, List<Box> boxes) {
        JsonFields ip = match.object(v4 ? "ipv4" : "ipv6");
        IpPrefix source = network(match, ip, "source", ends.source(), v4);
        IpPrefix destination = network(match, ip, "destination", ends.destination(), v4);
        JsonFields tcp = match.object("tcp");
        Traits traits = traits(ip, tcp);
        Transport transport = transport(match, tcp, ip.integer("protocol", 0, 255, Protocols.ANY), v4);
        ip.finish();
        if (ends.sets().allMatch(set -> set.isShared() || (v4 ? sets.get(set).hasV4() : sets.get(set).hasV6()))) {
            // Lists of ports multiply, so this is asked before they are written out.
            boxesMade += (long) transport.first.size() * transport.second.size();
            if (boxesMade > Policy.MAX_MATCHES) {
                throw match.refuse("with this rule's ports the policy expands to more than " + Policy.MAX_MATCHES
                    + " OpenFlow matches");
            }
            for (Range first : transport.first) {
                transport.second.forEach(
                    second -> boxes.add(new Box(source, destination, transport.protocol, first, second)));
            }
        }
        return traits;
    }

    private static Traits traits(JsonFields ip, JsonFields tcp) {
        int set = tcp.parsed("flags", Traits::parseFlags).orElse(0);
        int clear = tcp.parsed("flags-clear", Traits::parseFlags).orElse(0);
        if ((set & clear) != 0) {
            throw tcp.refuse("a flag cannot be in both flags and flags-clear", "flags-clear");
        }
        return new Traits(range(ip, "length", Range.ANY.high()), range(ip, "ttl", Traits.ANY_TTL.high()),
            ip.integer("dscp", 0, 63, Traits.ANY_DSCP), set, set | clear);
    }

    private static Range range(JsonFields ip, String leaf, int max) {
        Range range = new Range(ip.integer("min-" + leaf, 0, max, 0), ip.integer("max-" + leaf, 0, max, max));
        if (range.low() > range.high()) {
            throw ip.refuse("min-" + leaf + " is above max-" + leaf, "min-" + leaf);
        }
        if (ip.has(leaf) && (ip.has("min-" + leaf) || ip.has("max-" + leaf))) {
            throw ip.refuse("give " + leaf + " or its bounds, not both", leaf);
        }
        return ip.number(leaf, 0, max).map(value -> Range.of(value.intValue())).orElse(range);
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

    private Transport transport(JsonFields match, JsonFields tcp, int protocol, boolean v4) {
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
        JsonFields fields = name.equals("tcp") ? tcp : match.object(name);
        Transport transport;
        if (name.equals("icmp")) {
            if (!match.has("ipv4") && !match.has("ipv6") && (fields.has("type") || fields.has("code"))) {
                throw fields.refuse("types and codes differ between the IP versions, so add \"ipv4\": {} or "
                    + "\"ipv6\": {} to the matches");
            }
            transport = new Transport(v4 ? Headers.ICMP : Headers.ICMPV6, octet(fields, "type"), octet(fields, "code"));
        } else {
            transport = new Transport(Protocols.parse(name), ports.read(fields.object("source-port")),
                ports.read(fields.object("destination-port")));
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
}
