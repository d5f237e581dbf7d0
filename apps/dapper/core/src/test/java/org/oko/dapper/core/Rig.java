package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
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

/** Dapper and some switches in one thread, on a clock that the frames move. */
final class Rig implements AutoCloseable {
    private final Path folder;
    private final List<Device> devices = new ArrayList<>();
    private long now = Script.EPOCH_MILLIS * 1_000_000;
    private long lastTick = now;

    Dapper dapper;
    Dapper.Report report;
    int pushes;
    int dropped;

    private final class Device implements StageHandle {
        final StageRunner runner = new StageRunner(StageSpec.EMPTY, () -> now);
        final String id = "openflow:" + (devices.size() + 1);
        final Capabilities capabilities;

        Device(Capabilities capabilities) {
            this.capabilities = capabilities;
            runner.onPush(push -> {
                pushes += push.entries().isEmpty() ? 0 : 1;
                dapper.pushed(id, push.entries());
            });
        }

        @Override
        public String id() {
            return id;
        }

        /** It runs a single stage. */
        @Override
        public Capabilities capabilities() {
            return capabilities.without(Capabilities.Feature.STAGES);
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

        @Override
        public Runnable subscribe(String instance, String map, Duration interval, Consumer<List<MapEntry>> listener) {
            throw new UnsupportedOperationException("Dapper hears every push of its stage");
        }
    }

    Rig(Path folder, Capabilities capabilities, Config config) {
        this(folder, capabilities, config, 1);
    }

    Rig(Path folder, Capabilities capabilities, Config config, int switches) {
        this.folder = folder;
        while (devices.size() < switches) {
            devices.add(new Device(capabilities));
        }
        start(config);
    }

    void start(Config config) {
        dapper = new Dapper(this::millis, folder, Runnable::run, Runnable::run);
        devices.forEach(dapper::attach);
        dapper.configure(Optional.of(config));
    }

    /** Stops Dapper, and starts it again after that time. */
    void restartAfter(long seconds) {
        dapper.stop();
        now += seconds * 1_000_000_000;
        lastTick = now;
        start(Config.DEFAULT);
    }

    long millis() {
        return now / 1_000_000;
    }

    /** Time never goes back here, so scripts that overlap in time run one after the other, at once. */
    void play(Script script) {
        script.play((frame, time) -> show(0, frame, time));
    }

    void show(int device, byte[] frame, long time) {
        advanceTo(time);
        dropped += devices.get(device).runner.process(frame) ? 0 : 1;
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

    /** The one live flow from the server. */
    Summary download() {
        List<Summary> downloads = list(Filter.LIVE).stream().filter(flow -> flow.ends().senderIsServer()).toList();
        assertThat(downloads).hasSize(1);
        return downloads.getFirst();
    }

    MapAccess map(String name) {
        return devices.getFirst().map(DapperProgram.INSTANCE, name);
    }

    @Override
    public void close() {
        dapper.stop();
    }
}
