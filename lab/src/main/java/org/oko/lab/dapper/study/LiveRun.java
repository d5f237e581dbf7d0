package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.oko.app.history.Period;
import org.oko.app.stage.RunnerStage;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Query;
import org.oko.dapper.core.query.Sort;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.StageRunner;
import org.oko.pipeline.StageSpec;
import org.oko.tools.run.Folders;

/**
 * The live Dapper with its default settings, on switches that get recorded frames at their recorded times. So one run
 * of real connections can be watched from several places and through several taps.
 */
final class LiveRun {
    private static final int MAX_SAMPLES = 1000;
    /** Long enough for the controller to fetch the last intervals, and to notice what stands still. */
    private static final long AFTERWARDS = 4_000_000_000L;

    private final Dapper dapper;
    private long now;
    private long lastTick;

    private record Sighting(Tap.Frame frame, StageRunner device) {
    }

    private LiveRun(Path history, long startNanos) {
        now = startNanos;
        lastTick = startNanos;
        dapper = new Dapper(() -> now / 1_000_000, history, Runnable::run, Runnable::run);
    }

    /** Every flow that a search lists afterwards. The switches are named after their vantages. */
    static List<Detail> watch(Path folder, long startMillis, Tap tap, List<Vantage> vantages) throws IOException {
        Path history = Files.createTempDirectory(folder, "history");
        LiveRun run = new LiveRun(history, (startMillis - 1000) * 1_000_000);
        try {
            List<Sighting> all = new ArrayList<>();
            for (Vantage vantage : vantages) {
                StageRunner device = run.attach(vantage.name());
                tap.frames(vantage.capture(folder)).forEach(frame -> all.add(new Sighting(frame, device)));
            }
            all.sort(Comparator.comparingLong(sighting -> sighting.frame.time()));
            return run.play(all);
        } finally {
            run.dapper.stop().join();
            Folders.delete(history);
        }
    }

    private StageRunner attach(String id) {
        StageRunner runner = new StageRunner(StageSpec.EMPTY, () -> now);
        runner.onPush(push -> dapper.pushed(id, push.entries()));
        dapper.attach(new RunnerStage(id, Capabilities.EXTENDED.without(Capabilities.Feature.STAGES), runner));
        return runner;
    }

    private List<Detail> play(List<Sighting> sightings) {
        dapper.configure(Optional.of(Config.DEFAULT));
        byte[] buffer = new byte[1 << 17];
        for (Sighting sighting : sightings) {
            byte[] head = sighting.frame.head();
            advanceTo(sighting.frame.time());
            System.arraycopy(head, 0, buffer, 0, head.length);
            sighting.device.process(1, buffer, 0, sighting.frame.length());
        }
        advanceTo(now + AFTERWARDS);
        Filter all = new Filter(null, null, null, null, false, Period.ALWAYS);
        return dapper.list(new Query(all, Sort.BYTES, false, MAX_SAMPLES)).join().flows().stream()
            .map(flow -> dapper.flow(flow.id(), MAX_SAMPLES, null).join().orElseThrow()).toList();
    }

    private void advanceTo(long time) {
        while (lastTick + Dapper.TICK.toNanos() <= time) {
            lastTick += Dapper.TICK.toNanos();
            now = lastTick;
            dapper.tick();
        }
        now = time;
    }
}
