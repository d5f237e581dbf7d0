package org.oko.antiddos.core.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Scope;
import org.oko.antiddos.core.model.Service;
import org.oko.bpf.Target;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Match;

/** The matches that pick out a service's packets. */
final class Selectors {
    /** High bits of the metadata, out of the way of other stages' tags. */
    private static final int SERVICE_SHIFT = 52;
    static final long SERVICE_MASK = 0x1ffL << SERVICE_SHIFT;

    /** A longer prefix wins, and then a port. */
    record Selector(Match match, int priority) {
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

    /** What stands in the metadata for the service with this place in the list. */
    static long tag(int place) {
        return place + 1L << SERVICE_SHIFT;
    }

    /** Narrows matches on TCP to a scope. */
    static List<Match> within(Scope scope, List<Match> tcp) {
        Stream<Match> matches = scope.prefixes().isEmpty() ? tcp.stream() : scope.destinations().stream().flatMap(
            to -> tcp.stream().filter(Match.ANY.destination(to)::overlaps).map(match -> match.destination(to)));
        return scope.ports().isEmpty() ? matches.toList()
            : matches.flatMap(match -> scope.ports().stream().map(match::destinationPort)).toList();
    }

    /** A program for the upstream target is safe only behind a match on the protocol. */
    static List<Match> everything(Service service, Match ours, Profile profile) {
        return profile.target() == Target.UPSTREAM ? protocols(service, ours, Match.TCP, Match.UDP) : List.of(ours);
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
