package org.oko.antiddos.core.engine;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Service;
import org.oko.app.Names;

/** The attacks under way on one service: at most one of each kind. */
final class Incidents {
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss.SSS")
        .withZone(ZoneOffset.UTC);
    private static final int SAMPLES_OF_A_VECTOR = 32;

    private final AttackStore store;
    private final Observer observer;
    private final Map<Kind, Incident> open = new EnumMap<>(Kind.class);

    Incidents(AttackStore store, Observer observer) {
        this.store = store;
        this.observer = observer;
    }

    Optional<Incident> of(Kind kind) {
        return Optional.ofNullable(open.get(kind));
    }

    /** The attack of this kind, which is announced if it is new. The samples are of the flood. */
    Incident start(Service service, Kind kind, long now, double rate, List<Sample> samples) {
        boolean news = !open.containsKey(kind);
        if (news) {
            join(service.name() + "-" + Names.of(kind) + "-" + STAMP.format(Instant.ofEpochMilli(now)), service, kind,
                now);
        }
        Incident incident = open.get(kind);
        incident.activeAt(now, rate);
        incident.witness(samples, SAMPLES_OF_A_VECTOR);
        if (news) {
            observer.announce(new Event(Event.Type.ATTACK_STARTED, now, service.name(), incident.id(), null,
                kind + " flood on " + service.name() + " at " + Math.round(rate) + " packets a second or more",
                incident.flood(false)));
        }
        return incident;
    }

    /** Takes up an attack that began before a restart or on another member. */
    void join(String id, Service service, Kind kind, long now) {
        open.computeIfAbsent(kind, absent -> new Incident(id, service, kind, now, store));
    }

    void end(Kind kind, long now, boolean announce) {
        Incident incident = open.remove(kind);
        if (incident == null) {
            return;
        }
        incident.save(store, true);
        Attack attack = incident.snapshot(true);
        if (announce) {
            observer.announce(new Event(Event.Type.ATTACK_ENDED, now, attack.service(), attack.id(), null,
                kind + " flood on " + attack.service() + " is over: it peaked at " + attack.peakRate()
                    + " packets a second, and " + attack.dropped() + " were dropped", incident.flood(true)));
        }
    }

    void save() {
        open.values().forEach(incident -> incident.save(store, false));
    }

    List<Flood> floods() {
        return open.values().stream().map(incident -> incident.flood(false)).toList();
    }

    List<Attack> snapshots() {
        return open.values().stream().map(incident -> incident.snapshot(false)).toList();
    }
}
