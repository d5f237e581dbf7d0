package org.oko.plugin.events;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.oko.app.Names;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.events.ledger.Ledger;
import org.oko.plugin.events.ledger.Notice;
import org.oko.plugin.events.sink.Labels;
import org.oko.plugin.events.sink.SinkStatus;
import org.oko.plugin.host.App;
import org.oko.plugin.host.Meters;
import org.opendaylight.yangtools.concepts.Registration;

/** The series of alarms, events and sinks. Every node shows the alarms of the whole cluster. */
final class EventMeters implements Registration {
    private final Metrics metrics;
    private final Meters<SinkStatus> sinks;
    private final Map<Map<String, String>, Registration> alarms = new HashMap<>();
    private final Map<Map<String, String>, Metrics.Counter> events = new HashMap<>();
    private volatile Set<Map<String, String>> standing = Set.of();
    private boolean closed;

    EventMeters(App app, EventService service) {
        metrics = app.metrics();
        app.gauge("oko_events_dropped", "Events that came faster than this node could pass them on.", Map.of(),
            service.dropped::sum);
        sinks = app.meters("oko_sink_", "sink", SinkStatus::name)
            .gauge("failing", "1 if the last attempt to reach the sink failed.", sink -> sink.failing() ? 1 : 0)
            .gauge("waiting", "Messages that wait for the sink.", SinkStatus::waiting)
            .counter("sent_events", "Events that the sink took.", SinkStatus::sent)
            .counter("lost_events", "Events that the sink never took.", SinkStatus::lost);
    }

    /** Each kind of alarm has a series without a subject too, so that a rule can be checked before it fires. */
    synchronized void show(Ledger ledger, Set<Event.Kind> kinds, List<SinkStatus> statuses) {
        if (closed) {
            return;
        }
        sinks.update(statuses);
        standing = Set.copyOf(ledger.alarms().stream().map(alarm -> Labels.of(alarm.event())).toList());
        Set<Map<String, String>> wanted = new HashSet<>(standing);
        kinds.stream().filter(Event.Kind::alarm).forEach(kind -> wanted.add(Labels.of(kind.saying(""))));
        List.copyOf(alarms.keySet()).stream().filter(labels -> !wanted.contains(labels))
            .forEach(labels -> alarms.remove(labels).close());
        wanted.forEach(labels -> alarms.computeIfAbsent(labels, absent -> metrics.gauge("oko_alarm",
            "1 while the alarm stands in the cluster.", labels, () -> standing.contains(labels) ? 1 : 0)));
    }

    synchronized void count(Notice notice) {
        if (!closed) {
            events.computeIfAbsent(Map.of("kind", notice.event().kind().name(), "state", Names.of(notice.state())),
                labels -> metrics.counter("oko_events_total", "Events that this node sent for the cluster.", labels))
                .increment();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        alarms.values().forEach(Registration::close);
        events.values().forEach(Registration::close);
    }
}
