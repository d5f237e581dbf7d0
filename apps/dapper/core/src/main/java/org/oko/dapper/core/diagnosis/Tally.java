package org.oko.dapper.core.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How a flow's time divides among causes. Times are in microseconds. */
public record Tally(List<Part> parts, long slowTime, long goodputBytes) {
    public static final Tally EMPTY = new Tally(List.of(), 0, 0);

    /** The time of one cause, with the figures of its verdicts averaged over that time. */
    public record Part(Cause cause, long time, double first, double second) {
        Part plus(Part other) {
            double weight = Interval.ratio(other.time, time + other.time);
            return new Part(cause, time + other.time, first + (other.first - first) * weight,
                second + (other.second - second) * weight);
        }
    }

    public Tally {
        parts = List.copyOf(parts);
    }

    public static Tally of(List<Sample> samples) {
        Tally tally = EMPTY;
        for (Sample sample : samples) {
            tally = tally.plus(sample);
        }
        return tally;
    }

    public Tally plus(Sample sample) {
        Verdict verdict = sample.verdict();
        return plus(new Tally(List.of(new Part(verdict.cause(), sample.duration(), verdict.first(), verdict.second())),
            sample.slow() ? sample.duration() : 0, sample.goodputBytes()));
    }

    public Tally plus(Tally other) {
        List<Part> sum = new ArrayList<>(parts);
        for (Part part : other.parts) {
            int at = 0;
            while (at < sum.size() && sum.get(at).cause != part.cause) {
                at++;
            }
            if (at == sum.size()) {
                sum.add(part);
            } else {
                sum.set(at, sum.get(at).plus(part));
            }
        }
        return new Tally(sum, slowTime + other.slowTime, goodputBytes + other.goodputBytes);
    }

    public long time() {
        long time = 0;
        for (Part part : parts) {
            time += part.time;
        }
        return time;
    }

    public long time(Limit limit) {
        long time = 0;
        for (Part part : parts) {
            time += part.cause.limit() == limit ? part.time : 0;
        }
        return time;
    }

    public long goodputBps() {
        return Math.round(8e6 * Interval.ratio(goodputBytes, time()));
    }

    /** The limit with the most time. */
    public Limit limit() {
        Limit longest = Limit.UNKNOWN;
        for (Limit limit : Limit.values()) {
            longest = time(limit) > time(longest) ? limit : longest;
        }
        return longest;
    }

    /** The longest cause of the longest limit. */
    public Verdict verdict() {
        Limit limit = limit();
        return parts.stream().filter(part -> part.cause.limit() == limit).max(Comparator.comparingLong(Part::time))
            .map(part -> new Verdict(part.cause, Math.round(part.first), Math.round(part.second))).orElse(Verdict.NONE);
    }

    /** Rounded so that the four limits add up to 100. */
    public int percent(Limit limit) {
        long before = 0;
        for (Limit earlier : Limit.values()) {
            before += earlier.ordinal() < limit.ordinal() ? time(earlier) : 0;
        }
        return (int) (Math.round(100 * Interval.ratio(before + time(limit), time()))
            - Math.round(100 * Interval.ratio(before, time())));
    }
}
