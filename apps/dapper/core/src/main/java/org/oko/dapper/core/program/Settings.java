package org.oko.dapper.core.program;

import java.time.Duration;
import java.util.List;
import org.oko.packet.IpPrefix;

/**
 * What the program is told.
 *
 * @param chosenInterval the interval of chosen connections, which is not stretched under load
 * @param chosen connections with an end in one of these are tracked in full from their first byte
 * @param slowBelowBps while the interval is stretched, a connection reports at once when it crosses this rate
 * @param changesPerSecond the most such reports
 * @param openingsPerSecond the most reports of connections that fail to open
 */
public record Settings(Duration interval, Duration chosenInterval, Duration idleTimeout, long promoteAfterBytes,
        List<IpPrefix> chosen, long slowBelowBps, long changesPerSecond, long openingsPerSecond) {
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

    /** For intervals that are never stretched, and with no quota. */
    public Settings(Duration interval, Duration chosenInterval, Duration idleTimeout, long promoteAfterBytes,
            List<IpPrefix> chosen) {
        this(interval, chosenInterval, idleTimeout, promoteAfterBytes, chosen, 0, NEVER, NEVER);
    }
}
