package org.oko.firewall.core.policy;

import java.util.List;
import java.util.Set;

/**
 * A checked policy.
 *
 * @param switches node ids, or {@link #EVERY_SWITCH}
 * @param zones by name, with the default zone first
 * @param fingerprint a hash of the document that it was read from
 */
public record Policy(String name, Set<String> switches, boolean logOnly, boolean acceptsByDefault,
        boolean acceptsStaleVerdicts, List<Zone> zones, List<Ace> aces, Link link, Tracking tracking,
        String fingerprint, List<Warning> warnings) {
    public static final String EVERY_SWITCH = "*";
    /** Stands for the default action wherever a rule is named. */
    public static final String DEFAULT_RULE = "(default)";
    public static final int MAX_RULES = 10_000;
    public static final int MAX_ZONES = 16;
    /** The most OpenFlow matches that the rules may expand to, in one direction. */
    public static final int MAX_MATCHES = 100_000;

    /** What passes before any rule is consulted. */
    public record Link(boolean arp, boolean neighbourDiscovery, Set<Integer> etherTypes) {
    }

    public Policy {
        switches = Set.copyOf(switches);
        zones = List.copyOf(zones);
        aces = List.copyOf(aces);
        warnings = List.copyOf(warnings);
    }

    /** The zone of a packet; -1 stands for no VLAN tag or an unknown port. */
    public Zone zoneOf(int vlan, long ingressPort) {
        return zones.stream().skip(1).filter(zone -> zone.holds(vlan, ingressPort)).findFirst()
            .orElse(zones.getFirst());
    }
}
