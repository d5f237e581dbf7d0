package org.oko.vswitch.jvm;

import java.util.List;
import java.util.Map;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Field;
import org.oko.pipeline.classify.Classifier;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;

/** One flow table, laid out for lookups. Immutable. */
final class Table {
    static final Table EMPTY = new Table(List.of(), Map.of(), Map.of());

    /** A rule with everything that a packet needs of it one step away. */
    record Entry(Flow flow, @Nullable Filter filter, Counter counter, FlowAction[] actions, long metadata,
            long metadataMask, boolean runsStages, int nextTable) { }

    private final List<Flow> flows;
    private final Classifier classifier;
    private final Entry[] entries;

    Table(List<Flow> flows, Map<Integer, Filter> filters, Map<Long, Counter> counters) {
        this.flows = flows;
        classifier = new Classifier(flows.stream().map(Flow::match).toList());
        entries = flows.stream().map(flow -> new Entry(flow, filters.get(flow.program()),
            counters.computeIfAbsent(flow.id(), id -> new Counter()),
            flow.instructions().actions().toArray(FlowAction[]::new), flow.instructions().metadata(),
            flow.instructions().metadataMask(), flow.instructions().runsStages(),
            flow.instructions().nextTable())).toArray(Entry[]::new);
    }

    boolean wasBuiltFrom(List<Flow> rules) {
        return flows == rules;
    }

    @Nullable Entry find(long[] key, Frame frame) {
        for (int rank = classifier.first(key); rank != Classifier.NONE; rank = classifier.next(key, rank)) {
            Entry entry = entries[rank];
            Filter filter = entry.filter();
            if (filter == null || filter.accepts(frame, FlowKey.get(key, Field.METADATA))) {
                return entry;
            }
        }
        return null;
    }
}
