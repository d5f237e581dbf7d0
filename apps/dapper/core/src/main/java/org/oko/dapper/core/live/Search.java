package org.oko.dapper.core.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.oko.app.history.History;
import org.oko.app.history.Period;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Sample;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.history.Chunks;
import org.oko.dapper.core.query.Filter;

/** Puts flows together from their chunks in the history and their recent samples in memory. */
final class Search {
    /** A search that meets more flows than this stops with the newest. */
    private static final int MAX_FLOWS = 200_000;
    private static final int MAX_SAMPLES_IN_MEMORY = 100_000;

    private Search() {
    }

    record Found(List<Summary> flows, boolean cutShort) {
    }

    static Found byPeriod(History<Detail> history, List<Detail> recent, Filter filter) {
        Period period = Objects.requireNonNull(filter.period());
        Map<Long, Summary> flows = new HashMap<>();
        Consumer<Detail> add =
            chunk -> chunk.within(period).ifPresent(part -> flows.merge(part.id(), part, Summary::plus));
        recent.forEach(add);
        boolean complete = history.scan(period, stored -> filter.matches(Chunks.readEnds(stored)), chunk -> {
            add.accept(chunk);
            return flows.size() < MAX_FLOWS;
        });
        recent.stream().map(Detail::summary).filter(Summary::live)
            .forEach(live -> flows.computeIfPresent(live.id(), (id, flow) -> flow.withLive(true)));
        return new Found(flows.values().stream().filter(flow -> filter.matches(flow.tally().limit(), flow.slow()))
            .toList(), !complete);
    }

    static Optional<Detail> byId(History<Detail> history, Optional<Detail> recent, long id, int maxSamples) {
        Map<Long, Summary> stored = new HashMap<>();
        List<Sample> samples = new ArrayList<>();
        history.read(id, chunk -> {
            stored.merge(id, chunk.summary(), Summary::plus);
            samples.addAll(chunk.samples());
            if (samples.size() > MAX_SAMPLES_IN_MEMORY) {
                List<Sample> thinned = Sample.thin(samples, MAX_SAMPLES_IN_MEMORY / 2);
                samples.clear();
                samples.addAll(thinned);
            }
        });
        recent.ifPresent(detail -> samples.addAll(detail.samples()));
        return recent.map(Detail::summary).or(() -> Optional.ofNullable(stored.get(id)))
            .map(summary -> new Detail(summary, Sample.thin(samples, maxSamples)));
    }
}
