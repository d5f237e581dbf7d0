package org.oko.firewall.core.stage;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Box;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.policy.Range;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;

/** The OpenFlow matches of rules and zones. */
final class Matches {
    private Matches() {
    }

    /** The packets that the rule decides about. */
    static Set<Match> opening(Ace ace, Match base) {
        Long port = ace.ingressPort();
        Set<Match> matches = new LinkedHashSet<>();
        ace.boxes().forEach(box -> add(box, port == null ? base : base.inPort(port.intValue()), matches));
        return matches;
    }

    /**
     * The answers to those packets. An answer does not show by which port its question came, so a rule on that port
     * counts if it accepts, and not if it drops. The question itself is still judged exactly.
     */
    static Set<Match> replying(Ace ace, Match base) {
        Set<Match> matches = new LinkedHashSet<>();
        if (ace.ingressPort() != null && !ace.accepts()) {
            return matches;
        }
        for (Box box : ace.boxes()) {
            if (!Protocols.isIcmp(box.protocol())) {
                add(new Box(box.destination(), box.source(), box.protocol(), box.second(), box.first()), base, matches);
                continue;
            }
            Range types = box.first().isAny() ? Range.ANY
                : Range.of(Protocols.answerTo(box.protocol(), box.first().low()));
            if (types.low() >= 0) {
                add(new Box(box.destination(), box.source(), box.protocol(), types, box.second()), base, matches);
            }
        }
        return matches;
    }

    static List<Match> of(Zone zone) {
        List<Match> vlans = zone.vlans().isEmpty() ? List.of(Match.ANY)
            : zone.vlans().stream().sorted().map(vlan -> Match.ANY.vlan(vlan.intValue())).toList();
        return zone.ingressPorts().isEmpty() ? vlans : zone.ingressPorts().stream().sorted()
            .flatMap(port -> vlans.stream().map(match -> match.inPort(port.intValue()))).toList();
    }

    private static void add(Box box, Match base, Set<Match> matches) {
        Match match = base.source(box.source().address().bytes(), box.source().length())
            .destination(box.destination().address().bytes(), box.destination().length());
        if (box.protocol() != Protocols.ANY) {
            match = match.protocol(box.protocol());
        }
        if (!Protocols.hasPorts(box.protocol())) {
            match = box.first().isAny() ? match : match.icmpType(box.first().low());
            matches.add(box.second().isAny() ? match : match.icmpCode(box.second().low()));
            return;
        }
        List<MaskedPort> destinations = MaskedPort.covering(box.second().low(), box.second().high());
        for (MaskedPort source : MaskedPort.covering(box.first().low(), box.first().high())) {
            Match fromSource = match.sourcePort(source);
            destinations.forEach(destination -> matches.add(fromSource.destinationPort(destination)));
        }
    }
}
