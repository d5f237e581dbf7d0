package org.oko.vswitch.ports;

/**
 * Decides when to hold one end of a cable down because the other has lost its link, so that the devices on both sides
 * fail over as they would with a real cable. The ends are 0 and 1.
 */
final class CarrierRelay {
    static final int NONE = -1;
    /** How long an end that was just brought up may take to find its link, as 10GBASE-T does. */
    static final long TRAINING_NANOS = 10_000_000_000L;

    private final long[] trainsUntil;
    private int held = NONE;

    CarrierRelay(long now) {
        trainsUntil = new long[] {now + TRAINING_NANOS, now + TRAINING_NANOS};
    }

    /** Returns the end that is to be down now, or {@link #NONE}. */
    int decide(boolean[] carrier, long now) {
        if (held != NONE && carrier[1 - held]) {
            trainsUntil[held] = now + TRAINING_NANOS;
            held = NONE;
        } else if (held == NONE) {
            for (int end = 0; end < 2; end++) {
                if (carrier[end]) {
                    trainsUntil[end] = now;
                } else if (carrier[1 - end] && now - trainsUntil[end] >= 0) {
                    held = 1 - end;
                }
            }
        }
        return held;
    }
}
