package org.oko.lab;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;

/** How a test waits for another process. The limit only ends a test that would hang; it is no timing target. */
public final class Eventually {
    private Eventually() {
    }

    public static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(3)).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(50));
    }

    public static void eventually(Callable<Boolean> condition) {
        eventually().until(condition);
    }
}
