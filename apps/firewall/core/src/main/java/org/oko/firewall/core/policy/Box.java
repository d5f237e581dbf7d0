package org.oko.firewall.core.policy;

import org.oko.packet.IpPrefix;
import org.oko.pipeline.MaskedPort;

/**
 * One piece of what a rule matches: a product of one prefix at each end and one range in each of two fields.
 *
 * @param protocol a number or {@link Protocols#ANY}
 * @param first source ports, or ICMP types
 * @param second destination ports, or ICMP codes
 */
public record Box(IpPrefix source, IpPrefix destination, int protocol, Range first, Range second) {
    /** How many OpenFlow matches it takes. */
    long masks() {
        return (long) MaskedPort.covering(first.low(), first.high()).size()
            * MaskedPort.covering(second.low(), second.high()).size();
    }

    boolean overlaps(Box other) {
        return second.overlaps(other.second) && first.overlaps(other.first)
            && (protocol == other.protocol || protocol == Protocols.ANY || other.protocol == Protocols.ANY)
            && destination.overlaps(other.destination) && source.overlaps(other.source);
    }
}
