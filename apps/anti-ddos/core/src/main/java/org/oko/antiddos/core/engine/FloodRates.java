package org.oko.antiddos.core.engine;

import java.util.List;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.detect.Watches;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Traffic.Rate;

/**
 * The rates of a service's floods at one moment. What is dropped ahead of the sampler is told by its counter, and the
 * rest by samples. A flood is sampled until its drop is in force, and must not count twice in that second.
 */
record FloodRates(Watches watches, long now) {
    /** Of the floods that these mitigations of one vector are for. All the service's SYNs are one vector. */
    Rate of(List<Tracked> vector) {
        Remedy first = vector.getFirst().mitigation().remedy();
        if (first.isP0f()) {
            return Rate.of(Math.round(syns(vector)), first.tactic().frameBytes());
        }
        Rate counted = vector.stream().filter(tracked -> tracked.unsampledDrops().rate() > 0)
            .map(tracked -> rate(tracked, counted(tracked))).reduce(Rate.NONE, Rate::plus);
        Rate sampled = vector.stream().flatMap(tracked -> passing(tracked.mitigation().remedy()).stream()).distinct()
            .map(sample -> Rate.of(sample.weight(), sample.wireBytes())).reduce(Rate.NONE, Rate::plus);
        return counted.packets() >= sampled.packets() ? counted : sampled;
    }

    /** All inbound SYNs, given the service's mitigations. */
    double syns(List<Tracked> held) {
        List<Tracked> counting = held.stream()
            .filter(tracked -> tracked.mitigation().remedy().isP0f() && tracked.unsampledDrops().rate() > 0).toList();
        return Math.max(watches.syns().rate(now), counting.stream().mapToDouble(FloodRates::counted).sum()
            + watches.syns().rateApartFrom(counting.stream().map(one -> one.mitigation().remedy()).toList(), now));
    }

    /** What no sample shows of one direction's traffic. */
    static Rate unsampled(List<Tracked> held, boolean outbound) {
        return held.stream().filter(tracked -> tracked.mitigation().remedy().isOutbound() == outbound)
            .map(tracked -> rate(tracked, tracked.unsampledDrops().rate())).reduce(Rate.NONE, Rate::plus);
    }

    /** The unsolicited samples of the last second that a remedy without a p0f signature is about. */
    List<Sample> passing(Remedy remedy) {
        return watches.of(remedy.isOutbound()).passing(remedy.packets(), now);
    }

    private static Rate rate(Tracked tracked, double packets) {
        return Rate.of(packets, tracked.mitigation().remedy().tactic().frameBytes());
    }

    private static double counted(Tracked tracked) {
        return tracked.unsampledDrops().rate() + tracked.mitigation().remedy().rateLimit();
    }
}
