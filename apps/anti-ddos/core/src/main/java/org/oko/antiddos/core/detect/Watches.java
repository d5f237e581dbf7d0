package org.oko.antiddos.core.detect;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oko.antiddos.core.detect.FloodWatch.Finding;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Tactic;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.pattern.Term.Key;
import org.oko.p0f.Database;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;

/** Everything that watches one service's samples. */
public final class Watches {
    private final SynWatch syns;
    private final TrafficMeter meter = new TrafficMeter();
    private final FloodWatch inbound = new FloodWatch(false, meter);
    private final FloodWatch outbound = new FloodWatch(true, meter);
    private final List<Sample> idlers = new ArrayList<>();

    public Watches(Database systems, Baseline baseline) {
        syns = new SynWatch(systems, baseline);
    }

    public SynWatch syns() {
        return syns;
    }

    public TrafficMeter meter() {
        return meter;
    }

    public FloodWatch of(boolean isOutbound) {
        return isOutbound ? outbound : inbound;
    }

    public void add(Sample sample) {
        if (sample.kind() == Kind.CONNECTION) {
            idlers.add(sample);
            return;
        }
        if (sample.kind() == Kind.SYN && !sample.outbound()) {
            syns.add(sample);
        }
        Facts.of(sample.frame()).map(facts -> new Seen(sample, facts)).ifPresent(seen -> {
            meter.add(seen);
            of(sample.outbound()).add(seen);
        });
    }

    /** The sampled packet of this flow was answered, or its SYN led to a connection. */
    public void answered(long flow, boolean isHandshake, long now) {
        if (isHandshake) {
            syns.completed(flow, now);
        }
        meter.answered(flow, now);
        inbound.answered(flow, now);
        outbound.answered(flow, now);
    }

    /** Says which packets have been dealt with. */
    public void cover(List<Remedy> remedies) {
        syns.cover(remedies);
        inbound.cover(remedies.stream().filter(remedy -> !remedy.isOutbound()).toList());
        outbound.cover(remedies.stream().filter(Remedy::isOutbound).toList());
    }

    /** The least packets a second that are a flood of this service. */
    public long leastFlood(Service service) {
        return service.thresholds().floodRate(service.response().allVectors() && meter.seesAnswers());
    }

    /** The floods of all but inbound SYNs. */
    public List<Finding> detect(Service service, double elsewhere) {
        List<Finding> found = new ArrayList<>(connectionFloods(service.thresholds().idleConnections()));
        found.addAll(inbound.detect(service.thresholds(), leastFlood(service), elsewhere));
        found.addAll(outbound.detect(service.thresholds(), leastFlood(service), 0));
        return found;
    }

    private List<Finding> connectionFloods(int limit) {
        Map<Pattern, List<Sample>> byPlace = new LinkedHashMap<>();
        idlers.stream().filter(sample -> sample.age() >= limit).forEach(sample -> Facts.of(sample.frame())
            .map(facts -> Pattern.of(new Term.Of(Family.TCP), new Term.Flags(Headers.SYN), new Term.Idle(limit),
                new Term.Prefix(Key.TO, IpPrefix.host(facts.destination())),
                Term.Span.of(Key.PORT, facts.destinationPort())))
            .ifPresent(place -> byPlace.computeIfAbsent(place, absent -> new ArrayList<>()).add(sample)));
        idlers.clear();
        return byPlace.entrySet().stream().map(place -> new Finding(Remedy.of(place.getKey(), 0, 0,
            "a source holds " + limit + " connections that it has never used; other sources are not touched",
            new Tactic(Tactic.Sparing.KNOWN, false, 0, place.getValue().getFirst().wireBytes())), place.getValue(),
            place.getValue().stream().mapToLong(Sample::weight).sum())).toList();
    }
}
