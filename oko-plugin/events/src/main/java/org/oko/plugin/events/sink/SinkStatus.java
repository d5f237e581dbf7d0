package org.oko.plugin.events.sink;

import java.time.Instant;
import org.eclipse.jdt.annotation.Nullable;

/**
 * How one node's events reach one sink.
 *
 * @param failing whether the last attempt failed
 * @param waiting messages, each of one or more events
 * @param sent events, as is {@code lost}
 */
public record SinkStatus(String name, String node, SinkConfig.Type type, boolean failing, int waiting, long sent,
        long lost, @Nullable String lastError, @Nullable Instant lastErrorTime) {
}
