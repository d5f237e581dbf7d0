package org.oko.dapper.core.offline;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Flow;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.dapper.core.program.Settings;
import org.oko.dapper.core.program.Snapshot;
import org.oko.packet.CaptureReader;
import org.oko.packet.mend.MendedCapture;
import org.oko.packet.mend.Mending;

/** Diagnoses frames on their own clock, tracking everything in full. A flow is reported once it is over. */
public final class CaptureDiagnosis {
    /** Longer than the two hours between TCP's usual keep-alives. */
    private static final Duration IDLE_TIMEOUT = Duration.ofHours(3);
    private static final Settings SETTINGS =
        new Settings(Duration.ofSeconds(1), Duration.ofSeconds(1), IDLE_TIMEOUT, 0, List.of());
    private static final long CHORE_NANOS = Settings.LINGER.toNanos();
    private static final long SWEEP_NANOS = IDLE_TIMEOUT.toNanos() / 2;

    private final Runner program;
    private final int maxSamples;
    private final long slowBelowBps;
    private final Consumer<Detail> results;
    private final Map<Long, Followed> flows = new LinkedHashMap<>();
    private long now;
    private long lastChores;
    private long lastSweep;

    private static final class Followed {
        final Flow flow;
        List<Sample> samples = new ArrayList<>();

        Followed(Flow flow) {
            this.flow = flow;
        }
    }

    /** Keeps up to {@code maxSamples} samples of each flow, which may be none. */
    public CaptureDiagnosis(int maxSamples, long slowBelowBps, Consumer<Detail> results) {
        this(new JvmRunner(), maxSamples, slowBelowBps, results);
    }

    CaptureDiagnosis(Runner program, int maxSamples, long slowBelowBps, Consumer<Detail> results) {
        this.program = program;
        this.maxSamples = maxSamples;
        this.slowBelowBps = slowBelowBps;
        this.results = results;
        DapperProgram.entries(SETTINGS).forEach((map, entries) -> entries.forEach(entry -> program.put(map, entry)));
    }

    /** The frames of a capture as a diagnosis needs them. */
    public static MendedCapture mend(CaptureReader capture) {
        return new MendedCapture(capture, Set.of(Mending.TIME, Mending.TUNNELS, Mending.COPIES, Mending.HEADERS_ONLY));
    }

    /** Reads up to that many more frames as they are in the file, and says whether it stopped before the end. */
    public boolean read(CaptureReader capture, long frames) throws IOException {
        for (long read = 0; read < frames; read++) {
            if (!capture.next()) {
                return false;
            }
            accept(capture.timeNanos(), capture.buffer(), capture.offset(), capture.capturedLength());
        }
        return true;
    }

    public void accept(long timeNanos, byte[] frame, int offset, int length) {
        accept(Batch.of(timeNanos, frame, offset, length));
    }

    /** Leaves the batch empty. */
    void accept(Batch batch) {
        for (int next = 0; next < batch.count;) {
            if (isChoreTime(batch.times[next])) {
                doChores(batch.times[next]);
            }
            int end = next + 1;
            while (end < batch.count && !isChoreTime(batch.times[end])) {
                end++;
            }
            while (next < end) {
                next = program.run(batch, next, end);
                drain();
            }
            now = batch.times[end - 1];
        }
        batch.clear();
    }

    private boolean isChoreTime(long timeNanos) {
        return Math.abs(timeNanos - lastChores) > CHORE_NANOS;
    }

    /** How many flows are held in memory. */
    public int openFlows() {
        return flows.size();
    }

    /** Reports the flows that are left, and returns what did not fit the tables. Nothing may follow. */
    public DapperProgram.Totals finish() {
        drain();
        sweep();
        flows.values().forEach(this::report);
        flows.clear();
        List<byte[]> totals = new ArrayList<>();
        program.forEach(DapperProgram.TOTALS, totals::add);
        program.close();
        return DapperProgram.Totals.of(totals.getFirst());
    }

    /** Runs before the clock moves, because an entry that expires takes its last interval with it. */
    private void doChores(long next) {
        drain();
        if (Math.abs(next - lastSweep) > SWEEP_NANOS) {
            sweep();
            lastSweep = next;
        }
        for (Iterator<Followed> all = flows.values().iterator(); all.hasNext();) {
            Followed followed = all.next();
            Duration timeout = followed.flow.isClosed() ? Settings.LINGER.multipliedBy(2) : IDLE_TIMEOUT;
            if (now / 1_000_000 - followed.flow.lastSeenMillis() > timeout.toMillis() + 1) {
                report(followed);
                all.remove();
            }
        }
        lastChores = next;
    }

    private void drain() {
        DapperProgram.QUEUES.forEach(queue -> program.drain(queue, this::take));
    }

    private void sweep() {
        DapperProgram.TABLES.forEach(table -> program.forEach(table, this::take));
    }

    private void take(byte[] value) {
        for (Snapshot snapshot : Snapshot.withData(value)) {
            Followed followed =
                flows.computeIfAbsent(snapshot.identity(""), id -> new Followed(new Flow("", snapshot)));
            followed.flow.advance(snapshot, 0, slowBelowBps).filter(sample -> maxSamples > 0).ifPresent(sample -> {
                followed.samples.add(sample);
                if (followed.samples.size() > 16 * maxSamples) {
                    followed.samples = Sample.thin(followed.samples, 8 * maxSamples);
                }
            });
        }
    }

    private void report(Followed followed) {
        results.accept(new Detail(followed.flow.summary().withLive(false),
            Sample.thin(followed.samples, Math.max(1, maxSamples))));
    }
}
