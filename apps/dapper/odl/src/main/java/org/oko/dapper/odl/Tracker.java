package org.oko.dapper.odl;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.oko.dapper.core.live.Config;
import org.oko.packet.IpPrefix;
import org.oko.plugin.api.Datastore;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.AddressOrPrefix;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.Dapper;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.DapperBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.Tracked;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.TrackedBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.TrackedKey;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;

/** Edits the list of tracked addresses in the config. An OSGi service. */
public final class Tracker {
    static final DataObjectIdentifier<Dapper> CONFIG = DataObjectIdentifier.builder(Dapper.class).build();

    private static final long MAX_MINUTES = 7 * 24 * 60;

    private final Datastore datastore;

    Tracker(Datastore datastore) {
        this.datastore = datastore;
    }

    /** Tracks an address from now on, or no longer if the time is 0. Entries that have run out go too. */
    public CompletableFuture<Instant> track(String address, long minutes) {
        if (minutes < 0 || minutes > MAX_MINUTES) {
            throw new IllegalArgumentException("An address is tracked for 0 to " + MAX_MINUTES + " minutes");
        }
        IpPrefix prefix = IpPrefix.parse(address);
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Instant until = now.plus(Duration.ofMinutes(minutes));
        return datastore.editConfig(CONFIG, current -> {
            Dapper config = current.orElseThrow(() ->
                new IllegalArgumentException("Dapper is off; put oko-dapper:dapper into the config first"));
            Map<TrackedKey, Tracked> entries = new HashMap<>(config.nonnullTracked());
            entries.values().removeIf(entry -> {
                Config.Tracked old = Inputs.tracked(entry);
                return old.prefix().equals(prefix) || old.until().isBefore(now);
            });
            if (minutes > 0) {
                Tracked added = new TrackedBuilder().setAddress(new AddressOrPrefix(prefix.toString()))
                    .setUntil(Outputs.time(until.toEpochMilli())).build();
                entries.put(added.key(), added);
            }
            Dapper edited = new DapperBuilder(config).setTracked(entries).build();
            Inputs.config(edited);
            return Optional.of(edited);
        }).thenApply(done -> until);
    }
}
