package org.oko.antiddos.core.model;

import java.util.Map;
import java.util.Set;

/**
 * What the app must know of the network around its switches.
 *
 * @param mirrors the switches that see only copies of the traffic
 * @param failoverGroups the group of each switch that others can stand in for
 */
public record Network(Set<String> mirrors, Map<String, String> failoverGroups, EscalationPolicy escalation) {
    public static final Network PLAIN = new Network(Set.of(), Map.of(), EscalationPolicy.NONE);
}
