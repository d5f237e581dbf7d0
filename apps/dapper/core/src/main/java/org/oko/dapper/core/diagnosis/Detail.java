package org.oko.dapper.core.diagnosis;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A flow with some of its samples, oldest first. */
public record Detail(Summary summary, List<Sample> samples) {
    public Detail {
        samples = List.copyOf(samples);
    }

    /** Joins what two nodes know of one flow. */
    public Detail plus(Detail other, int maxSamples) {
        return new Detail(summary.plus(other.summary), Sample.thin(Stream.concat(samples.stream(),
            other.samples.stream()).sorted(Comparator.comparingLong(Sample::endMillis)).toList(), maxSamples));
    }
}
