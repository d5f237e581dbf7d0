package org.oko.dapper.core.live;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.oko.app.history.Retention;
import org.oko.dapper.core.program.Settings;
import org.oko.packet.IpPrefix;

/** What the operator has asked for. The YANG module explains each part. */
public record Config(Duration interval, long maxRecordsPerSecond, long promoteAfterBytes, Duration idleTimeout,
        long slowBelowBps, Retention retention, List<Tracked> tracked) {
    public static final Config DEFAULT = new Config(Duration.ofSeconds(1), 5000, 4096, Duration.ofMinutes(5),
        10_000_000, new Retention(Duration.ofDays(7), 1L << 30), List.of());

    /** Few enough that a scan which never ends cannot push real flows out of the history. */
    static final int OPENINGS_PER_SECOND = 20;

    /** A prefix whose connections are tracked in full. */
    public record Tracked(IpPrefix prefix, Instant until) {
    }

    public Config {
        tracked = List.copyOf(tracked);
    }

    Settings settings(int stretch, long nowMillis) {
        return new Settings(interval.multipliedBy(stretch), interval, idleTimeout, promoteAfterBytes, tracked.stream()
            .filter(entry -> entry.until.isAfter(Instant.ofEpochMilli(nowMillis))).map(Tracked::prefix).toList(),
            slowBelowBps, maxRecordsPerSecond / 5, OPENINGS_PER_SECOND);
    }
}
