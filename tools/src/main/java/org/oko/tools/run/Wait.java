package org.oko.tools.run;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.oko.cli.FailedException;

/** Polls for a condition in another process. */
public final class Wait {
    private Wait() {
    }

    /** Returns once the condition holds, or fails with "timed out waiting for" and {@code what}. */
    public static void until(String what, Duration limit, BooleanSupplier condition) {
        if (!within(limit, condition)) {
            throw new FailedException("timed out after " + limit.toSeconds() + " s waiting for " + what);
        }
    }

    public static boolean within(Duration limit, BooleanSupplier condition) {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long millis = 10; !condition.getAsBoolean(); millis = Math.min(250, millis * 2)) {
            if (System.nanoTime() - deadline > 0) {
                return false;
            }
            pause(Duration.ofMillis(millis));
        }
        return true;
    }

    public static void pause(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new FailedException("interrupted", e);
        }
    }
}
