package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** Says which rule decides a flow, without a switch. */
public final class Evaluator {
    /** The name under which neighbour discovery passes. */
    public static final String NEIGHBOUR_DISCOVERY = "(neighbour-discovery)";
    public static final Range NEIGHBOUR_TYPES = new Range(133, 136);

    /** The rule that decides, which may be {@link Policy#DEFAULT_RULE}. */
    public record Decision(String rule, boolean accepts) {
    }

    private final Policy policy;
    private final BoxIndex index = new BoxIndex();

    /** The policy must have the contents of its shared sets. */
    public Evaluator(Policy policy) {
        this.policy = policy;
        for (int place = 0; place < policy.aces().size(); place++) {
            index.add(place, policy.aces().get(place));
        }
    }

    /** Whether a usual opening packet of the flow may pass if it enters by this port. */
    public Decision decide(Flow flow, String zone, long ingressPort) {
        return decide(flow, zone, ingressPort, Traits.Sample.usual(flow.source().isV4()));
    }

    public Decision decide(Flow flow, String zone, long ingressPort, Traits.Sample packet) {
        return first(flow, zone, ace -> ace.askedTraits().stream().anyMatch(traits -> traits.fits(packet))
            && (ace.ingressPort() == null || ace.ingressPort() == ingressPort), Handling::accepts);
    }

    /**
     * Whether a connection that exists may stay in the table. Its opening packet is not known, so it gets the benefit
     * of the doubt.
     */
    public Decision atBest(Flow flow, String zone) {
        return first(flow, zone, ace -> ace.handling().opens(), Handling::opens);
    }

    /** Whether a connection stops working, which it does not if untracked rules take over both its directions. */
    public boolean cuts(Flow flow, String zone) {
        return !atBest(flow, zone).accepts() && !(passesUntracked(flow, zone) && passesUntracked(flow.answer(), zone));
    }

    private boolean passesUntracked(Flow flow, String zone) {
        return first(flow, zone, ace -> ace.handling().untracked(), Handling::untracked).accepts();
    }

    /** The rule that decides about the flow, unless that depends on its port of entry or on its packet. */
    public Optional<Decision> certain(Flow flow, String zone) {
        Decision any = first(flow, zone, ace -> true, Handling::accepts);
        return Optional.of(any).filter(first(flow, zone, ace -> false, Handling::accepts)::equals);
    }

    private Decision first(Flow flow, String zone, Predicate<Ace> packetFits, Predicate<Handling> accepts) {
        if (policy.link().neighbourDiscovery() && flow.protocol() == Headers.ICMPV6 && !flow.source().isV4()
                && NEIGHBOUR_TYPES.contains(flow.first())) {
            return new Decision(NEIGHBOUR_DISCOVERY, true);
        }
        List<BoxIndex.Entry> found = new ArrayList<>();
        index.containing(IpPrefix.host(flow.source()), IpPrefix.host(flow.destination()), entries -> {
            for (BoxIndex.Entry entry : entries) {
                Ace ace = entry.ace();
                if (fits(entry.box(), flow) && (ace.zone() == null || zone.equals(ace.zone()))
                        && (!ace.looksAtThePacket() || packetFits.test(ace))
                        && holds(ace.ends().source(), flow.source())
                        && holds(ace.ends().destination(), flow.destination())) {
                    found.add(entry);
                    return;
                }
            }
        });
        return found.stream().min(Comparator.comparingInt(BoxIndex.Entry::place))
            .map(entry -> new Decision(entry.ace().name(), accepts.test(entry.ace().handling())))
            .orElse(new Decision(Policy.DEFAULT_RULE, accepts.test(policy.byDefault())));
    }

    private boolean holds(@Nullable SetName set, IpAddress address) {
        return set == null || policy.set(set).contains(address);
    }

    private static boolean fits(Box box, Flow flow) {
        return (box.protocol() == Protocols.ANY || box.protocol() == flow.protocol())
            && box.first().contains(flow.first()) && box.second().contains(flow.second());
    }
}
