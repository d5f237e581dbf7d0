package org.oko.dapper.odl;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Leaves;
import org.oko.app.history.Period;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/** The addresses and the period that a report is about. No prefix lies within another. */
record ReportScope(List<IpPrefix> prefixes, Instant from, Instant to) {
    private static final int MAX_PREFIXES = 32;
    private static final Duration USUAL = Duration.ofDays(1);

    /** The input of {@code get-report}. */
    record Input(List<String> address, @Nullable Instant from, @Nullable Instant to, @Nullable String customer) {
    }

    /** The period ends now at the latest, since nothing can be said of the future. */
    static ReportScope of(Input input, Instant now) {
        if (input.address.isEmpty() || input.address.size() > MAX_PREFIXES) {
            throw new IllegalArgumentException("A report takes 1 to " + MAX_PREFIXES + " addresses or prefixes");
        }
        List<IpPrefix> all = input.address.stream().map(IpPrefix::parse).distinct().sorted().toList();
        Instant to = input.to == null || input.to.isAfter(now) ? now : input.to;
        Instant from = input.from == null ? to.minus(USUAL) : input.from;
        if (from.isAfter(to)) {
            throw new IllegalArgumentException(from.isAfter(now) ? "'from' is in the future" : "'from' is after 'to'");
        }
        return new ReportScope(all.stream()
            .filter(prefix -> all.stream().noneMatch(other -> !other.equals(prefix) && other.contains(prefix)))
            .toList(),
            from, to);
    }

    static String name(IpPrefix prefix) {
        return prefix.isHost() ? prefix.address().toString() : prefix.toString();
    }

    Period period() {
        return Period.between(from, to);
    }

    boolean overlaps(String addressOrPrefix) {
        return prefixes.stream().anyMatch(IpPrefix.parse(addressOrPrefix)::overlaps);
    }

    /** Whether one of the prefixes before this one holds the address, whose records then count there. */
    boolean holdsBefore(IpPrefix prefix, IpAddress address) {
        return prefixes.subList(0, prefixes.indexOf(prefix)).stream().anyMatch(earlier -> earlier.contains(address));
    }

    /** The input of a search, for RPCs that have these names. */
    Leaves search(IpPrefix prefix, String start, String end) {
        return Leaves.of("address", prefix.toString()).with(start, from).with(end, to);
    }
}
