package org.oko.dapper.core.live;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.oko.app.stage.Progress;
import org.oko.app.stage.StageHandle;
import org.oko.app.stage.StageKeeper;
import org.oko.bpf.Target;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.program.OneTable;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.program.Snapshot;
import org.oko.dapper.core.program.Stat;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps Dapper's stage on one switch, and fetches what the switch does not push. Confined to one executor. */
final class MeasurementKeeper extends StageKeeper<MeasurementKeeper.Goal> {
    private static final Logger LOG = LoggerFactory.getLogger(MeasurementKeeper.class);
    private static final int MAX_LOOKUPS = 10_000;
    private static final int MAX_STRETCH = 64;
    private static final long PATIENCE_MILLIS = 30_000;
    private static final long TRUSTED_CLOCK_MILLIS = 60_000;
    private static final List<String> OFF_WHEN_POLLED = List.of("pushed records: the table is polled",
        "the phase with only counters: every connection is tracked in full, and tracked addresses have no effect",
        "copies from mirrors, tunnels, outages before the switch, denied connections, and the waits of single answers");

    /** No settings clear the stage. */
    record Goal(Optional<Settings> settings) {
    }

    private final StageHandle device;
    private final Denials denials;
    private final Flows flows;
    private final LongSupplier clock;
    private final boolean polled;
    private Config config = Config.DEFAULT;
    private boolean wanted;
    private boolean configKnown;
    private List<LiveFlow> lastQuiet = List.of();
    private int stretch = 1;
    private int connections;
    private long records;
    private long clockOffsetMillis;
    private long nextPollMillis;
    private boolean fetching;
    private DapperProgram.Totals totals = DapperProgram.Totals.NONE;

    MeasurementKeeper(StageHandle device, Denials denials, Flows flows, LongSupplier clock) {
        super(device);
        this.device = device;
        this.denials = denials;
        this.flows = flows;
        this.clock = clock;
        polled = device.capabilities().target() == Target.UPSTREAM;
    }

    void configure(Optional<Config> given) {
        configKnown = true;
        wanted = given.isPresent();
        config = given.orElse(config);
    }

    @Override
    protected Optional<Goal> goal() {
        return !configKnown ? Optional.empty()
            : Optional.of(new Goal(Optional.ofNullable(wanted ? config.settings(stretch, clock.getAsLong()) : null)));
    }

    @Override
    protected CompletableFuture<?> install(Goal goal) {
        return CompletableFuture.allOf(goal.settings().isPresent() ? denials.install() : denials.clear(),
            device.declare(goal.settings().map(settings -> polled ? OneTable.stage() : DapperProgram.stage(settings))
                .orElse(StageSpec.EMPTY)));
    }

    boolean isClear() {
        return progress() == Progress.ACTIVE && inForce().flatMap(Goal::settings).isEmpty();
    }

    void retire() {
        denials.retire();
    }

    long intervalMillis() {
        return config.interval().toMillis() * stretch;
    }

    /** Takes records that have only just been made, which tells how the switch's clock stands to ours. */
    void pushed(List<MapEntry> entries) {
        if (wanted && !entries.isEmpty() && Snapshot.isRecord(entries.getLast().value())) {
            long lag = clock.getAsLong() - lastSeenMillis(entries.getLast());
            clockOffsetMillis = Math.abs(lag - clockOffsetMillis) > TRUSTED_CLOCK_MILLIS ? lag : clockOffsetMillis;
            accept(entries);
        }
    }

    private void accept(List<MapEntry> entries) {
        records += entries.size();
        long now = clock.getAsLong();
        entries.forEach(entry -> flows.accept(id(), entry.value(), clockOffsetMillis, now, config));
    }

    void count(Flows.Census census) {
        connections = census.connections;
        long needed = Math.ceilDiv(census.active * 1000L, config.interval().toMillis() * config.maxRecordsPerSecond());
        // Up at once, and down only with room to spare, so that the settings do not flap.
        if (needed > stretch && !polled) {
            stretch = (int) Math.min(MAX_STRETCH, needed);
        } else if (2 * needed <= stretch && stretch > 1) {
            stretch = Math.max((int) needed, stretch / 2);
        }
        lastQuiet = census.quiet.subList(0, Math.min(census.quiet.size(), MAX_LOOKUPS));
    }

