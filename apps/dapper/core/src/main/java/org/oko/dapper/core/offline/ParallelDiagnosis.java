package org.oko.dapper.core.offline;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.program.DapperProgram;
import org.oko.packet.mend.MendedCapture;

/**
 * Diagnoses a capture on several cores. The caller's thread reads it and deals the connections out to lanes, each with
 * a program of its own. Lanes and rounds do not depend on the machine, so neither do the results or their order.
 */
public final class ParallelDiagnosis implements AutoCloseable {
    /** A power of two. */
    private static final int LANES = 4;
    private static final int FRAMES_A_ROUND = 1 << 14;
    private static final int ROUNDS_UNDER_WAY = 8;
    private static final Comparator<Detail> BY_START =
        Comparator.comparingLong(flow -> flow.summary().figures().firstSeenMillis());

    private final ExecutorService workers = Executors.newFixedThreadPool(
        Math.min(LANES, Runtime.getRuntime().availableProcessors()),
        Thread.ofPlatform().name("oko-diagnose-", 0).daemon().factory());
    private final List<Lane> lanes = new ArrayList<>();
    private final Deque<Round> underWay = new ArrayDeque<>();
    private final Consumer<Detail> results;

    /** Its steps run one after another. Each yields the flows that ended in it. */
    private final class Lane {
        final List<Detail> ended = new ArrayList<>();
        final CompletableFuture<CaptureDiagnosis> diagnosis;
        CompletableFuture<?> lastStep;

        Lane(int maxSamples, long slowBelowBps) {
            diagnosis = CompletableFuture.supplyAsync(() -> new CaptureDiagnosis(
                NativeRunner.open().orElseGet(JvmRunner::new), maxSamples, slowBelowBps, ended::add), workers);
            lastStep = diagnosis;
        }

        CompletableFuture<List<Detail>> then(Consumer<CaptureDiagnosis> step) {
            CompletableFuture<List<Detail>> done = lastStep.thenApplyAsync(before -> {
                step.accept(diagnosis.join());
                List<Detail> flows = List.copyOf(ended);
                ended.clear();
                return flows;
            }, workers);
            lastStep = done;
            return done;
        }
    }

    private record Round(List<Batch> batches, List<CompletableFuture<List<Detail>>> ended) {
    }

    /** Loads what every diagnosis needs, for a caller that has other things to do meanwhile. */
    public static void prepare() {
        NativeRunner.open().orElseGet(JvmRunner::new).close();
    }

    /** Begins to load the program. The results come on the thread that calls {@link #read} and {@link #finish}. */
    public ParallelDiagnosis(int maxSamples, long slowBelowBps, Consumer<Detail> results) {
        this.results = results;
        for (int lane = 0; lane < LANES; lane++) {
            lanes.add(new Lane(maxSamples, slowBelowBps));
        }
    }

    /** Reads some more frames, and says whether it stopped before the end. */
    public boolean read(MendedCapture capture) throws IOException {
        List<Batch> batches = underWay.size() < ROUNDS_UNDER_WAY ? Stream.generate(Batch::new).limit(LANES).toList()
            : settle();
        try {
            return deal(capture, batches.toArray(Batch[]::new));
        } finally {
            underWay.add(new Round(batches, IntStream.range(0, LANES)
                .mapToObj(lane -> lanes.get(lane).then(diagnosis -> diagnosis.accept(batches.get(lane)))).toList()));
        }
    }

    private static boolean deal(MendedCapture capture, Batch[] batches) throws IOException {
        for (int read = 0; read < FRAMES_A_ROUND; read++) {
            if (!capture.next()) {
                return false;
            }
            if (capture.requireTcp()) {
                batches[(int) capture.connection() & LANES - 1].add(capture);
            }
        }
        return true;
    }

    /** Reports the flows that are left, and returns what did not fit the tables. */
    public List<DapperProgram.Totals> finish() {
        Queue<DapperProgram.Totals> totals = new ConcurrentLinkedQueue<>();
        underWay.add(new Round(List.of(),
            lanes.stream().map(lane -> lane.then(diagnosis -> totals.add(diagnosis.finish()))).toList()));
        while (!underWay.isEmpty()) {
            settle();
        }
        return List.copyOf(totals);
    }

    /** Waits for the oldest round, and returns its batches for reuse. */
    private List<Batch> settle() {
        Round round = underWay.remove();
        round.ended.stream().flatMap(flows -> flows.join().stream()).sorted(BY_START).forEach(results);
        return round.batches;
    }

    @Override
    public void close() {
        workers.shutdownNow();
    }
}
