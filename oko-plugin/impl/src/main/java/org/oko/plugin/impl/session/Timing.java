package org.oko.plugin.impl.session;

import java.time.Duration;

/**
 * The reconciler's waits. The lags apply only to a switch with stale verdicts.
 *
 * @param auditInterval how often each switch is read back and repaired
 * @param cacheLag how long cached flows lag a barrier
 * @param slotLag a new rule that takes a deleted rule's slot sooner than this runs the deleted rule's program
 */
record Timing(Duration auditInterval, Duration cacheLag, Duration slotLag) {
    static final Timing DEFAULT = new Timing(Duration.ofSeconds(30), Duration.ofMillis(500), Duration.ofMillis(700));
}
