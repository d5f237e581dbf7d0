package org.oko.tenants.views;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.packet.IpPrefix;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Holding.Owned;
import org.oko.tenants.model.Tenant;

/** The addresses and times of which one search may tell. */
record Scope(Tenant tenant, List<Owned> owned, Search search) {
    /** A holding follows the config a moment later, so a prefix counts only if both have it. */
    static Scope of(Tenant tenant, Holding holding, Search search) {
        return new Scope(tenant, holding.owned().stream().filter(one -> tenant.prefixes().contains(one.prefix()))
            .toList(), search);
    }

    /** Those that were the tenant's at some time of the period. */
    List<Owned> searched() {
        return owned.stream().filter(one -> search.to() == null || !one.since().isAfter(search.to())).toList();
    }

    /** The input of another app's search, which has these names for the ends of a period. */
    Leaves input(Owned one, String from, String to) {
        Instant start = Optional.ofNullable(search.from()).filter(one.since()::isBefore).orElse(one.since());
        return Leaves.of("address", one.prefix().toString()).with(to, search.to()).with(from, start);
    }

    boolean owns(String addressOrPrefix, Instant time) {
        return holder(time, addressOrPrefix).isPresent();
    }

    /** The first prefix that held one of these at that time. A row counts only in the search for that prefix. */
    Optional<Owned> holder(Instant time, String... addresses) {
        List<IpPrefix> ends = Stream.of(addresses).map(IpPrefix::parse).toList();
        return owned.stream()
            .filter(one -> !one.since().isAfter(time) && ends.stream().anyMatch(one.prefix()::contains)).findFirst();
    }
}
