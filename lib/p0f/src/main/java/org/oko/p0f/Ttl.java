package org.oko.p0f;

/** The {@code ittl} field. */
public record Ttl(Kind kind, int value) {
    /** The most hops that p0f believes in. */
    public static final int MAX_DISTANCE = 35;

    /** How the value is meant. */
    public enum Kind {
        /** {@code N} or {@code A+B}: sent with this TTL, at most 35 hops away. */
        INITIAL,
        /** {@code N-}: anything up to the value. */
        AT_MOST,
        /** {@code N+?}: seen with this TTL, too far from any usual one to guess the distance. */
        OBSERVED
    }

    public Ttl {
        if (value < 1 || value > 255) {
            throw new IllegalArgumentException("a TTL is from 1 to 255, not " + value);
        }
    }

    public static Ttl initial(int value) {
        return new Ttl(Kind.INITIAL, value);
    }

    public static Ttl atMost(int value) {
        return new Ttl(Kind.AT_MOST, value);
    }

    /** What p0f makes of a packet's TTL: the next usual initial value, if that is near enough. */
    public static Ttl guess(int observed) {
        int initial = observed <= 32 ? 32 : observed <= 64 ? 64 : observed <= 128 ? 128 : 255;
        return initial - observed > MAX_DISTANCE ? new Ttl(Kind.OBSERVED, observed) : initial(initial);
    }

    public int lowest() {
        return switch (kind) {
            case INITIAL -> Math.max(0, value - MAX_DISTANCE);
            case AT_MOST -> 0;
            case OBSERVED -> value;
        };
    }

    public boolean matches(int ttl) {
        return ttl >= lowest() && ttl <= value;
    }

    @Override
    public String toString() {
        return value + switch (kind) {
            case INITIAL -> "";
            case AT_MOST -> "-";
            case OBSERVED -> "+?";
        };
    }
}
