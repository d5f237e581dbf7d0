package org.oko.pipeline;

/** What the rules of one name have matched. */
public record RuleStats(long packets, long bytes) {
    public static final RuleStats ZERO = new RuleStats(0, 0);

    public RuleStats plus(RuleStats other) {
        return new RuleStats(packets + other.packets, bytes + other.bytes);
    }
}
