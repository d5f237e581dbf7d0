package org.oko.antiddos.odl;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Status;
import org.oko.plugin.api.Metrics;
import org.opendaylight.yangtools.concepts.Registration;

/** This node's share of the figures, as metrics. Call on the engine's thread. */
final class Meters implements AutoCloseable {
    private static final String PREFIX = "oko_anti_ddos_";

    private final Metrics metrics;
    private final Map<String, List<Registration>> byService = new HashMap<>();
    private final Map<Event.Type, Metrics.Counter> events = new HashMap<>();
    private final Map<String, Long> counted = new HashMap<>();
    private final Registration lostPosts;
    private volatile Status status = Status.EMPTY;

    Meters(Metrics metrics, LongSupplier lostPosts) {
        this.metrics = metrics;
        this.lostPosts = metrics.gauge(PREFIX + "webhook_posts_lost", "Events that a webhook never took.",
            lostPosts::getAsLong);
        for (Event.Type type : Event.Type.values()) {
            events.put(type, metrics.counter(PREFIX + "events_total", "Events by type.",
                Map.of("event", Names.of(type))));
        }
    }

    void count(Event event) {
        events.get(event.type()).increment();
    }

    void update(Status own) {
        status = own;
        List<String> names = own.services().stream().map(Status.OfService::name).toList();
        List.copyOf(byService.keySet()).stream().filter(name -> !names.contains(name))
            .forEach(name -> byService.remove(name).forEach(Registration::close));
        counted.keySet().retainAll(names);
        for (Status.OfService service : own.services()) {
            byService.computeIfAbsent(service.name(), this::register);
            Long before = counted.put(service.name(), service.dropped());
            dropped(service.name()).add(Math.max(0, service.dropped() - (before == null ? 0 : before)));
        }
    }

    private List<Registration> register(String name) {
        List<Registration> series = new ArrayList<>(List.of(dropped(name)));
        series.add(gauge(name, "syn_rate", "SYNs a second, dropped ones included.", Status.OfService::synRate));
        series.add(gauge(name, "threshold", "SYNs a second that start a search for floods.",
            Status.OfService::threshold));
        series.add(gauge(name, "under_attack", "1 while an attack is under way.",
            service -> service.condition() == Status.Condition.UNDER_ATTACK ? 1 : 0));
        series.add(gauge(name, "mitigations", "Mitigations in force.", service -> status.mitigations().stream()
            .filter(report -> report.mitigation().enforced() && report.mitigation().service().equals(name)).count()));
        return series;
    }

    private Metrics.Counter dropped(String service) {
        return metrics.counter(PREFIX + "dropped_packets_total", "Packets that mitigations and the SYN limit dropped.",
            Map.of("service", service));
    }

    private Registration gauge(String service, String name, String help, ToDoubleFunction<Status.OfService> value) {
        return metrics.gauge(PREFIX + name, help, Map.of("service", service),
            () -> status.services().stream().filter(each -> each.name().equals(service)).mapToDouble(value).sum());
    }

    @Override
    public void close() {
        update(Status.EMPTY);
        events.values().forEach(Registration::close);
        lostPosts.close();
    }
}
