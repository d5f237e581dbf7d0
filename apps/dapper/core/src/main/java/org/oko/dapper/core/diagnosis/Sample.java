package org.oko.dapper.core.diagnosis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * One judged interval. Times are in microseconds, but for {@code endMillis}, and sizes in bytes.
 *
 * @param receiveWindow -1 if its scale is unknown
 * @param rtt 0 without a sample
 */
public record Sample(long endMillis, long duration, Verdict verdict, boolean slow, long goodputBytes, long flight,
        long congestionWindow, long receiveWindow, long rtt, long retransmissions, long zeroWindows) {
    public long startMillis() {
        return endMillis - duration / 1000;
    }

    public long goodputBps() {
        return Math.round(8e6 * Interval.ratio(goodputBytes, duration));
    }

    /** Merges neighbours until there are at most that many. */
    public static List<Sample> thin(List<Sample> samples, int most) {
        int group = Math.max(1, Math.ceilDiv(samples.size(), most));
        List<Sample> thinned = new ArrayList<>();
        for (int from = 0; from < samples.size(); from += group) {
            thinned.add(merge(samples.subList(from, Math.min(samples.size(), from + group))));
        }
        return thinned;
    }

    private static Sample merge(List<Sample> parts) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        return new Sample(parts.getLast().endMillis, sum(parts, Sample::duration), Tally.of(parts).verdict(),
            parts.stream().anyMatch(Sample::slow), sum(parts, Sample::goodputBytes), mean(parts, Sample::flight),
            mean(parts, Sample::congestionWindow), mean(parts, Sample::receiveWindow),
            mean(parts.stream().filter(part -> part.rtt > 0).toList(), Sample::rtt),
            sum(parts, Sample::retransmissions), sum(parts, Sample::zeroWindows));
    }

    private static long sum(List<Sample> parts, ToLongFunction<Sample> figure) {
        return parts.stream().mapToLong(figure).sum();
    }

    private static long mean(List<Sample> parts, ToLongFunction<Sample> figure) {
        double total = parts.stream().mapToDouble(part -> (double) figure.applyAsLong(part) * part.duration).sum();
        return Math.round(total / Math.max(1, sum(parts, Sample::duration)));
    }
}
