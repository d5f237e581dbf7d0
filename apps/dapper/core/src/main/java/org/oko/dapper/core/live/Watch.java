package org.oko.dapper.core.live;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.Target;
import org.oko.dapper.core.live.SwitchState.Status;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.program.OneTable;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps Dapper's stage on one switch, and fetches what the switch does not push. Confined to one executor. */
final class Watch {
    private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
    private static final int MAX_LOOKUPS = 10_000;
    private static final int MAX_STRETCH = 64;
    private static final long RETRY_MILLIS = 30_000;
    private static final long TRUSTED_CLOCK_MILLIS = 60_000;
    private static final List<String> OFF_WHEN_POLLED = List.of("pushed records: the table is polled",
        "the phase with only counters: every connection is tracked in full, and tracked addresses have no effect");

    final Device device;
    private final Flows flows;
    private final LongSupplier clock;
    private final Executor confined;
    private final boolean polled;
    private Config config = Config.DEFAULT;
    private @Nullable Settings declared;
    private Status status = Status.PENDING;
    private String reason = "";
    private long retryMillis;
    private int stretch = 1;
    private int connections;
    private long records;
    private long clockOffsetMillis;
    private long nextPollMillis;
    private boolean fetching;
    private DapperProgram.Totals totals = DapperProgram.Totals.NONE;

    Watch(Device device, Flows flows, LongSupplier clock, Executor confined) {
        this.device = device;
        this.flows = flows;
        this.clock = clock;
        this.confined = confined;
        polled = device.capabilities().target() == Target.UPSTREAM;
    }

    /** Declares the stage, if it differs from what was declared before. */
    void apply(Config wanted) {
        config = wanted;
        Settings settings = config.settings(stretch, clock.getAsLong());
        if (settings.equals(declared) && (status != Status.FAILED || clock.getAsLong() < retryMillis)) {
            return;
        }
        declared = settings;
        retryMillis = clock.getAsLong() + RETRY_MILLIS;
        device.declare(polled ? OneTable.stage() : DapperProgram.stage(settings)).whenCompleteAsync((done, failure) -> {
            status = failure == null ? Status.ACTIVE : Status.FAILED;
            reason = failure == null ? "" : (failure.getCause() == null ? failure : failure.getCause()).getMessage();
        }, confined);
    }

    void clear() {
        declared = null;
        status = Status.PENDING;
        device.declare(new StageSpec(List.of(), List.of())).exceptionally(failure -> {
            LOG.warn("Cannot remove Dapper from {} before it reconnects: {}", device.id(), failure.getMessage());
            return null;
        });
    }

    long intervalMillis() {
        return config.interval().toMillis() * stretch;
    }

    /** Takes records that have only just been made, which tells how the switch's clock stands to ours. */
    void pushed(List<MapEntry> entries) {
        if (declared != null && !entries.isEmpty()) {
            long lag = clock.getAsLong() - lastSeenMillis(entries.getLast());
            clockOffsetMillis = Math.abs(lag - clockOffsetMillis) > TRUSTED_CLOCK_MILLIS ? lag : clockOffsetMillis;
            accept(entries);
        }
    }

    private void accept(List<MapEntry> entries) {
        records += entries.size();
        long now = clock.getAsLong();
        entries.forEach(entry -> flows.accept(device.id(), entry.value(), clockOffsetMillis, now, config));
    }