    @Override
    protected void tick() {
        if (wanted && inForce().flatMap(Goal::settings).isPresent() && !fetching) {
            fetching = true;
            (polled ? poll(lastQuiet) : fetch(lastQuiet)).orTimeout(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
                .whenCompleteAsync((done, failure) -> {
                    fetching = false;
                    if (failure != null) {
                        LOG.debug("Cannot read Dapper's maps on {}", id(), failure);
                    }
                }, this::onThread);
        }
    }

    /** A program runs only on packets, so after the last one its queues and its last intervals must be fetched. */
    private CompletableFuture<Void> fetch(List<LiveFlow> quiet) {
        List<CompletableFuture<Void>> reads = new ArrayList<>();
        DapperProgram.QUEUES.forEach(queue -> reads.add(then(map(queue).drain(), this::accept)));
        reads.add(then(map(DapperProgram.TOTALS).lookup(List.of(DapperProgram.index(0))),
            found -> totals = DapperProgram.Totals.of(found.getFirst().value())));
        reads.add(then(denials.dump(), found -> denials.sift(found)
            .forEach(record -> flows.accept(id(), record, clockOffsetMillis, clock.getAsLong(), config))));
        if (!quiet.isEmpty()) {
            List<byte[]> keys = quiet.stream().map(row -> row.flow.last().key()).toList();
            DapperProgram.TABLES.forEach(table -> reads.add(then(map(table).lookup(keys), this::accept)));
        }
        return then(CompletableFuture.allOf(reads.toArray(CompletableFuture[]::new)), done -> quiet.stream()
            .filter(row -> clock.getAsLong() - clockOffsetMillis - row.flow.last().get(Stat.LAST_SEEN_NS) / 1_000_000
                > intervalMillis()).forEach(this::settle));
    }

    private CompletableFuture<Void> poll(List<LiveFlow> quiet) {
        if (clock.getAsLong() < nextPollMillis) {
            return CompletableFuture.completedFuture(null);
        }
        nextPollMillis = clock.getAsLong() + intervalMillis() - Dapper.TICK.toMillis() / 2;
        quiet.forEach(this::settle);
        return map(DapperProgram.TRACKED).dump().thenComposeAsync(entries -> {
            entries.stream().filter(OneTable::isTotals)
                .forEach(entry -> totals = DapperProgram.Totals.of(entry.value()));
            List<MapEntry> all = entries.stream().filter(OneTable::isConnection)
                .sorted(Comparator.comparingLong(MeasurementKeeper::lastSeenMillis)).toList();
            // Nothing expires on such a switch, so it lists connections that this table has long let go.
            accept(all.stream().filter(entry -> !isStale(entry)).toList());
            return map(DapperProgram.TRACKED).update(List.of(OneTable.finished(all.stream()
                .filter(entry -> isStale(entry) || Snapshot.of(entry.value()).is(Stat.CLOSED))
                .map(MapEntry::key).toList())));
        }, this::onThread);
    }

    private void settle(LiveFlow row) {
        flows.settle(row, clock.getAsLong());
    }

    /** Whether the switch's traffic is being measured. */
    boolean isWatching() {
        return wanted && inForce().flatMap(Goal::settings).isPresent() && !isBypassed();
    }

    private boolean isStale(MapEntry entry) {
        boolean brief = Snapshot.of(entry.value()).is(Stat.CLOSED) || Snapshot.withData(entry.value()).isEmpty();
        Duration timeout = brief ? Settings.LINGER : config.idleTimeout();
        return clock.getAsLong() - lastSeenMillis(entry) > timeout.toMillis();
    }

    private static long lastSeenMillis(MapEntry entry) {
        return Snapshot.of(entry.value()).get(Stat.LAST_SEEN_NS) / 1_000_000;
    }

    private MapAccess map(String name) {
        return device.map(DapperProgram.INSTANCE, name);
    }

    private <T> CompletableFuture<Void> then(CompletableFuture<T> answer, Consumer<T> action) {
        return answer.thenAcceptAsync(action, this::onThread);
    }

    SwitchState state() {
        return new SwitchState(id(), progress(), detail().orElse(""), polled,
            polled ? OneTable.capacity() : DapperProgram.capacity(), Duration.ofMillis(intervalMillis()), connections,
            records, totals, polled ? OFF_WHEN_POLLED : List.of());
    }
}
