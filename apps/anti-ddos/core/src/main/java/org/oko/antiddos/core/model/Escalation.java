package org.oko.antiddos.core.model;

/**
 * What the upstream routers are asked to do about a mitigation's flood.
 *
 * @param signature a pattern with only what the method can say
 * @param collateral the share of the service's honest packets that it hits, from 0 to 1
 * @param until the end of its hold time. The flood is out of sight meanwhile
 */
public record Escalation(Method method, String signature, double collateral, long since, long until) {
    /** The kind of route. */
    public enum Method {
        FLOWSPEC, BLACKHOLE
    }
}
