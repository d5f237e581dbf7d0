package org.oko.pipeline;

/**
 * What a switch has counted for a {@link Tenancy} since its agent started.
 *
 * @param packets those that were let in, in both directions
 * @param cpuNanos the time that they took, estimated from a random sample
 * @param overShare packets that were dropped because the tenant had used up its share of a core
 * @param sentBytes of answers, and of what programs added to packets
 * @param overSendRate packets that were dropped because those bytes were used up
 * @param outOfBounds packets that were dropped for a change or an answer that a tenant may not make, or for another
 *     tenant's VLAN
 */
public record TenantUsage(long packets, long cpuNanos, long overShare, long sentBytes, long overSendRate,
        long outOfBounds) {
    public static final TenantUsage NONE = new TenantUsage(0, 0, 0, 0, 0, 0);

    public TenantUsage plus(TenantUsage other) {
        return new TenantUsage(packets + other.packets, cpuNanos + other.cpuNanos, overShare + other.overShare,
            sentBytes + other.sentBytes, overSendRate + other.overSendRate, outOfBounds + other.outOfBounds);
    }
}
