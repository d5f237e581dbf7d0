package org.oko.dapper.core;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.oko.app.stage.StageHandle;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Sort;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

/** Dapper and a switch in one thread, on a clock that the frames move. */
final class Rig implements StageHandle, AutoCloseable {
    private final Capabilities capabilities;
    private final Path folder;
    private final StageRunner runner;
    private long now = Script.EPOCH_MILLIS * 1_000_000;
    private long lastTick = now;

    Dapper dapper;
    Dapper.Report report;
    int pushes;
    int dropped;

    Rig(Path folder, Capabilities capabilities, Config config) {
        this.folder = folder;
        this.capabilities = capabilities;
        runner = new StageRunner(new StageSpec(List.of(), List.of()), () -> now);
        runner.onPush(push -> {
            pushes += push.entries().isEmpty() ? 0 : 1;
            dapper.pushed(id(), push.entries());
        });
        start(config);
    }

    void start(Config config) {
        dapper = new Dapper(this::millis, folder, Runnable::run, Runnable::run);
        dapper.attach(this);
        dapper.configure(Optional.of(config));
    }

    long millis() {
        return now / 1_000_000;
    }

    /** Time never goes back here, so scripts that overlap in time run one after the other, at once. */
    void play(Script script) {
        script.play((frame, time) -> {
            advanceTo(time);
            dropped += runner.process(frame) ? 0 : 1;
        });
    }

    void pass(long seconds) {
        advanceTo(now + seconds * 1_000_000_000);
    }

    private void advanceTo(long time) {
        while (lastTick + Dapper.TICK.toNanos() <= time) {
            lastTick += Dapper.TICK.toNanos();
            now = lastTick;
            report = dapper.tick();
        }
        now = Math.max(now, time);
    }

    List<Summary> list(Filter filter) {
        return dapper.list(new Query(filter, Sort.BYTES, true, 1000)).join().flows();
    }

    @Override
    public String id() {
        return "openflow:1";
    }

    @Override
    public Capabilities capabilities() {
        return capabilities;
    }

    @Override
    public CompletableFuture<?> declare(StageSpec stage) {
        runner.declare(stage);
        return CompletableFuture.completedFuture(stage);
    }

    @Override
    public MapAccess map(String instance, String name) {
        return runner.map(instance, name);
    }

    MapAccess map(String name) {
        return map(DapperProgram.INSTANCE, name);
    }

    @Override
    public Runnable subscribe(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
        throw new UnsupportedOperationException("Dapper hears every push of its stage");
    }

    @Override
    public void close() {
        dapper.stop();
    }
}
