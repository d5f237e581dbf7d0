package org.oko.dapper.odl;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.Period;
import org.oko.app.history.Retention;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Sort;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.SwitchId;

/** The config and the inputs of the model. What is wrong is an {@link IllegalArgumentException}. */
final class Inputs {
    private static final long NEVER_BY_SIZE = 0xffffffffL;

    private Inputs() {
    }

    record Stored(Long intervalMs, Long maxRecordsPerSecond, Long fullTrackingAfterBytes, Long idleTimeoutSeconds,
            Long slowBelowKbps, Long retentionDays, Long retentionBytes, List<Tracked> tracked) {
        Config toConfig() {
            if (tracked.size() > Settings.MAX_CHOSEN) {
                throw new IllegalArgumentException(
                    "At most " + Settings.MAX_CHOSEN + " addresses can be tracked at once");
            }
            Config usual = Config.DEFAULT;
            long promoteAfter = or(fullTrackingAfterBytes, usual.promoteAfterBytes());
            return new Config(Duration.ofMillis(or(intervalMs, usual.interval().toMillis())),
                or(maxRecordsPerSecond, usual.maxRecordsPerSecond()),
                promoteAfter == NEVER_BY_SIZE ? Settings.NEVER : promoteAfter,
                Duration.ofSeconds(or(idleTimeoutSeconds, usual.idleTimeout().toSeconds())),
                1000 * or(slowBelowKbps, usual.slowBelowBps() / 1000),
                new Retention(Duration.ofDays(or(retentionDays, usual.retention().age().toDays())),
                    or(retentionBytes, usual.retention().bytes())), tracked.stream().map(Tracked::toTracked).toList());
        }
    }

    record Tracked(String address, @Nullable Instant until) {
        Config.Tracked toTracked() {
            return new Config.Tracked(IpPrefix.parse(address), Objects.requireNonNullElse(until, Instant.MAX));
        }
    }

    /** Which flows, in which order and form. */
    record Search(IpPrefix address, Integer port, @JsonProperty("switch") String switchId, Limit limit,
            boolean slowOnly, Instant from, Instant to, Sort sort, boolean ascending,
            Long offset, Integer count, Rollups.By by, String format) {
        Filter filter() {
            return new Filter(address, port, switchId == null ? null : SwitchId.parse(switchId).toString(), limit,
                slowOnly, from == null && to == null ? null : Period.between(from, to));
        }
    }

    record OneFlow(String id, @Nullable Integer maxSamples) {
    }

    record Capture(byte[] capture) {
    }

    static long or(@Nullable Long given, long usual) {
        return given == null ? usual : given;
    }
}
