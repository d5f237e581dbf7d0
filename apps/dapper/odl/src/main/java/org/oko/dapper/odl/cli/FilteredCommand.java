package org.oko.dapper.odl.cli;

import java.util.Arrays;
import java.util.Locale;
import org.apache.karaf.shell.api.action.Option;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.dapper.core.query.Filter;
import org.oko.packet.IpPrefix;

/** The options that choose flows. */
abstract class FilteredCommand extends DapperCommand {
    private static final int MAX_COUNT = 20_000;

    @Option(name = "--address", description = "An address or prefix of either end.")
    String address;
    @Option(name = "--port", description = "A port of either end.")
    Integer port;
    @Option(name = "--limit", description = "sender, network, receiver or unknown.")
    String limit;
    @Option(name = "--slow", description = "Only slow flows.")
    boolean slow;
    @Option(name = "--minutes", description = "Look this far back, at finished flows too.")
    Integer minutes;
    @Option(name = "--count", description = "How many rows to show.")
    int count = 20;

    final Filter filter() {
        if (count < 1 || count > MAX_COUNT) {
            throw new IllegalArgumentException("--count must be from 1 to " + MAX_COUNT);
        }
        return new Filter(address == null ? null : IpPrefix.parse(address), port, null,
            limit == null ? null : constant(Limit.class, limit), slow, minutes == null ? null
                : new Filter.Period(System.currentTimeMillis() - minutes * 60_000L, Long.MAX_VALUE));
    }

    static <E extends Enum<E>> E constant(Class<E> type, String text) {
        return Arrays.stream(type.getEnumConstants()).filter(value -> label(value).equalsIgnoreCase(text.strip()))
            .findAny().orElseThrow(() -> new IllegalArgumentException("'" + text + "' is not one of "
                + Arrays.stream(type.getEnumConstants()).map(FilteredCommand::label).toList()));
    }

    private static String label(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
