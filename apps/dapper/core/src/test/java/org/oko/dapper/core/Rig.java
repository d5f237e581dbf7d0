package org.oko.dapper.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.oko.app.stage.RunnerStage;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Sort;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.MapAccess;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;

/** Dapper and some switches in one thread, on a clock that the frames move. */
final class Rig implements AutoCloseable {
    private final Path folder;
    private final List<RunnerStage> devices = new ArrayList<>();
    private long now = Script.EPOCH_MILLIS * 1_000_000;
    private long lastTick = now;

    Dapper dapper;
    Dapper.Report report;
    int pushes;
    int dropped;

    Rig(Path folder, Capabilities capabilities, Config config) {
        this(folder, capabilities, config, 1);
    }

    Rig(Path folder, Capabilities capabilities, Config config, int switches) {
        this.folder = folder;
        while (devices.size() < switches) {
            String id = "openflow:" + (devices.size() + 1);
            StageRunner runner = new StageRunner(StageSpec.EMPTY, () -> now);
            runner.onPush(push -> {
                pushes += push.entries().isEmpty() ? 0 : 1;
                dapper.pushed(id, push.entries());
            });
            devices.add(new RunnerStage(id, capabilities.without(Capabilities.Feature.STAGES), runner));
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
        dropped += devices.get(device).runner().process(frame) ? 0 : 1;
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
