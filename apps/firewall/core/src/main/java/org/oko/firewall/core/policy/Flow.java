package org.oko.firewall.core.policy;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.oko.packet.IpAddress;

/**
 * The header fields that rules look at.
 *
 * @param first the source port, or the ICMP type
 * @param second the destination port, or the ICMP code
 */
public record Flow(int protocol, IpAddress source, IpAddress destination, int first, int second) {
    /** The flow that this one would answer. Empty for ICMP that answers nothing. */
    public Optional<Flow> reversed() {
        if (!Protocols.isIcmp(protocol)) {
            return Optional.of(new Flow(protocol, destination, source, second, first));
        }
        int query = Protocols.queryOf(protocol, first);
        return query < 0 ? Optional.empty() : Optional.of(new Flow(protocol, destination, source, query, second));
    }

    /** The flow of its answers. */
    Flow answer() {
        return Protocols.isIcmp(protocol)
            ? new Flow(protocol, destination, source, Protocols.answerTo(protocol, first), second)
            : new Flow(protocol, destination, source, second, first);
    }

    /** The leaves of the YANG grouping {@code flow}. */
    public Map<String, Object> leaves() {
        Map<String, Object> leaves = new LinkedHashMap<>();
        leaves.put("protocol", Protocols.name(protocol));
        leaves.put("source", source.toString());
        leaves.put("destination", destination.toString());
        if (Protocols.hasPorts(protocol)) {
            leaves.put("source-port", first);
            leaves.put("destination-port", second);
        } else if (Protocols.isIcmp(protocol)) {
            leaves.put("icmp-type", first);
            leaves.put("icmp-code", second);
        }
        return leaves;
    }

    @Override
    public String toString() {
        String name = Protocols.name(protocol);
        if (Protocols.hasPorts(protocol)) {
            return name + " " + source.withPort(first) + " > " + destination.withPort(second);
        }
        return name + " " + source + " > " + destination + (Protocols.isIcmp(protocol) ? " type " + first : "");
    }
}
