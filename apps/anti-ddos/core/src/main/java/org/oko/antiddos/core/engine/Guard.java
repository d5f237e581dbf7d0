package org.oko.antiddos.core.engine;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.oko.antiddos.core.detect.RateAlarm;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.detect.SynWatch;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Status.Condition;
import org.oko.p0f.Database;
import org.oko.p0f.Signature;

/** Defends one service. */
final class Guard {
    static final long REVIEW_MS = 500;
    private static final long DETECT_EVERY_MS = 10;
    /** While a known flood keeps samples coming, looking for the next vector this often is enough. */
    private static final long DETECT_AGAIN_EVERY_MS = 50;
    /** How long before a manual signature expires a flood that is still going gets a mitigation of its own. */
    private static final long HANDOVER_MS = 2000;

    private final Lifecycle lifecycle;
    private final MitigationStore mitigations;
    private final SynWatch syns;
    private final Map<Kind, RateAlarm> alarms = new EnumMap<>(Kind.class);
    private final Incidents incidents;
    private final DropMeter synLimitDrops = new DropMeter(0);
    private Service service;
    private double rateElsewhere;
    private long lastDetection;
    private long droppedByWithdrawn;
    private long lastUnwatched;
    private boolean watched;
    private boolean crowded;

    Guard(Service service, Lifecycle lifecycle, AttackStore store, Database systems) {
        this.service = service;
        this.lifecycle = lifecycle;
        this.mitigations = lifecycle.mitigations();
        this.syns = new SynWatch(systems, store.baseline(service.name()));
        this.incidents = new Incidents(store, lifecycle.observer());
        List.of(Kind.UDP, Kind.ACK, Kind.FRAGMENT).forEach(kind -> alarms.put(kind, new RateAlarm()));
    }

    Service service() {
        return service;
    }

    SynWatch syns() {
        return syns;
    }

    Incidents incidents() {
        return incidents;
    }

    DropMeter synLimitDrops() {
        return synLimitDrops;
    }

    void configure(Service changed, long now) {
        service = changed;
        lifecycle.follow(service, now);
    }

    void rateElsewhere(double synsPerSecond) {
        rateElsewhere = synsPerSecond;
    }

    void add(Sample sample) {
        if (sample.kind() == Kind.SYN) {
            syns.add(sample);
        } else {
            alarms.get(sample.kind()).add(sample);
            incidents.of(sample.kind()).ifPresent(incident -> incident.witness(List.of(sample), 1));
        }
    }

    void detect(long now) {
        boolean underAttack = incidents.of(Kind.SYN).isPresent();
        if (Math.abs(now - lastDetection) < (underAttack ? DETECT_AGAIN_EVERY_MS : DETECT_EVERY_MS)) {
            return;
        }
        lastDetection = now;
        List<Remedy> found = syns.detect(service.thresholds(), rateElsewhere, underAttack);
        found.forEach(remedy -> respond(remedy, syns.burstRate(now), now));
    }

    private void respond(Remedy remedy, double rate, long now) {
        Tracked known = mitigations.find(Mitigation.id(service.name(), remedy, false)).orElse(null);
        if (known != null) {
            if (lifecycle.widen(known, remedy.scope(), now)) {
                incidents.start(service, Kind.SYN, now, rate, syns.unanswered(remedy, 0));
            }
        } else if (lifecycle.makeRoom(service, now)) {
            Incident incident = incidents.start(service, Kind.SYN, now, rate, syns.unanswered(remedy, 0));
            lifecycle.propose(service, remedy, incident.id(), now);
        }
    }

    /** Brings detection and the attack records in line with the mitigations. */
    void followMitigations(long now) {
        List<Tracked> held = mitigations.of(service.name());
        syns.cover(held.stream().map(tracked -> tracked.mitigation().remedy()).toList());
        held.stream().map(Tracked::mitigation).filter(mitigation -> !mitigation.manual()).findFirst().ifPresentOrElse(
            first -> incidents.join(first.attack(), service, Kind.SYN, first.created()),
            () -> incidents.end(Kind.SYN, now, false));
        held.forEach(tracked -> note(tracked, false));
    }

    void note(Tracked tracked, boolean withdrawn) {
        droppedByWithdrawn += withdrawn ? tracked.drops().total() : 0;
        incidents.of(tracked.mitigation().remedy().kind())
            .ifPresent(incident -> incident.note(tracked.report(withdrawn)));
    }

