package org.oko.antiddos.core.model;

/**
 * How a remedy is applied, by what was seen of its flood.
 *
 * @param advisory whether it would leave honest clients worse off, so that only an operator puts it in force
 * @param began when the flood began, or 0. Clients from before that are known
 * @param frameBytes the mean length of the flood's frames, or 0
 */
public record Tactic(Sparing sparing, boolean advisory, long began, int frameBytes) {
    public static final Tactic NONE = new Tactic(Sparing.KNOWN, false, 0, 0);

    /** Who passes besides the answers to the host's own packets. The ordinal is the sparing in {@code patterns.c}. */
    public enum Sparing {
        /** Clients that the host had answered before the flood. */
        KNOWN,
        /** Also any flow that it answers, since it ignores the flood. */
        ANSWERED,
        /** Its answers are out of sight, so also whoever sent anything before the flood. */
        HEARD
    }

    public Tactic asAdvice() {
        return new Tactic(sparing, true, began, frameBytes);
    }
}
