package org.oko.firewall.core.stage;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.oko.firewall.core.policy.Ace;
import org.oko.firewall.core.policy.Box;
import org.oko.firewall.core.policy.Protocols;
import org.oko.firewall.core.policy.Range;
import org.oko.firewall.core.policy.Traits;
import org.oko.firewall.core.policy.Zone;
import org.oko.pipeline.Field;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;

/** The OpenFlow matches of rules and zones. */
final class Matches {
    private Matches() {
    }

    /** The packets that the rule decides about, whatever their traits. */
    static Set<Match> opening(Ace ace, Match base) {
        Long port = ace.ingressPort();
        Set<Match> matches = new LinkedHashSet<>();
        ace.boxes().forEach(box -> add(box, port == null ? base : base.inPort(port.intValue()), matches));
        return matches;
    }

    /** Those of them that have the traits. */
    static List<Match> having(Traits traits, Match match) {
        Match fixed = traits.dscp() == Traits.ANY_DSCP ? match : match.with(Field.IP_DSCP, traits.dscp());
        Match flagged = traits.flagsMask() == 0 ? fixed : fixed.tcpFlags(traits.flags(), traits.flagsMask());
        return MaskedPort.covering(traits.length().low(), traits.length().high()).stream()
            .map(lengths -> flagged.with(Field.IP_LENGTH, lengths.value(), lengths.mask()))
            .flatMap(sized -> MaskedPort.covering(traits.ttl().low(), traits.ttl().high()).stream()
                .map(ttls -> sized.with(Field.IP_TTL, ttls.value(), ttls.mask()))).toList();
    }

    /**
     * The answers to those packets. An answer shows neither by which port its question came nor its traits, so a rule
     * on those counts if it opens connections, and otherwise not. The question itself is still judged exactly.
     */
    static Set<Match> replying(Ace ace, Match base) {
        Set<Match> matches = new LinkedHashSet<>();
        if (ace.looksAtThePacket() && !ace.handling().opens()) {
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
