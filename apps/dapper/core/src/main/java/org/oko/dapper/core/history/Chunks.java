package org.oko.dapper.core.history;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.WriteBuffer;
import org.oko.app.history.RecordFormat;
import org.oko.dapper.core.diagnosis.Amounts;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Opening;
import org.oko.dapper.core.diagnosis.Phases;
import org.oko.dapper.core.diagnosis.Route;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.dapper.core.diagnosis.Wait;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/**
 * The stored form of some samples of a flow, all in numbers of variable length. The ends come first, so that a search
 * can pass over a chunk without reading the rest.
 */
public final class Chunks implements RecordFormat<Detail> {
    public static final Chunks FORMAT = new Chunks();

    private static final Cause[] CAUSES = Cause.values();
    private static final Opening[] OPENINGS = Opening.values();
    /** The first format starts with the length of the switch's id, which is never this. */
    private static final long SECOND_FORMAT = 127;

    private Chunks() {
    }

    @Override
    public long startMillis(Detail chunk) {
        return chunk.samples().getFirst().startMillis();
    }

    @Override
    public long endMillis(Detail chunk) {
        return chunk.samples().getLast().endMillis();
    }

    @Override
    public boolean concerns(Detail chunk, IpPrefix prefix) {
        return prefix.contains(chunk.summary().ends().src()) || prefix.contains(chunk.summary().ends().dst());
    }

    @Override
    public OptionalLong id(Detail chunk) {
        return OptionalLong.of(chunk.summary().id());
    }

    @Override
    public byte[] write(Detail chunk) {
        Summary flow = chunk.summary();
        Ends ends = flow.ends();
        WriteBuffer out = new WriteBuffer(256 + 64 * chunk.samples().size());
        put(out, SECOND_FORMAT);
        put(out, ends.place());
        put(out, ends.src().high(), ends.src().low(), ends.sport(), ends.dst().high(), ends.dst().low(), ends.dport(),
            ends.vlan(), ends.senderIsServer() ? 1 : 0, ends.innerVlan(), flow.id(), flow.fullTracking() ? 1 : 0);
        Figures figures = flow.figures();
        Phases phases = figures.phases();
        put(out, figures.firstSeenMillis(), figures.lastSeenMillis(), figures.bytes(), figures.nearRtt(),
            figures.farRtt(), figures.reaction(), figures.mss(), figures.windowScale() + 1, figures.retransmissions(),
            figures.fastRetransmissions(), figures.timeoutRetransmissions(), figures.spuriousRetransmissions(),
            figures.reordered(), figures.duplicateAcks(), figures.zeroWindows(), figures.copies(),
            figures.firstSequence(), figures.opening().ordinal(), phases.connecting(), phases.serverWait(),
            phases.transfer(), phases.clientWait());
        write(out, flow.route());
        write(out, flow.tally());
        chunk.samples().forEach(sample -> write(out, sample, figures.lastSeenMillis()));
        return Arrays.copyOf(out.getBuffer().array(), out.position());
    }

    private static void write(WriteBuffer out, Route route) {
        put(out, route.sightings().size());
        for (Route.Sighting seen : route.sightings()) {
            put(out, seen.place());
            put(out, seen.nearRtt(), seen.nearFloor(), seen.farRtt(), seen.farFloor(), seen.lostBefore(),
                seen.lostBehind());
        }
        put(out, route.acksAt());
        put(out, route.secondary() ? 1 : 0);
    }

    private static void write(WriteBuffer out, Tally tally) {
        put(out, tally.parts().size());
        tally.parts().forEach(part ->
            put(out, part.cause().ordinal(), part.time(), Math.round(part.first()), Math.round(part.second())));
        Amounts amounts = tally.amounts();
        put(out, tally.slowTime(), tally.goodputBytes(), amounts.bytes(), amounts.segments(), amounts.retransmissions(),
            amounts.zeroWindows(), amounts.rtt(), amounts.rttTime());
    }

