package org.oko.antiddos.core.model;

/**
 * When traffic counts as a flood. Rates are packets a second.
 *
 * @param coldStart for SYNs, while there is no baseline
 * @param minimum the least that a learned SYN threshold can be
 * @param surgeFactor a learned threshold as a multiple of the normal rate
 * @param flood the least for all other packets, or 0 to leave that to {@link #floodRate}
 * @param maxCollateral the share of normal packets, from 0 to 1, that a drop may hit
 * @param floodBits the same as {@code flood} in bits a second
 * @param idleConnections how many connections one source may hold without using them
 */
public record Thresholds(long coldStart, long minimum, int surgeFactor, long flood, double maxCollateral,
        long floodBits, int idleConnections) {
    public static final Thresholds DEFAULT = new Thresholds(1000, 200, 4, 0, 0.001);
    private static final long CAUTIOUS_FLOOD = 20_000;

    public Thresholds(long coldStart, long minimum, int surgeFactor, long flood, double maxCollateral) {
        this(coldStart, minimum, surgeFactor, flood, maxCollateral, 100_000_000, 100);
    }

    /** A low threshold is safe only where the host's answers show which packets it wants. */
    public long floodRate(boolean keen) {
        return flood > 0 ? flood : keen ? coldStart : CAUTIOUS_FLOOD;
    }

    /** The same packet threshold for every vector. */
    public Thresholds withAll(long rate) {
        return new Thresholds(rate, minimum, surgeFactor, rate, maxCollateral, floodBits, idleConnections);
    }

    public Thresholds withColdStart(long rate) {
        return new Thresholds(rate, minimum, surgeFactor, flood, maxCollateral, floodBits, idleConnections);
    }

    public double learned(double normalRate) {
        return Math.max(Math.min(minimum, coldStart), surgeFactor * normalRate);
    }
}
