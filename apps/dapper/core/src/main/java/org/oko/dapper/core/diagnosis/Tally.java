package org.oko.dapper.core.diagnosis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** How a flow's time divides among causes. Times are in microseconds. */
public record Tally(List<Part> parts, long slowTime, long goodputBytes, Amounts amounts) {
    public static final Tally EMPTY = new Tally(List.of(), 0, 0, Amounts.NONE);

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
        amounts = Objects.requireNonNullElse(amounts, Amounts.NONE);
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
            sample.slow() ? sample.duration() : 0, sample.goodputBytes(), Amounts.of(sample)));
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
        return new Tally(sum, slowTime + other.slowTime, goodputBytes + other.goodputBytes,
            amounts.plus(other.amounts));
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
        // A connection that is turned away at once has a verdict and no time.
        Limit longest = parts.size() == 1 ? parts.getFirst().cause.limit() : Limit.UNKNOWN;
        for (Limit limit : Limit.values()) {
            longest = time(limit) > time(longest) ? limit : longest;
        }
        return longest;
    }

    /** The longest cause of the longest limit. */
    public Verdict verdict() {
        Limit limit = limit();
        return parts.stream().filter(part -> part.cause.limit() == limit).max(Comparator.comparingLong(Part::time))
            .map(this::verdict).orElse(Verdict.NONE);
    }

    /** A share of the segments is no mean over time: a few timeouts take most of that. */
    private Verdict verdict(Part part) {
        boolean repeats = (part.cause == Cause.LOSS || part.cause == Cause.OUTAGE_BEHIND) && amounts.segments() > 0;
        return new Verdict(part.cause, Math.round(repeats
            ? 1e4 * amounts.retransmissions() / (amounts.retransmissions() + amounts.segments()) : part.first),
            Math.round(part.second));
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
