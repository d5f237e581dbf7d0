package org.oko.antiddos.core.engine;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.oko.antiddos.core.detect.FloodWatch.Finding;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Flood;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Traffic.Rate;
import org.oko.app.Names;

/** The attacks under way at one service: at most one on it and one from it, each with any number of vectors. */
final class Incidents {
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss.SSS")
        .withZone(ZoneOffset.UTC);
    private static final int SAMPLES_OF_A_VECTOR = 32;

    private final AttackStore store;
    private final Observer observer;
    /** By whether it is outbound. */
    private final Map<Boolean, Incident> open = new TreeMap<>();

    Incidents(AttackStore store, Observer observer) {
        this.store = store;
        this.observer = observer;
    }

    Optional<Incident> of(boolean outbound) {
        return Optional.ofNullable(open.get(outbound));
    }

    /** The attack that a flood belongs to, which is announced if it is new. */
    Incident start(Service service, Finding flood, long now) {
        Remedy remedy = flood.remedy();
        boolean news = !open.containsKey(remedy.isOutbound());
        Incident incident = join(service.name() + (remedy.isOutbound() ? "-outbound-" : "-") + Names.of(remedy.kind())
            + "-" + STAMP.format(Instant.ofEpochMilli(now)), service, remedy, now);
        incident.name(remedy, Rate.of(Math.round(flood.rate()), remedy.tactic().frameBytes()));
        incident.witness(flood.samples(), SAMPLES_OF_A_VECTOR);
        if (news) {
            observer.announce(new Event(Event.Type.ATTACK_STARTED, now, service.name(), incident.id(), null,
                incident.snapshot(false).title() + " at " + Math.round(flood.rate()) + " packets a second or more",
                incident.flood(false)));
        }
        return incident;
    }

    /** Takes up an attack that began before a restart or on another member, unless one is open. */
    Incident join(String id, Service service, Remedy remedy, long now) {
        return open.computeIfAbsent(remedy.isOutbound(), absent -> new Incident(id, service, remedy, now, store));
    }

    void end(boolean outbound, long now, boolean announce) {
        Incident incident = open.remove(outbound);
        if (incident == null) {
            return;
        }
        incident.save(store, true);
        Attack attack = incident.snapshot(true);
        if (announce) {
            observer.announce(new Event(Event.Type.ATTACK_ENDED, now, attack.service(), attack.id(), null,
                attack.title() + " is over: it peaked at " + attack.peakRate() + " packets a second, and "
                    + attack.dropped() + " were dropped", incident.flood(true)));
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
