package org.oko.dapper.core.live;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.history.History;
import org.oko.dapper.core.history.Retention;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Page;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Rollups;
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

    private final LongSupplier clock;
    private final History history;
    private final Executor disk;
    private final Flows flows;
    private final Map<String, Watch> watches = new TreeMap<>();
    private boolean configKnown;
    private @Nullable Config config;
    private Retention retention = Config.DEFAULT.retention();
    private int unwritten;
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

    /** The clock gives milliseconds since the epoch. The executor must run one task at a time, in order. */
    public Dapper(LongSupplier clock, History history, Executor disk) {
        this.clock = clock;
        this.history = history;
        this.disk = disk;
        flows = new Flows(clock.getAsLong());
    }

    /** Empty takes Dapper off the switches. Until the first call they are left as they are. */
    public synchronized void configure(Optional<Config> wanted) {
        configKnown = true;
        config = wanted.orElse(null);
        wanted.ifPresent(present -> retention = present.retention());
        watches.values().forEach(this::apply);
    }

    public synchronized Optional<Config> config() {
        return Optional.ofNullable(config);
    }

    public synchronized void attach(Device device) {
        Watch watch = new Watch(device, flows, clock, task -> {
            synchronized (this) {
                task.run();
            }
        });
        watches.put(device.id(), watch);
        apply(watch);
    }

    public synchronized void detach(String id) {
        watches.remove(id);
    }

    private void apply(Watch watch) {
        if (config != null) {
            watch.apply(config);
        } else if (configKnown) {
            watch.clear();
        }
    }

    /** Takes the records that a switch pushed from one of its queues. */
    public synchronized void pushed(String id, List<MapEntry> records) {
        Watch watch = watches.get(id);
        if (watch != null) {
            watch.pushed(records);
        }
    }

    public synchronized Report tick() {
        Map<String, Watch> active = config == null ? Map.of() : watches;
        Map<String, Long> intervals = new HashMap<>();
        active.forEach((id, watch) -> intervals.put(id, watch.intervalMillis()));
        List<Detail> chunks = new ArrayList<>();
        Map<String, Flows.Census> census =
            flows.age(clock.getAsLong(), config().orElse(Config.DEFAULT), intervals, chunks::add);
        if (configKnown) {
            store(chunks);
        }
        census.forEach((id, found) -> {
            if (!active.containsKey(id)) {
                found.quiet.forEach(flows::settle);
            }
        });
        active.forEach((id, watch) -> watch.tick(census.getOrDefault(id, new Flows.Census())));
        return new Report(active.values().stream().map(Watch::state).toList(), flows.table.overview(),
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

    public synchronized CompletableFuture<Page> list(Query query) {
        return query.filter().period() == null ? CompletableFuture.completedFuture(flows.table.page(query))
            : search(query.filter()).thenApply(found -> Page.of(found.flows(), query, found.cutShort()));
    }

    public synchronized CompletableFuture<Rollups> rollups(Rollups.Request request) {
        if (request.filter().period() != null) {
            return search(request.filter())
                .thenApply(found -> Rollups.of(request.by(), found.flows(), found.cutShort()));
        }
        List<Summary> live = flows.table.select(request.filter());
        return CompletableFuture.supplyAsync(() -> Rollups.of(request.by(), live, false), disk);
    }

    private CompletableFuture<Search.Found> search(Filter filter) {
        List<Detail> recent = flows.table.rows().stream().filter(row -> filter.matches(row.flow.ends()))
            .map(LiveFlow::detail).toList();
        return CompletableFuture.supplyAsync(() -> Search.byPeriod(history, recent, filter), disk);
    }

    /** One flow, live or finished, with at most that many samples. */
    public synchronized CompletableFuture<Optional<Detail>> flow(long id, int maxSamples) {
        Optional<Detail> recent = Optional.ofNullable(flows.table.get(id)).map(LiveFlow::detail);
        return CompletableFuture.supplyAsync(() -> Search.byId(history, recent, id, maxSamples), disk);
    }

    /** Writes what is in memory to the history, and closes that. The switches keep their rules. */
    public synchronized CompletableFuture<Void> stop() {
        watches.clear();
        List<Detail> chunks = new ArrayList<>();
        flows.archiveAll(clock.getAsLong(), chunks::add);
        if (!chunks.isEmpty()) {
            store(chunks);
        }
        return CompletableFuture.runAsync(history::close, disk);
    }
}
