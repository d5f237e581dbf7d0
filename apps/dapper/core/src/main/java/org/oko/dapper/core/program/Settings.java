package org.oko.dapper.core.program;

import java.time.Duration;
import java.util.List;
import org.oko.packet.IpPrefix;

/**
 * What the program is told.
 *
 * @param chosenInterval the interval of chosen connections, which is not stretched under load
 * @param chosen connections with an end in one of these are tracked in full from their first byte
 */
public record Settings(Duration interval, Duration chosenInterval, Duration idleTimeout, long promoteAfterBytes,
        List<IpPrefix> chosen) {
    /** How long a closed connection stays, to catch its last packets, and how long a handshake may take. */
    public static final Duration LINGER = Duration.ofSeconds(30);
    public static final int MAX_CHOSEN = 32;
    /** A {@code promoteAfterBytes} that no connection reaches. */
    public static final long NEVER = Long.MAX_VALUE;

    public Settings {
        chosen = List.copyOf(chosen);
        if (chosen.size() > MAX_CHOSEN) {
            throw new IllegalArgumentException("At most " + MAX_CHOSEN + " addresses can be tracked at once");
        }
    }
}
