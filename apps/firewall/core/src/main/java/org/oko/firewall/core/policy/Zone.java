package org.oko.firewall.core.policy;

import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/** Traffic with a connection table of its own. An empty set fits everything. */
public record Zone(String name, Set<Long> vlans, Set<Long> ingressPorts, int maxConnections,
        Optional<String> shareGroup) {
    public static final String DEFAULT = "default";

    boolean holds(long vlan, long ingressPort) {
        return (vlans.isEmpty() || vlans.contains(vlan))
            && (ingressPorts.isEmpty() || ingressPorts.contains(ingressPort));
    }

    boolean overlaps(Zone other) {
        return meet(vlans, other.vlans) && meet(ingressPorts, other.ingressPorts);
    }

    private static boolean meet(Set<Long> one, Set<Long> other) {
        return one.isEmpty() || other.isEmpty() || !Collections.disjoint(one, other);
    }
}
