package org.oko.antiddos.odl;

import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.oko.antiddos.core.engine.Observer;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Settings;
import org.oko.antiddos.core.model.Status;
import org.oko.app.Names;
import org.oko.plugin.api.Metrics;
import org.oko.plugin.host.App;
import org.oko.plugin.host.Meters;
import org.oko.plugin.host.StateTree;

/** Passes on what the engine finds: to the ledger, the state, metrics, the log, notifications and events. */
final class Reporter implements Observer {
    private static final String PREFIX = "oko_anti_ddos_";
    /** Logging and encoding can wait until the rule that an event is about is on its way. */
    private static final Duration LATER = Duration.ofMillis(100);

    private final App app;
    private final Ledger ledger;
    private final Webhooks webhooks;
    private final AttackEvents attacks;
    private final Map<Event.Type, Metrics.Counter> events = new EnumMap<>(Event.Type.class);
    private final Meters<Figures> meters;
    private final StateTree state;
    private final Warnings warnings;

    private record Figures(Status.OfService of, long enforced) {
    }

    Reporter(App app, Ledger ledger) {
        this.app = app;
        this.ledger = ledger;
        webhooks = app.own(new Webhooks(app.events()));
        attacks = new AttackEvents(app.events(AttackEvents.kinds()));
        app.gauge(PREFIX + "webhook_posts_lost", "Events that a webhook never took.", Map.of(), webhooks::lost);
        for (Event.Type type : Event.Type.values()) {
            events.put(type, app.counter(PREFIX + "events_total", "Events by type.", Map.of("event", Names.of(type))));
        }
        meters = app.<Figures>meters(PREFIX, "service", row -> row.of.name())
            .counter("dropped_packets", "Packets that mitigations and the SYN limit dropped.", row -> row.of.dropped())
            .gauge("syn_rate", "SYNs a second, dropped ones included.", row -> row.of.synRate())
            .counter("challenged_syns", "SYNs that got a cookie, or were over the cap on replies.",
                row -> row.of.challenged())
            .gauge("in_packet_rate", "Packets a second to the service.", row -> row.of.traffic().in().packets())
            .gauge("in_bit_rate", "Bits a second to the service.", row -> row.of.traffic().in().bits())
            .gauge("out_packet_rate", "Packets a second from the service.", row -> row.of.traffic().out().packets())
            .gauge("out_bit_rate", "Bits a second from the service.", row -> row.of.traffic().out().bits())
            .gauge("unwatched", "1 while the rates are too low, because switches do not report.",
                row -> row.of.unwatched() ? 1 : 0)
            .gauge("threshold", "SYNs a second that start a search for floods.", row -> row.of.threshold())
            .gauge("under_attack", "1 while an attack is under way.",
                row -> row.of.condition() == Status.Condition.UNDER_ATTACK ? 1 : 0)
            .gauge("mitigations", "Mitigations in force.", Figures::enforced);
        state = app.state("anti-ddos-state");
        warnings = new Warnings(app);
    }

    void postTo(Map<URI, String> urls) {
        webhooks.configure(urls);
    }

    /** On the engine's thread, and with the delay of the announcements, so as to keep in order with them. */
    void review(List<Flood> floods, Status all) {
        app.thread().after(LATER, () -> attacks.review(floods, all, System.currentTimeMillis()));
    }

    /** Metrics show this node's share, and the state that of the whole cluster. */
    void report(Status own, Status all, Settings settings) {
        meters.update(own.services().stream().map(service -> new Figures(service, own.mitigations().stream()
            .map(MitigationReport::mitigation).filter(one -> one.enforced() && one.service().equals(service.name()))
            .count())).toList());
        state.setLed("service", all.services().stream()
            .map(service -> Outputs.service(service).with("warning", warnings.of(service.name()))).toList());
        state.setLed("switch", all.switches().stream().map(Outputs::device).toList());
        state.setLed("mitigation", Outputs.mitigations(all, settings));
        state.setLed("speaker", all.speakers().stream().map(Outputs::speaker).toList());
        state.setLed("attack", all.attacks().stream().map(attack -> Outputs.attack(attack, all)).toList());
    }

    @Override
    public void announce(Event event) {
        events.get(event.type()).increment();
        webhooks.post(event);
        app.thread().after(LATER, () -> {
            attacks.announce(event);
            app.log().info("{}: {}", Names.of(event.type()), event.message());
            app.publish("anti-ddos-event", Outputs.event(event));
        });
    }

    @Override
    public void save(Mitigation mitigation) {
        ledger.write(mitigation.id(), mitigation);
    }

    @Override
    public void erase(Mitigation mitigation) {
        ledger.write(mitigation.id(), null);
    }
}
