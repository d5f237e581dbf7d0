package org.oko.antiddos.core.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Scope;
import org.oko.antiddos.core.model.Service;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Match;

/** The matches that pick out a service's packets. */
final class Selectors {
    private static final int SYN = 0x02;

    /** A longer prefix wins, and then a port. */
    record Selector(Match match, int priority) {
        static final int HIGHEST = 2 * 128 + 2;
    }

    private Selectors() {
    }

    static List<Selector> inbound(Service service) {
        List<Selector> selectors = new ArrayList<>();
        for (IpPrefix prefix : service.prefixes()) {
            Match to = Match.ANY.destination(prefix.address().bytes(), prefix.length());
            if (service.ports().isEmpty()) {
                selectors.add(new Selector(to, 2 * prefix.length() + 1));
                continue;
            }
            // Fragments have no ports, and match as port 0.
            Stream.concat(Stream.of(0), service.ports().stream()).distinct()
                .flatMap(port -> Stream.of(to.tcp().destinationPort(port), to.udp().destinationPort(port)))
                .forEach(match -> selectors.add(new Selector(match, 2 * prefix.length() + 2)));
        }
        return selectors;
    }

    static Match from(Match match, IpPrefix prefix) {
        return match.source(prefix.address().bytes(), prefix.length());
    }

    /** The SYNs and SYN+ACKs that the service sends. */
    static List<Match> openings(Service service) {
        return service.prefixes().stream().map(prefix -> from(Match.ANY, prefix).tcpFlags(SYN, SYN)).toList();
    }

    /** Narrows matches on TCP to a scope. */
    static List<Match> within(Scope scope, List<Match> tcp) {
        Stream<Match> matches = scope.prefixes().isEmpty() ? tcp.stream() : scope.destinations().stream().flatMap(
            to -> tcp.stream().filter(Match.ANY.destination(to)::overlaps).map(match -> match.destination(to)));
        return scope.ports().isEmpty() ? matches.toList()
            : matches.flatMap(match -> scope.ports().stream().map(match::destinationPort)).toList();
    }

    /** One match for each of the protocols in each IP version that the service has. */
    static List<Match> protocols(Service service, Match match, int... protocols) {
        List<Match> matches = new ArrayList<>();
        service.prefixes().stream().map(IpPrefix::isV4).distinct().forEach(four -> {
            for (int protocol : protocols) {
                matches.add((four ? match.ipv4() : match.ipv6()).protocol(protocol));
            }
        });
        return matches;
    }
}
