package org.oko.dapper.odl;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.core.live.Dapper.Report;
import org.oko.dapper.core.live.SwitchState;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Metrics;
import org.opendaylight.mdsal.binding.api.NotificationPublishService;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.DapperState;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.FlowSlowBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.state.Switch;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.dapper.state.SwitchKey;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.concepts.Registration;

/** Turns each tick's report into operational state, metrics and notifications. */
final class Publisher implements Registration {
    private final Datastore datastore;
    private final Metrics metrics;
    private final NotificationPublishService notifications;
    private final List<Registration> series = new ArrayList<>();
    private final Map<String, Metrics.Counter> counters = new HashMap<>();
    private Map<String, SwitchState> published = Map.of();
    private volatile @Nullable Report latest;

    Publisher(Datastore datastore, Metrics metrics, NotificationPublishService notifications) {
        this.datastore = datastore;
        this.metrics = metrics;
        this.notifications = notifications;
        gauge("live_flows", "Flows of open connections.", Map.of(), report -> report.overview().liveFlows());
        String slow = "Flows that are slow now, by what limits them.";
        gauge("slow_flows", slow, Map.of("limit", "sender"), report -> report.overview().slowBySender());
        gauge("slow_flows", slow, Map.of("limit", "network"), report -> report.overview().slowByNetwork());
        gauge("slow_flows", slow, Map.of("limit", "receiver"), report -> report.overview().slowByReceiver());
        gauge("history_bytes", "The size of the history on this node's disk.", Map.of(), Report::historyBytes);
    }

    synchronized void publish(Report report) {
        Report before = latest;
        latest = report;
        count("table_overflows", "Records that found the live table full.",
            report.overflows() - (before == null ? 0 : before.overflows()));
        count("lost_history_chunks", "Pieces of history that could not be written.",
            report.lostChunks() - (before == null ? 0 : before.lostChunks()));
        count("records", "Interval records received.", growth(report, SwitchState::records));
        count("lost_records", "Records that found a switch's queue full.",
            growth(report, state -> state.totals().lostRecords()));
        count("untracked_packets", "Packets of connections that found no room in a switch.",
            growth(report, state -> state.totals().untrackedPackets()));
        count("refused_promotions", "Times that full tracking found no room in a switch.",
            growth(report, state -> state.totals().refusedPromotions()));
        write(report.switches());
        report.newlySlow().forEach(flow ->
            notifications.offerNotification(new FlowSlowBuilder(Outputs.flow(flow)).build()));
    }

    private long growth(Report report, ToLongFunction<SwitchState> figure) {
        return report.switches().stream().mapToLong(state -> Math.max(0, figure.applyAsLong(state)
            - (published.containsKey(state.id()) ? figure.applyAsLong(published.get(state.id())) : 0))).sum();
    }

    private void write(List<SwitchState> switches) {
        Map<String, SwitchState> now = switches.stream().collect(Collectors.toMap(SwitchState::id, state -> state));
        published.keySet().stream().filter(id -> !now.containsKey(id)).forEach(id -> datastore.deleteState(path(id)));
        switches.stream().filter(state -> !state.equals(published.get(state.id())))
            .forEach(state -> datastore.putState(path(state.id()), Outputs.state(state)));
        published = now;
    }

    private static DataObjectIdentifier<Switch> path(String id) {
        return DataObjectIdentifier.builder(DapperState.class).child(Switch.class, new SwitchKey(id)).build();
    }

    private void gauge(String name, String help, Map<String, String> labels, ToLongFunction<Report> figure) {
        series.add(metrics.gauge("oko_dapper_" + name, help, labels, () -> {
            Report report = latest;
            return report == null ? 0 : figure.applyAsLong(report);
        }));
    }

    private void count(String name, String help, long growth) {
        counters.computeIfAbsent(name, key -> metrics.counter("oko_dapper_" + name + "_total", help)).add(growth);
    }

    @Override
    public synchronized void close() {
        series.forEach(Registration::close);
        counters.values().forEach(Registration::close);
        write(List.of());
    }
}
