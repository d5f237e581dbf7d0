package org.oko.dapper.odl;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.history.Retention;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Sort;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.SwitchId;
import org.opendaylight.yang.gen.v1.urn.ietf.params.xml.ns.yang.ietf.yang.types.rev130715.DateAndTime;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Dapper;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Order;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.Tracked;
import org.opendaylight.yangtools.binding.EnumTypeObject;
import org.opendaylight.yangtools.yang.common.Uint32;

/** From the YANG model to the core's types. What is wrong is an {@link IllegalArgumentException}. */
final class Inputs {
    private Inputs() {
    }

    static Config config(Dapper yang) {
        Config usual = Config.DEFAULT;
        List<Config.Tracked> tracked = yang.nonnullTracked().values().stream().map(Inputs::tracked).toList();
        if (tracked.size() > Settings.MAX_CHOSEN) {
            throw new IllegalArgumentException("At most " + Settings.MAX_CHOSEN + " addresses can be tracked at once");
        }
        return new Config(Duration.ofMillis(or(yang.getIntervalMs(), usual.interval().toMillis())),
            or(yang.getMaxRecordsPerSecond(), usual.maxRecordsPerSecond()),
            Uint32.MAX_VALUE.equals(yang.getFullTrackingAfterBytes()) ? Settings.NEVER
                : or(yang.getFullTrackingAfterBytes(), usual.promoteAfterBytes()),
            Duration.ofSeconds(or(yang.getIdleTimeoutSeconds(), usual.idleTimeout().toSeconds())),
            1000 * or(yang.getSlowBelowKbps(), usual.slowBelowBps() / 1000),
            new Retention(Duration.ofDays(or(yang.getRetentionDays(), usual.retention().age().toDays())),
                or(yang.getRetentionBytes(), usual.retention().bytes())), tracked);
    }

    static Config.Tracked tracked(Tracked yang) {
        return new Config.Tracked(IpPrefix.parse(yang.getAddress().getValue()),
            yang.getUntil() == null ? Instant.MAX : instant(yang.getUntil()));
    }

    static Filter filter(org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Filter yang) {
        Filter.Period period = yang.getFrom() == null && yang.getTo() == null ? null
            : new Filter.Period(yang.getFrom() == null ? 0 : instant(yang.getFrom()).toEpochMilli(),
                yang.getTo() == null ? Long.MAX_VALUE : instant(yang.getTo()).toEpochMilli());
        return new Filter(yang.getAddress() == null ? null : IpPrefix.parse(yang.getAddress().getValue()),
            yang.getPort() == null ? null : Integer.valueOf(yang.getPort().toJava()),
            yang.getSwitch() == null ? null : SwitchId.parse(yang.getSwitch()).toString(),
            yang.getLimit() == null ? null : constant(Limit.class, yang.getLimit()),
            Boolean.TRUE.equals(yang.getSlowOnly()), period);
    }

    static Query query(Filter filter, Order order, long count) {
        return new Query(filter, order.getSort() == null ? Sort.LAST_SEEN : constant(Sort.class, order.getSort()),
            Boolean.TRUE.equals(order.getAscending()), (int) count);
    }

    static <E extends Enum<E>> E constant(Class<E> type, EnumTypeObject yang) {
        return Enum.valueOf(type, yang.getName().toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    static long or(@Nullable Number given, long usual) {
        return Objects.<Number>requireNonNullElse(given, usual).longValue();
    }

    private static Instant instant(DateAndTime time) {
        try {
            return OffsetDateTime.parse(time.getValue()).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("'" + time.getValue() + "' is not a date and time", e);
        }
    }
}
