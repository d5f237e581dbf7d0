package org.oko.antiddos.core.model;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What an attack is made of.
 *
 * @param peakBits bits a second, or 0 if no sample told the size of its frames
 * @param droppedElsewhere the service's packets that others than its mitigations dropped meanwhile, by who did
 */
public record Anatomy(boolean outbound, List<Vector> vectors, long peakBits, List<Share> sources,
        List<Share> sourcePorts, List<Share> ports, Map<String, Long> droppedElsewhere) {
    public static final String COOKIES = "syn-cookies";
    public static final String FIREWALL = "firewall";
    public static final Anatomy UNKNOWN = new Anatomy(false, List.of(), 0, List.of(), List.of(), List.of(), Map.of());

    /** One flood of the attack, with its highest packets and bits a second. */
    public record Vector(String name, Kind kind, long peakRate, long peakBits) {
    }

    /** An address or a port, and its part of the sampled flood, from 0 to 1. */
    public record Share(String value, double part) {
    }

    /** Adds what another member of the cluster saw. The shares are those of the member that saw more. */
    Anatomy merge(Anatomy other) {
        Anatomy larger = peakBits >= other.peakBits ? this : other;
        Map<String, Long> dropped = new TreeMap<>(droppedElsewhere);
        other.droppedElsewhere.forEach((by, count) -> dropped.merge(by, count, Long::sum));
        return new Anatomy(outbound, Reports.join(vectors, other.vectors, Vector::name, (one, same) ->
                new Vector(one.name, one.kind, one.peakRate + same.peakRate, one.peakBits + same.peakBits)),
            peakBits + other.peakBits, larger.sources, larger.sourcePorts, larger.ports, dropped);
    }
}
