package org.oko.antiddos.core.model;

/**
 * When traffic counts as a flood. Rates are packets a second.
 *
 * @param coldStart for SYNs, while there is no baseline
 * @param minimum the least that a learned SYN threshold can be
 * @param surgeFactor a learned threshold as a multiple of the normal rate
 * @param flood the least for UDP, ACKs and fragments
 * @param maxCollateral the share of normal SYNs, from 0 to 1, that a drop may hit
 */
public record Thresholds(long coldStart, long minimum, int surgeFactor, long flood, double maxCollateral) {
    public static final Thresholds DEFAULT = new Thresholds(1000, 200, 4, 20_000, 0.001);

    public Thresholds withColdStart(long rate) {
        return new Thresholds(rate, minimum, surgeFactor, flood, maxCollateral);
    }

    public double learned(double normalRate) {
        return Math.max(Math.min(minimum, coldStart), surgeFactor * normalRate);
    }
}