    /** Call every {@link #REVIEW_MS}. Silence counts only while the switches are watching. */
    void review(long now, boolean watching) {
        watched = watching;
        lastUnwatched = watching ? lastUnwatched : now;
        boolean underAttack = incidents.of(Kind.SYN).isPresent();
        for (Tracked tracked : mitigations.of(service.name())) {
            tracked.drops().measure(now, REVIEW_MS);
            tracked.unsampledDrops().measure(now, REVIEW_MS);
            if (!watching) {
                tracked.watchFrom(now);
            }
            if (isFlooded(tracked, now)) {
                tracked.activeAt(now);
            }
            handOver(tracked, now);
            lifecycle.expire(service, tracked, now);
        }
        incidents.of(Kind.SYN).ifPresent(incident -> incident.activeAt(0, synRate(now)));
        if (underAttack && mitigations.of(service.name()).stream().allMatch(tracked -> tracked.mitigation().manual())) {
            incidents.end(Kind.SYN, now, true);
        }
        alarms.forEach((kind, alarm) -> review(kind, alarm, now));
        boolean wasCrowded = crowded;
        crowded = !underAttack && syns.isCrowded(now);
        if (crowded && !wasCrowded) {
            lifecycle.observer().announce(new Event(Event.Type.FLASH_CROWD, now, service.name(), null, null,
                service.name() + " gets " + Math.round(syns.rate(now))
                    + " SYNs a second, and they look like customers'", null));
        }
    }

    private void review(Kind kind, RateAlarm alarm, long now) {
        double rate = alarm.rate(now);
        double threshold = alarm.threshold(service.thresholds());
        Incident incident = incidents.of(kind).orElse(null);
        if (rate >= (incident == null ? threshold : threshold / 2)) {
            incidents.start(service, kind, now, rate, incident == null ? alarm.latest(now) : List.of());
        } else if (incident != null
                && now - Math.max(incident.lastActive(), lastUnwatched) >= service.response().quietTime().toMillis()) {
            incidents.end(kind, now, true);
        }
    }

    /** By its drops if it is in force, and by samples if not. What customers alone would cause does not count. */
    private boolean isFlooded(Tracked tracked, long now) {
        Remedy remedy = tracked.mitigation().remedy();
        double customers = 2 * remedy.collateral() * syns.baseline().rate();
        if (tracked.drops().rate() > 1 + (remedy.drops() ? customers : 0)) {
            return true;
        }
        return remedy.signature() != null && syns.unanswered(remedy, now - 1000).stream()
            .mapToLong(Sample::weight).sum() > Math.max(remedy.rateLimit(), threshold() / 20 + customers);
    }

    /** Dropped packets are not sampled, so without this the flood would get through until it is found again. */
    private void handOver(Tracked tracked, long now) {
        Mitigation manual = tracked.mitigation();
        String signature = manual.remedy().signature();
        if (manual.manual() && signature != null && manual.expires() - now <= HANDOVER_MS
                && tracked.drops().rate() >= threshold() / 2) {
            Remedy safe = syns.assess(Signature.parse(signature), service.thresholds());
            respond(safe.drops() && !manual.remedy().drops() ? manual.remedy() : safe, tracked.drops().rate(), now);
        }
    }

    /** Call once a second. */
    void age(long now) {
        syns.age(now, service.thresholds(), watched && incidents.of(Kind.SYN).isEmpty());
        alarms.forEach((kind, alarm) -> alarm.age(now, watched && incidents.of(kind).isEmpty()));
    }

    Status.OfService status(long now) {
        Condition calm = syns.baseline().isMature() ? Condition.NORMAL : Condition.LEARNING;
        Condition condition = !incidents.snapshots().isEmpty() ? Condition.UNDER_ATTACK
            : crowded ? Condition.FLASH_CROWD : calm;
        return new Status.OfService(service.name(), condition, Math.round(synRate(now)),
            Math.round(syns.unmitigatedRate(now)), Math.round(syns.baseline().rate()), Math.round(threshold()),
            synLimitDrops.total(), synLimitDrops.total() + droppedByWithdrawn
                + mitigations.of(service.name()).stream().mapToLong(tracked -> tracked.drops().total()).sum(),
            !watched);
    }

    /**
     * What is dropped ahead of the sampler is told by its counter, and the rest by samples. A flood is sampled until
     * its drop is in force, and must not count twice in that second.
     */
    private double synRate(long now) {
        double counted = 0;
        List<Remedy> counting = new ArrayList<>();
        for (Tracked tracked : mitigations.of(service.name())) {
            if (tracked.unsampledDrops().rate() > 0) {
                counting.add(tracked.mitigation().remedy());
                counted += tracked.unsampledDrops().rate() + tracked.mitigation().remedy().rateLimit();
            }
        }
        return Math.max(syns.rate(now), counted + syns.rateApartFrom(counting, now));
    }

    private double threshold() {
        return syns.threshold(service.thresholds());
    }
}
