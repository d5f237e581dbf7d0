package org.oko.dapper.core.live;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.History;
import org.oko.app.history.Period;
import org.oko.app.history.Retention;
import org.oko.app.stage.StageHandle;
import org.oko.app.stage.StageKeepers;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.history.Chunks;
import org.oko.dapper.core.history.Coverage;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.FlowPage;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Rollups;
import org.oko.dapper.core.query.Services;
import org.oko.pipeline.MapEntry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Dapper on one node. Any thread may call. One lock guards the table and the switches; the history belongs to the
 * disk executor, whose tasks are queued under that lock, so a sample is always in exactly one of the two.
 */
public final class Dapper {
    /** How often {@link #tick} is to be called. */
    public static final Duration TICK = Duration.ofSeconds(1);
    static final int MAX_NOTICES = 10;

    private static final Logger LOG = LoggerFactory.getLogger(Dapper.class);
    /** If the disk falls this many chunks behind, new ones are dropped and counted. */
    private static final int MAX_UNWRITTEN = 500_000;
    private static final long SAVE_COVERAGE_MILLIS = 30_000;

    private final LongSupplier clock;
    private final History<Detail> history;
    private final Coverage coverage;
    private final long lastRecordedMillis;
    private final Executor disk;
    private final Flows flows;
    private final StageKeepers<MeasurementKeeper> keepers;
    private boolean configKnown;
    private boolean recalled;
    private final Set<String> withKnocks = new HashSet<>();
    private @Nullable Config config;
    private Retention retention = Config.DEFAULT.retention();
    private int unwritten;
    private volatile long coverageSavedMillis;
    private long lostChunks;
    private volatile long historyBytes;

    /**
     * The state after a tick.
     *
     * @param overflows records that found the live table full
     * @param lostChunks pieces of history that could not be written
     */
    public record Report(List<SwitchState> switches, Overview overview, List<Summary> newlySlow, long overflows,
            long lostChunks, long historyBytes) {
    }

    /** The clock gives milliseconds since the epoch. Each executor must run one task at a time, in order. */
    public Dapper(LongSupplier clock, Path folder, Executor disk, Executor thread) {
        this.clock = clock;
        history = new History<>(folder, Chunks.FORMAT);
        coverage = new Coverage(folder, history.bytes() > 0, clock.getAsLong());
        lastRecordedMillis = coverage.endMillis();
        this.disk = disk;
        flows = new Flows(clock.getAsLong());
        keepers = new StageKeepers<>(clock, task -> thread.execute(() -> {
            synchronized (this) {
                task.run();
            }
        }), () -> { });
    }

    /** Empty takes Dapper off the switches. Until the first call they are left as they are. */
    public synchronized void configure(Optional<Config> wanted) {
        if (lastRecordedMillis > 0 && !recalled) {
            recalled = wanted.isPresent();
            wanted.ifPresent(this::recall);
        }
        configKnown = true;
        config = wanted.orElse(null);
        wanted.ifPresent(present -> retention = present.retention());
        keepers.all().forEach(keeper -> keeper.configure(wanted));
        keepers.replan();
    }

    /** A flow that was silent for longer than the timeout before the last process ended is gone from its switch. */
    private void recall(Config wanted) {
        Period lately = new Period(Math.max(0, lastRecordedMillis - wanted.idleTimeout().toMillis()), Long.MAX_VALUE);
        disk.execute(() -> {
            Map<Long, Tally> tallies = Search.lifetimes(history, lately);
            synchronized (this) {
                flows.recall(tallies);
            }
        });
    }

    public synchronized Optional<Config> config() {
        return Optional.ofNullable(config);
    }

    public synchronized void attach(StageHandle device) {
        MeasurementKeeper keeper = new MeasurementKeeper(device, new Denials(device, withKnocks), flows, clock);
        if (configKnown) {
            keeper.configure(config());
        }
        keepers.attach(keeper);
    }

    public synchronized void detach(String id) {
        keepers.detach(id);
    }

    /** Takes the records that a switch pushed from one of its queues. */
    public synchronized void pushed(String id, List<MapEntry> records) {
        keepers.find(id).ifPresent(keeper -> keeper.pushed(records));
    }