    private static void write(WriteBuffer out, Sample sample, long lastSeenMillis) {
        Verdict verdict = sample.verdict();
        put(out, lastSeenMillis - sample.endMillis(), sample.duration(), verdict.cause().ordinal(), verdict.first(),
            verdict.second(), sample.slow() ? 1 : 0, sample.goodputBytes(), sample.flight(), sample.congestionWindow(),
            sample.receiveWindow() + 1, sample.rtt(), sample.retransmissions(), sample.zeroWindows(), sample.bytes(),
            sample.segments(), sample.waits().size());
        sample.waits().forEach(wait -> put(out, wait.micros(), wait.answers()));
    }

    public static Ends readEnds(ByteBuffer in) {
        boolean second = isSecondFormat(in);
        if (second) {
            next(in);
        }
        Ends ends = new Ends(text(in), new IpAddress(next(in), next(in)), (int) next(in),
            new IpAddress(next(in), next(in)), (int) next(in), (int) next(in), next(in) == 1);
        return !second ? ends : new Ends(ends.place(), ends.src(), ends.sport(), ends.dst(), ends.dport(), ends.vlan(),
            (int) next(in), ends.senderIsServer());
    }

    private static boolean isSecondFormat(ByteBuffer in) {
        return next(in.duplicate()) == SECOND_FORMAT;
    }

    /** The summary's tally is that of the flow's life up to this chunk; in the first format, of the chunk alone. */
    @Override
    public Detail read(ByteBuffer in) {
        boolean second = isSecondFormat(in);
        Ends ends = readEnds(in);
        long id = next(in);
        boolean full = next(in) == 1;
        Figures figures = new Figures(next(in), next(in), next(in), next(in), next(in), next(in), next(in),
            next(in) - 1, next(in), next(in), next(in), next(in), next(in), next(in), next(in), second ? next(in) : 0,
            second ? next(in) : 0, second ? OPENINGS[(int) next(in)] : Opening.OPEN,
            second ? new Phases(next(in), next(in), next(in), next(in)) : Phases.UNKNOWN);
        Route route = second ? readRoute(in) : Route.UNKNOWN;
        Tally life = second ? readTally(in) : null;
        List<Sample> samples = new ArrayList<>();
        while (in.hasRemaining()) {
            samples.add(readSample(in, figures.lastSeenMillis(), second));
        }
        return new Detail(new Summary(id, ends, false, full, figures, life == null ? Tally.of(samples) : life,
            samples.getLast().verdict(), samples.getLast().goodputBps(), samples.stream().anyMatch(Sample::slow), route,
            null), samples);
    }

    private static Route readRoute(ByteBuffer in) {
        return new Route(list(in, () -> new Route.Sighting(text(in), next(in), next(in), next(in), next(in), next(in),
            next(in))), text(in), next(in) == 1);
    }

    private static Tally readTally(ByteBuffer in) {
        return new Tally(list(in, () -> new Tally.Part(CAUSES[(int) next(in)], next(in), next(in), next(in))), next(in),
            next(in), Amounts.withMeanRtt(next(in), next(in), next(in), next(in), next(in), next(in)));
    }

    private static Sample readSample(ByteBuffer in, long lastSeenMillis, boolean second) {
        long end = lastSeenMillis - next(in);
        long duration = next(in);
        Verdict verdict = new Verdict(CAUSES[(int) next(in)], next(in), next(in));
        boolean slow = next(in) == 1;
        long goodput = next(in);
        return new Sample(end - duration / 1000, end, duration, verdict, slow, goodput, next(in), next(in),
            next(in) - 1, next(in), next(in), next(in), second ? next(in) : goodput, second ? next(in) : 0,
            second ? list(in, () -> new Wait(next(in), (int) next(in))) : List.of());
    }

    private static <T> List<T> list(ByteBuffer in, Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        for (long left = next(in); left > 0; left--) {
            elements.add(element.get());
        }
        return elements;
    }

    private static void put(WriteBuffer out, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        out.putVarLong(bytes.length).put(bytes);
    }

    private static String text(ByteBuffer in) {
        byte[] bytes = new byte[(int) Math.min(next(in), in.remaining())];
        in.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static void put(WriteBuffer out, long... numbers) {
        for (long number : numbers) {
            out.putVarLong(number);
        }
    }

    private static long next(ByteBuffer in) {
        return DataUtils.readVarLong(in);
    }
}