    void tick(Flows.Census census) {
        connections = census.connections;
        long needed = Math.ceilDiv(census.active * 1000L, config.interval().toMillis() * config.maxRecordsPerSecond());
        // Up at once, and down only with room to spare, so that the settings do not flap.
        if (needed > stretch && !polled) {
            stretch = (int) Math.min(MAX_STRETCH, needed);
        } else if (2 * needed <= stretch && stretch > 1) {
            stretch = Math.max((int) needed, stretch / 2);
        }
        apply(config);
        if (status == Status.ACTIVE && !fetching) {
            fetching = true;
            List<LiveFlow> quiet = census.quiet.subList(0, Math.min(census.quiet.size(), MAX_LOOKUPS));
            (polled ? poll(quiet) : fetch(quiet)).orTimeout(RETRY_MILLIS, TimeUnit.MILLISECONDS)
                .whenCompleteAsync((done, failure) -> {
                    fetching = false;
                    if (failure != null) {
                        LOG.debug("Cannot read Dapper's maps on {}", device.id(), failure);
                    }
                }, confined);
        }
    }

    /** A program runs only on packets, so after the last one its queues and its last intervals must be fetched. */
    private CompletableFuture<Void> fetch(List<LiveFlow> quiet) {
        List<CompletableFuture<Void>> reads = new ArrayList<>();
        DapperProgram.QUEUES.forEach(queue -> reads.add(then(device.map(queue).drain(), this::accept)));
        reads.add(then(device.map(DapperProgram.TOTALS).lookup(List.of(DapperProgram.index(0))),
            found -> totals = DapperProgram.Totals.of(found.getFirst().value())));
        if (!quiet.isEmpty()) {
            List<byte[]> keys = quiet.stream().map(row -> row.flow.last().key()).toList();
            DapperProgram.TABLES.forEach(table -> reads.add(then(device.map(table).lookup(keys), this::accept)));
        }
        return then(CompletableFuture.allOf(reads.toArray(CompletableFuture[]::new)), done -> quiet.stream()
            .filter(row -> clock.getAsLong() - clockOffsetMillis - row.flow.last().get(Stat.LAST_SEEN_NS) / 1_000_000
                > intervalMillis()).forEach(flows::settle));
    }

    private CompletableFuture<Void> poll(List<LiveFlow> quiet) {
        if (clock.getAsLong() < nextPollMillis) {
            return CompletableFuture.completedFuture(null);
        }
        nextPollMillis = clock.getAsLong() + intervalMillis() - Dapper.TICK.toMillis() / 2;
        quiet.forEach(flows::settle);
        return device.map(DapperProgram.TRACKED).dump().thenComposeAsync(entries -> {
            entries.stream().filter(OneTable::isTotals)
                .forEach(entry -> totals = DapperProgram.Totals.of(entry.value()));
            List<MapEntry> all = entries.stream().filter(OneTable::isConnection)
                .sorted(Comparator.comparingLong(Watch::lastSeenMillis)).toList();
            // Nothing expires on such a switch, so it lists connections that this table has long let go.
            accept(all.stream().filter(entry -> !isStale(entry)).toList());
            return device.map(DapperProgram.TRACKED).update(List.of(OneTable.finished(all.stream()
                .filter(entry -> isStale(entry) || Snapshot.of(entry.value()).is(Stat.CLOSED))
                .map(MapEntry::key).toList())));
        }, confined);
    }

    private boolean isStale(MapEntry entry) {
        boolean brief = Snapshot.of(entry.value()).is(Stat.CLOSED) || Snapshot.withData(entry.value()).isEmpty();
        Duration timeout = brief ? Settings.LINGER : config.idleTimeout();
        return clock.getAsLong() - lastSeenMillis(entry) > timeout.toMillis();
    }

    private static long lastSeenMillis(MapEntry entry) {
        return Snapshot.of(entry.value()).get(Stat.LAST_SEEN_NS) / 1_000_000;
    }

    private <T> CompletableFuture<Void> then(CompletableFuture<T> answer, Consumer<T> action) {
        return answer.thenAcceptAsync(action, confined);
    }

    SwitchState state() {
        return new SwitchState(device.id(), status, reason, polled,
            polled ? OneTable.capacity() : DapperProgram.capacity(), Duration.ofMillis(intervalMillis()), connections,
            records, totals, polled ? OFF_WHEN_POLLED : List.of());
    }
}
