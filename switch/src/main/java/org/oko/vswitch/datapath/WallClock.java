package org.oko.vswitch.datapath;

import java.util.function.LongSupplier;

/** Nanoseconds since the epoch, read without allocating. It follows steps of the system clock within a second. */
public final class WallClock implements LongSupplier {
    public static final WallClock SYSTEM = new WallClock();

    private static final long CHECK_NANOS = 1_000_000_000;
    private static final long STEP_NANOS = 100_000_000;

    private volatile long checked = System.nanoTime();
    private volatile long offset = measureOffset();

    private WallClock() {
    }

    @Override
    public long getAsLong() {
        long now = System.nanoTime();
        if (now - checked > CHECK_NANOS) {
            checked = now;
            long measured = measureOffset();
            // A second reading tells a step of the clock from a thread that was descheduled during the first.
            if (Math.abs(measured - offset) > STEP_NANOS && Math.abs(measureOffset() - measured) < STEP_NANOS) {
                offset = measured;
            }
        }
        return now + offset;
    }

    private static long measureOffset() {
        return System.currentTimeMillis() * 1_000_000 - System.nanoTime();
    }
}
