package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * How much a rule admits, in all or from one source. A rate or a number of connections of 0 is no limit.
 *
 * @param rate opening packets in each {@code period}
 * @param burst how many of them may come at once
 */
public record Limit(int rate, TimeUnit period, int burst, int connections) {
    public static final Limit NONE = new Limit(0, TimeUnit.SECONDS, 0, 0);

    private static final int MAX_RATE = 1_000_000;
    private static final int MAX_CONNECTIONS = 4_000_000;

    static Limit read(JsonFields fields) {
        int rate = fields.integer("rate", 1, MAX_RATE, 0);
        Limit limit = new Limit(rate,
            TimeUnit.valueOf(fields.choice("per", "second", "minute", "hour").toUpperCase(Locale.ROOT) + "S"),
            fields.integer("burst", 1, MAX_RATE, rate), fields.integer("connections", 1, MAX_CONNECTIONS, 0));
        fields.finish();
        if (rate == 0 && (fields.has("per") || fields.has("burst"))) {
            throw fields.refuse("per and burst need a rate");
        }
        return limit.equals(NONE) ? NONE : limit;
    }

    /** The nanoseconds that one packet uses up, rounded so that the rate is never passed. */
    public long interval() {
        return rate == 0 ? 0 : Math.ceilDiv(period.toNanos(1), rate);
    }

    /** Such as {@code 10 a second and 100 connections}. */
    public String text() {
        List<String> parts = new ArrayList<>();
        if (rate > 0) {
            parts.add(rate + switch (period) {
                case HOURS -> " an hour";
                case MINUTES -> " a minute";
                default -> " a second";
            });
        }
        if (connections > 0) {
            parts.add(connections + (connections == 1 ? " connection" : " connections"));
        }
        return String.join(" and ", parts);
    }
}
