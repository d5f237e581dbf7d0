package org.oko.dapper.odl;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Names;
import org.oko.app.history.Period;
import org.oko.app.history.Retention;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.query.Endpoint;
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

    /** Which flows, in which order and form. {@code limit} is the size of a page, or a verdict. */
    record Search(String address, Integer port, @JsonProperty("switch") String switchId, String limit, Limit verdict,
            boolean slowOnly, boolean unopenedOnly, Instant from, Instant to, Sort sort, boolean ascending,
            Long offset, Integer count, Integer steps, Rollups.By by, String format) {
        Filter filter() {
            return filter(period(from, to));
        }

        Filter filter(@Nullable Period period) {
            Endpoint end = address == null ? null : endpoint();
            return new Filter(end == null ? null : end.prefix(), port,
                switchId == null ? null : SwitchId.parse(switchId).toString(), wantedVerdict(), slowOnly, period,
                end == null ? null : end.port(), unopenedOnly);
        }

        private Endpoint endpoint() {
            try {
                return Endpoint.parse(address);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("address: " + e.getMessage(), e);
            }
        }

        private @Nullable Limit wantedVerdict() {
            Limit named = limit == null || limitsSize() ? verdict : Names.parse(Limit.class, limit);
            if (verdict != null && named != verdict) {
                throw new IllegalArgumentException("'limit' and 'verdict' name different verdicts; give one");
            }
            return named;
        }

        @Nullable Integer pageSize() {
            return limitsSize() ? Integer.valueOf(limit) : count;
        }

        private boolean limitsSize() {
            return limit != null && limit.matches("\\d{1,4}");
        }
    }

    record OneFlow(String id, @Nullable Integer maxSamples, @Nullable Instant from, @Nullable Instant to) {
    }

    /** A form that knows only minutes gives one minute as both ends. */
    static @Nullable Period period(@Nullable Instant from, @Nullable Instant to) {
        if (from != null && from.equals(to) && from.equals(from.truncatedTo(ChronoUnit.MINUTES))) {
            return Period.between(from, from.plusSeconds(60).minusMillis(1));
        }
        return from == null && to == null ? null : Period.between(from, to);
    }

    record Capture(byte[] capture) {
    }

    static long or(@Nullable Long given, long usual) {
        return given == null ? usual : given;
    }
}
