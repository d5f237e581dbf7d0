package org.oko.dapper.core.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One judged interval. Times are in microseconds, but for the first two, and sizes in bytes.
 *
 * @param duration the active time. In a sample that was merged from others, there may be pauses besides
 * @param goodputBytes what was acknowledged
 * @param receiveWindow -1 if its scale is unknown
 * @param rtt 0 without a sample
 * @param bytes the new data that was sent, in that many {@code segments}
 * @param waits those for the answers that the sender began, if it is the server
 */
public record Sample(long startMillis, long endMillis, long duration, Verdict verdict, boolean slow, long goodputBytes,
        long flight, long congestionWindow, long receiveWindow, long rtt, long retransmissions, long zeroWindows,
        long bytes, long segments, List<Wait> waits) {
    /** Less than this between two samples is rounding, or a pause of the other end within one interval. */
    private static final long SHORTEST_GAP_MILLIS = 1000;

    /** Release 1.0 knew neither the start nor the waits. */
    public Sample {
        startMillis = startMillis == 0 ? endMillis - duration / 1000 : startMillis;
        waits = waits == null ? List.of() : List.copyOf(waits);
    }

    /** A time in which nothing moved. */
    public static Sample standstill(long startMillis, long endMillis, Verdict verdict) {
        return new Sample(startMillis, endMillis, 1000 * Math.max(0, endMillis - startMillis), verdict, true, 0, 0, 0,
            -1, 0, 0, 0, 0, 0, List.of());
    }

    /** The mean from the start to the end, so that a chart's area is the data. */
    public long goodputBps() {
        return Math.round(8e6 * Interval.ratio(goodputBytes, Math.max(duration, 1000 * (endMillis - startMillis - 1))));
    }

    /** Whether the flow was inactive, or not recorded, for a time between an earlier sample and this one. */
    public boolean followsGap(Sample earlier) {
        return startMillis - earlier.endMillis >= SHORTEST_GAP_MILLIS;
    }

    /** Merges neighbours until there are at most that many. The longest gaps stay gaps. */
    public static List<Sample> thin(List<Sample> samples, int most) {
        if (samples.size() <= most) {
            return new ArrayList<>(samples);
        }
        Set<Integer> cuts = IntStream.range(1, samples.size())
            .filter(at -> samples.get(at).followsGap(samples.get(at - 1))).boxed()
            .sorted(Comparator.comparingLong(at -> samples.get(at - 1).endMillis - samples.get(at).startMillis))
            .limit(most / 2).collect(Collectors.toSet());
        int group = Math.ceilDiv(samples.size(), most - cuts.size());
        List<Sample> thinned = new ArrayList<>();
        for (int from = 0, to = 1; from < samples.size(); to++) {
            if (to == samples.size() || to - from == group || cuts.contains(to)) {
                thinned.add(merge(samples.subList(from, to)));
                from = to;
            }
        }
        return thinned;
    }

    private static Sample merge(List<Sample> parts) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        return new Sample(parts.getFirst().startMillis, parts.getLast().endMillis, sum(parts, Sample::duration),
            Tally.of(parts).verdict(), parts.stream().anyMatch(Sample::slow), sum(parts, Sample::goodputBytes),
            mean(parts, Sample::flight), mean(parts, Sample::congestionWindow), mean(parts, Sample::receiveWindow),
            mean(parts.stream().filter(part -> part.rtt > 0).toList(), Sample::rtt),
            sum(parts, Sample::retransmissions), sum(parts, Sample::zeroWindows), sum(parts, Sample::bytes),
            sum(parts, Sample::segments), meanWait(parts));
    }

    private static List<Wait> meanWait(List<Sample> parts) {
        List<Wait> all = parts.stream().flatMap(part -> part.waits.stream()).toList();
        int answers = all.stream().mapToInt(Wait::answers).sum();
        return answers == 0 ? List.of()
            : List.of(new Wait(all.stream().mapToLong(wait -> wait.micros() * wait.answers()).sum() / answers,
                answers));
    }

    private static long sum(List<Sample> parts, ToLongFunction<Sample> figure) {
        return parts.stream().mapToLong(figure).sum();
    }

    private static long mean(List<Sample> parts, ToLongFunction<Sample> figure) {
        double total = parts.stream().mapToDouble(part -> (double) figure.applyAsLong(part) * part.duration).sum();
        return Math.round(total / Math.max(1, sum(parts, Sample::duration)));
    }
}
