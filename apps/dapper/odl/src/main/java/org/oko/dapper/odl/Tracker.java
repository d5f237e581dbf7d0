package org.oko.dapper.odl;

import static org.oko.plugin.api.Rpcs.required;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.oko.packet.IpPrefix;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** Edits the list of tracked addresses in the config. */
record Tracker(ConfigTree<Inputs.Stored> config) {
    record Order(String address, Long minutes) {
    }

    /** Tracks an address from now on, or no longer if the time is 0. Entries that have run out go too. */
    Instant track(Order order) {
        IpPrefix prefix = IpPrefix.parse(required(order.address, "address"));
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant until = now.plus(Duration.ofMinutes(Inputs.or(order.minutes, 60)));
        config.edit(current -> {
            List<Edit> edits = new ArrayList<>();
            current.orElseThrow(() -> new IllegalArgumentException(
                "Dapper is off; put oko-dapper:dapper into the config first")).tracked().stream()
                .filter(old -> old.toTracked().prefix().equals(prefix) || old.toTracked().until().isBefore(now))
                .forEach(old -> edits.add(Edit.delete("tracked", old.address())));
            if (until.isAfter(now)) {
                edits.add(Edit.put(new Inputs.Tracked(prefix.toString(), until), "tracked", prefix));
            }
            return edits;
        });
        return until;
    }
}
