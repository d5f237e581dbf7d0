package org.oko.dapper.core.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.oko.app.history.Period;

/** A flow with some of its samples, oldest first. */
public record Detail(Summary summary, List<Sample> samples) {
    public Detail {
        samples = List.copyOf(samples);
    }

    /** The flow as it was in a period, if it was active then. */
    public Optional<Summary> within(Period period) {
        List<Sample> part = samplesIn(period);
        return part.isEmpty() ? Optional.empty() : Optional.of(summary.over(part, period));
    }

    public List<Sample> samplesIn(Period period) {
        return samples.stream().filter(sample -> period.overlaps(sample.startMillis(), sample.endMillis())).toList();
    }

    /** Joins what two nodes know of one flow. */
    public Detail plus(Detail other, int maxSamples) {
        return new Detail(summary.plus(other.summary), Sample.thin(Stream.concat(samples.stream(),
            other.samples.stream()).sorted(Comparator.comparingLong(Sample::endMillis)).toList(), maxSamples));
    }
}
