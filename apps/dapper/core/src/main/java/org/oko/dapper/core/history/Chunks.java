package org.oko.dapper.core.history;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.h2.mvstore.DataUtils;
import org.oko.app.history.RecordFormat;
import org.oko.dapper.core.diagnosis.Cause;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.dapper.core.diagnosis.Figures;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.diagnosis.Verdict;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;

/**
 * The stored form of some samples of a flow, all in numbers of variable length. The ends come first, so that a search
 * can pass over a chunk without reading the rest.
 */
public final class Chunks implements RecordFormat<Detail> {
    public static final Chunks FORMAT = new Chunks();

    private static final Cause[] CAUSES = Cause.values();
    private static final int LONGEST_NUMBER = 10;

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
        byte[] place = ends.place().getBytes(StandardCharsets.UTF_8);
        ByteBuffer out = ByteBuffer.allocate(place.length + LONGEST_NUMBER * (32 + 16 * chunk.samples().size()));
        put(out, place.length);
        out.put(place);
        put(out, ends.src().high(), ends.src().low(), ends.sport(), ends.dst().high(), ends.dst().low(), ends.dport(),
            ends.vlan(), ends.senderIsServer() ? 1 : 0, flow.id(), flow.fullTracking() ? 1 : 0);
        Figures figures = flow.figures();
        put(out, figures.firstSeenMillis(), figures.lastSeenMillis(), figures.bytes(), figures.nearRtt(),
            figures.farRtt(), figures.reaction(), figures.mss(), figures.windowScale() + 1, figures.retransmissions(),
            figures.fastRetransmissions(), figures.timeoutRetransmissions(), figures.spuriousRetransmissions(),
            figures.reordered(), figures.duplicateAcks(), figures.zeroWindows());
        for (Sample sample : chunk.samples()) {
            Verdict verdict = sample.verdict();
            put(out, figures.lastSeenMillis() - sample.endMillis(), sample.duration(), verdict.cause().ordinal(),
                verdict.first(), verdict.second(), sample.slow() ? 1 : 0, sample.goodputBytes(), sample.flight(),
                sample.congestionWindow(), sample.receiveWindow() + 1, sample.rtt(), sample.retransmissions(),
                sample.zeroWindows());
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    public static Ends readEnds(ByteBuffer in) {
        byte[] place = new byte[(int) next(in)];
        in.get(place);
        return new Ends(new String(place, StandardCharsets.UTF_8), new IpAddress(next(in), next(in)), (int) next(in),
            new IpAddress(next(in), next(in)), (int) next(in), (int) next(in), next(in) == 1);
    }

    /** The summary's verdicts are those of the chunk's own samples. */
    @Override
    public Detail read(ByteBuffer in) {
        Ends ends = readEnds(in);
        long id = next(in);
        boolean full = next(in) == 1;
        Figures figures = new Figures(next(in), next(in), next(in), next(in), next(in), next(in), next(in),
            next(in) - 1, next(in), next(in), next(in), next(in), next(in), next(in), next(in));
        List<Sample> samples = new ArrayList<>();
        while (in.hasRemaining()) {
            samples.add(new Sample(figures.lastSeenMillis() - next(in), next(in),
                new Verdict(CAUSES[(int) next(in)], next(in), next(in)), next(in) == 1, next(in), next(in), next(in),
                next(in) - 1, next(in), next(in), next(in)));
        }
        return new Detail(
            new Summary(id, ends, false, full, figures, Tally.EMPTY, Verdict.NONE, 0, false).over(samples),
            samples);
    }

    private static void put(ByteBuffer out, long... numbers) {
        for (long number : numbers) {
            DataUtils.writeVarLong(out, number);
        }
    }

    private static long next(ByteBuffer in) {
        return DataUtils.readVarLong(in);
    }
}