    public synchronized Report tick() {
        List<MeasurementKeeper> active = config == null ? List.of() : keepers.all();
        Map<String, Long> intervals = new HashMap<>();
        for (MeasurementKeeper keeper : active) {
            if (!keeper.isBypassed()) {
                intervals.put(keeper.id(), keeper.intervalMillis());
            }
            if (keeper.isWatching()) {
                coverage.watching(keeper.id(), clock.getAsLong());
            }
        }
        List<Detail> chunks = new ArrayList<>();
        Map<String, Flows.Census> census =
            flows.age(clock.getAsLong(), config().orElse(Config.DEFAULT), intervals, chunks::add);
        if (configKnown) {
            store(chunks);
        }
        census.forEach((id, found) -> {
            if (!intervals.containsKey(id)) {
                found.quiet.forEach(row -> flows.settle(row, clock.getAsLong()));
            }
        });
        active.forEach(keeper -> keeper.count(census.getOrDefault(keeper.id(), new Flows.Census())));
        keepers.replan();
        keepers.tick();
        if (configKnown && config == null && keepers.all().stream().allMatch(MeasurementKeeper::isClear)) {
            keepers.all().forEach(MeasurementKeeper::retire);
        }
        return new Report(active.stream().map(MeasurementKeeper::state).toList(), flows.table.overview(),
            flows.takeNewlySlow(), flows.overflows(), lostChunks, historyBytes);
    }

    private void store(List<Detail> chunks) {
        if (unwritten > MAX_UNWRITTEN) {
            lostChunks += chunks.size();
            return;
        }
        unwritten += chunks.size();
        long now = clock.getAsLong();
        Retention bounds = retention;
        disk.execute(() -> {
            boolean written = false;
            try {
                history.append(chunks, now, bounds);
                historyBytes = history.bytes();
                written = true;
                if (Math.abs(now - coverageSavedMillis) >= SAVE_COVERAGE_MILLIS) {
                    coverageSavedMillis = now;
                    coverage.forgetBefore(history.keptSince(now, bounds));
                    coverage.save();
                }
            } catch (IOException e) {
                LOG.warn("Dapper cannot keep its history: {}", e.getMessage());
            } finally {
                finishWrite(chunks.size(), written);
            }
        });
    }

    private synchronized void finishWrite(int chunks, boolean written) {
        unwritten -= chunks;
        lostChunks += written ? 0 : chunks;
    }

    public synchronized Overview overview() {
        return flows.table.overview();
    }

    public synchronized CompletableFuture<FlowPage> list(Query query) {
        return query.filter().period() == null ? CompletableFuture.completedFuture(flows.table.page(query))
            : search(query.filter()).thenApply(found -> FlowPage.of(found.flows(), query, found.cutShort()));
    }

    public synchronized CompletableFuture<Rollups> rollups(Rollups.Request request) {
        if (request.filter().period() != null) {
            return search(request.filter())
                .thenApply(found -> Rollups.of(request.by(), found.flows(), found.cutShort()));
        }
        List<Summary> live = flows.table.select(request.filter());
        return CompletableFuture.supplyAsync(() -> Rollups.of(request.by(), live, false), disk);
    }

    public synchronized CompletableFuture<Services> services(Services.Request request) {
        List<Detail> recent = recent(request.filter());
        return CompletableFuture.supplyAsync(() -> Search.services(history, recent, request), disk);
    }

    /** The times of the filter's period in which this node watched the filter's switch, or any. */
    public List<Period> recorded(Filter filter) {
        return coverage.recorded(Objects.requireNonNull(filter.period()), filter.place());
    }

    private List<Detail> recent(Filter filter) {
        return flows.table.rows().stream().filter(row -> filter.matches(row.flow.ends())).map(LiveFlow::detail)
            .toList();
    }

    private CompletableFuture<Search.Found> search(Filter filter) {
        List<Detail> recent = recent(filter);
        return CompletableFuture.supplyAsync(() -> Search.byPeriod(history, recent, filter), disk);
    }

    /** One flow, live or finished, with at most that many samples, and as it was in the period if there is one. */
    public synchronized CompletableFuture<Optional<Detail>> flow(long id, int maxSamples, @Nullable Period period) {
        Optional<Detail> recent = Optional.ofNullable(flows.table.get(id)).map(LiveFlow::detail);
        return CompletableFuture.supplyAsync(() -> Search.byId(history, recent, id, maxSamples, period), disk);
    }

    /** Writes what is in memory to the history, and closes that. The switches keep their rules. */
    public synchronized CompletableFuture<Void> stop() {
        keepers.close();
        List<Detail> chunks = new ArrayList<>();
        flows.archiveAll(clock.getAsLong(), chunks::add);
        if (!chunks.isEmpty()) {
            store(chunks);
        }
        return CompletableFuture.runAsync(coverage::save, disk).thenRun(history::close);
    }
}
