package org.oko.firewall.core.policy;

import org.oko.packet.IpPrefix;

/**
 * One piece of what a rule matches: a product of one prefix at each end and one range in each of two fields.
 *
 * @param protocol a number or {@link Protocols#ANY}
 * @param first source ports, or ICMP types
 * @param second destination ports, or ICMP codes
 */
public record Box(IpPrefix source, IpPrefix destination, int protocol, Range first, Range second) {
}
