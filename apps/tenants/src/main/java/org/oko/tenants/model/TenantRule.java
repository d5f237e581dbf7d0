package org.oko.tenants.model;

import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;

/** One of a tenant's firewall rules. It keeps no state. */
public record TenantRule(String name, Direction direction, Action action, @Nullable Protocol protocol,
        @Nullable IpPrefix source, @Nullable IpPrefix destination, @Nullable String sourcePort,
        @Nullable String destinationPort, boolean opening) {
    private static final Pattern PORTS = Pattern.compile("\\s*(\\d{1,5})\\s*(?:[-\u2013:]\\s*(\\d{1,5})\\s*)?");

    /** What becomes of a packet that matches. */
    public enum Action { ALLOW, DENY }

    /** ICMP stands for ICMPv6 too. */
    public enum Protocol { TCP, UDP, ICMP }

    public TenantRule {
        String rule = "rule '" + name + "'";
        if (source != null && destination != null && source.isV4() != destination.isV4()) {
            throw new IllegalArgumentException(rule + " has a source and a destination of different IP versions");
        }
        if ((sourcePort != null || destinationPort != null) && protocol != Protocol.TCP && protocol != Protocol.UDP) {
            throw new IllegalArgumentException(rule + " has a port, so it needs the protocol tcp or udp");
        }
        if (opening && protocol != Protocol.TCP) {
            throw new IllegalArgumentException(rule + " has 'opening', so it needs the protocol tcp");
        }
        blocks(name, sourcePort);
        blocks(name, destinationPort);
    }

    /** How many rules a switch makes of it. */
    public long size() {
        return (long) addresses().size() * blocks(name, sourcePort).size() * blocks(name, destinationPort).size();
    }

    /** Without the direction. */
    public List<Match> matches() {
        return addresses().stream().map(this::withProtocol)
            .flatMap(match -> with(match, sourcePort, Match::sourcePort))
            .flatMap(match -> with(match, destinationPort, Match::destinationPort)).toList();
    }

    /** The addresses alone, for each IP version. */
    public List<Match> addresses() {
        if (source == null && destination == null) {
            return List.of(Match.ANY.ipv4(), Match.ANY.ipv6());
        }
        Match match = source == null ? Match.ANY : Match.ANY.source(source);
        return List.of(destination == null ? match : match.destination(destination));
    }

    private Match withProtocol(Match match) {
        return switch (protocol) {
            case null -> match;
            case TCP -> opening ? match.tcp().tcpFlags(Headers.SYN, Headers.SYN | Headers.ACK) : match.tcp();
            case UDP -> match.udp();
            case ICMP -> match.icmp();
        };
    }

    private Stream<Match> with(Match match, @Nullable String ports, BiFunction<Match, MaskedPort, Match> narrow) {
        return ports == null ? Stream.of(match) : blocks(name, ports).stream().map(block -> narrow.apply(match, block));
    }

    private static List<MaskedPort> blocks(String rule, @Nullable String ports) {
        if (ports == null) {
            return List.of(MaskedPort.ANY);
        }
        Matcher range = PORTS.matcher(ports);
        int first = range.matches() ? Integer.parseInt(range.group(1)) : -1;
        int last = first < 0 || range.group(2) == null ? first : Integer.parseInt(range.group(2));
        if (first < 0 || first > last || last > 0xffff) {
            throw new IllegalArgumentException("rule '" + rule + "' has '" + ports + "', which is neither a port nor a "
                + "range such as 8000-8080");
        }
        return MaskedPort.covering(first, last);
    }
}
