package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.history.History;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Opening;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.diagnosis.Tally;
import org.oko.dapper.core.history.Chunks;
import org.oko.dapper.core.query.Filter;
import org.oko.dapper.core.query.Services;

/** Puts flows together from their chunks in the history and their recent samples in memory. */
final class Search {
    /** A search that meets more flows than this stops with the newest. */
    private static final int MAX_FLOWS = 200_000;
    private static final int MAX_CHUNKS = 2_000_000;
    private static final int MAX_SAMPLES_IN_MEMORY = 100_000;

    private Search() {
    }

    record Found(List<Summary> flows, boolean cutShort) {
    }

    static Found byPeriod(History<Detail> history, List<Detail> recent, Filter filter) {
        Period period = Objects.requireNonNull(filter.period());
        Map<Long, Summary> flows = new HashMap<>();
        boolean complete = scan(history, recent, filter, chunk -> {
            chunk.within(period).ifPresent(part -> flows.merge(part.id(), part, Summary::plus));
            return flows.size() < MAX_FLOWS;
        });
        recent.stream().map(Detail::summary).filter(Summary::live)
            .forEach(live -> flows.computeIfPresent(live.id(), (id, flow) -> flow.withLive(true)));
        return new Found(flows.values().stream().filter(flow -> filter.matches(flow.tally().limit(), flow.slow(),
            flow.figures().opening() != Opening.OPEN)).toList(), !complete);
    }

    static Services services(History<Detail> history, List<Detail> recent, Services.Request request) {
        Services.Builder services = new Services.Builder(request);
        int[] chunks = {0};
        return services.build(
            !scan(history, recent, request.filter(), chunk -> services.add(chunk) && ++chunks[0] < MAX_CHUNKS));
    }

    /** Visits the newest first, and returns whether the visitor went on to the end. */
    private static boolean scan(History<Detail> history, List<Detail> recent, Filter filter,
            Predicate<Detail> visitor) {
        Predicate<Detail> once = chunk -> !filter.admits(chunk.summary().route().secondary()) || visitor.test(chunk);
        return recent.stream().allMatch(once) && history.scan(Objects.requireNonNull(filter.period()),
            stored -> filter.matches(Chunks.readEnds(stored)), once);
    }

    /** The lifetime shares of the flows that were last written in a period. */
    static Map<Long, Tally> lifetimes(History<Detail> history, Period period) {
        Map<Long, Tally> tallies = new HashMap<>();
        history.scan(period, stored -> true, chunk -> {
            tallies.putIfAbsent(chunk.summary().id(), chunk.summary().tally());
            return tallies.size() < Flows.MAX_FLOWS;
        });
        return tallies;
    }

    /** The series is always whole. With a period in which the flow was active, the summary is of that. */
    static Optional<Detail> byId(History<Detail> history, Optional<Detail> recent, long id, int maxSamples,
            @Nullable Period period) {
        List<Summary> life = new ArrayList<>();
        List<Summary> part = new ArrayList<>();
        List<Sample> samples = new ArrayList<>();
        Consumer<Detail> add = chunk -> {
            if (period != null) {
                chunk.within(period).ifPresent(within -> join(part, within));
            }
            samples.addAll(chunk.samples());
            if (samples.size() > MAX_SAMPLES_IN_MEMORY) {
                List<Sample> thinned = Sample.thin(samples, MAX_SAMPLES_IN_MEMORY / 2);
                samples.clear();
                samples.addAll(thinned);
            }
        };
        history.read(id, add.andThen(chunk -> join(life, chunk.summary().over(chunk.samples(), null))));
        recent.ifPresent(add);
        boolean live = recent.filter(detail -> detail.summary().live()).isPresent();
        return part.stream().findAny().map(within -> within.withLive(live)).or(() -> recent.map(Detail::summary))
            .or(() -> life.stream().findAny()).map(summary -> new Detail(summary, Sample.thin(samples, maxSamples)));
    }

    private static void join(List<Summary> sum, Summary stretch) {
        sum.add(sum.isEmpty() ? stretch : sum.removeFirst().plus(stretch));
    }
}
