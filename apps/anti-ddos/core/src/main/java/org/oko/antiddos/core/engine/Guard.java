package org.oko.antiddos.core.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.detect.FloodWatch;
import org.oko.antiddos.core.detect.FloodWatch.Finding;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.detect.SynWatch;
import org.oko.antiddos.core.detect.Watches;
import org.oko.antiddos.core.history.AttackStore;
import org.oko.antiddos.core.model.Anatomy;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Status;
import org.oko.antiddos.core.model.Status.Condition;
import org.oko.antiddos.core.model.Tactic;
import org.oko.antiddos.core.model.Traffic;
import org.oko.antiddos.core.model.Traffic.Rate;
import org.oko.antiddos.core.pattern.Pattern;
import org.oko.antiddos.core.pattern.Term.Key;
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
    private static final long COOKIES_SEEN_MS = 3000;
    private static final List<Boolean> DIRECTIONS = List.of(false, true);
    private static final String BY_HAND = "an operator asked for it";

    private final Lifecycle lifecycle;
    private final Escalator escalator;
    private final MitigationStore mitigations;
    private final Watches watches;
    private final SynWatch syns;
    private final Incidents incidents;
    private final DropMeter synLimitDrops = new DropMeter(0);
    private Service service;
    private double synsElsewhere;
    private double suspectsElsewhere;
    private long lastDetection;
    private long droppedByWithdrawn;
    private long challenged;
    private long lastChallenge;
    private boolean watched;
    private boolean crowded;

    Guard(Service service, Lifecycle lifecycle, Escalator escalator, AttackStore store, Database systems) {
        this.service = service;
        this.lifecycle = lifecycle;
        this.escalator = escalator;
        this.mitigations = lifecycle.mitigations();
        this.watches = new Watches(systems, store.baseline(service.name()));
        this.syns = watches.syns();
        this.incidents = new Incidents(store, lifecycle.observer());
    }

    Service service() {
        return service;
    }

    Watches watches() {
        return watches;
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

    void close(long now) {
        held().forEach(tracked -> lifecycle.withdraw(tracked, now, "its service is gone"));
        DIRECTIONS.forEach(outbound -> incidents.end(outbound, now, true));
    }

    void hearFromOthers(Optional<Status.OfService> others) {
        synsElsewhere = others.map(Status.OfService::unmitigatedRate).orElse(0L);
        suspectsElsewhere = others.map(there -> there.traffic().suspectRate()).orElse(0L);
    }

    /** Takes the SYNs that got cookies, and the packets that the firewall dropped, since the last call. */
    void countBehind(long cookies, long denied, long now) {
        challenged += cookies;
        lastChallenge = cookies > 0 ? now : lastChallenge;
        incidents.of(false).ifPresent(incident -> {
            incident.droppedBy(Anatomy.COOKIES, cookies);
            incident.droppedBy(Anatomy.FIREWALL, denied);
        });
    }

    void detect(long now) {
        long pause = incidents.of(false).isPresent() ? DETECT_AGAIN_EVERY_MS : DETECT_EVERY_MS;
        if (Math.abs(now - lastDetection) < pause) {
            return;
        }
        lastDetection = now;
        syns.detect(service.thresholds(), synsElsewhere, hasSynFlood())
            .forEach(remedy -> respondToSyns(remedy, syns.burstRate(now), now));
        watches.detect(service, suspectsElsewhere).forEach(finding -> respond(finding, now));
    }

    private void respondToSyns(Remedy remedy, double rate, long now) {
        respond(new Finding(remedy.drops() || !service.response().challenge() ? remedy : remedy.with(remedy.tactic(),
            remedy.reason() + "; where a switch can, it gives SYN cookies in place of the limit"),
            syns.unanswered(remedy, 0), rate), now);
    }

    private void respond(Finding flood, long now) {
        Remedy remedy = flood.remedy();
        Tracked known = mitigations.find(Mitigation.id(service.name(), remedy, false)).orElse(null);
        if (known == null) {
            if (lifecycle.makeRoom(service, remedy, now)) {
                lifecycle.propose(service, remedy, incidents.start(service, flood, now).id(), now);
            }
        } else if (remedy.isP0f()) {
            if (lifecycle.widen(known, remedy.scope(), now)) {
                incidents.start(service, flood, now);
            }
        } else {
            known.activeAt(now);
            if (known.mitigation().remedy().tactic().advisory() && !remedy.tactic().advisory()) {
                lifecycle.revise(service, known, remedy, now);
            }
        }
    }

    /** The remedy for packets that an operator names. */
    Remedy assess(Kind kind, @Nullable String signature, long rateLimit, long now) {
        Remedy asked = signature != null && Pattern.isPattern(signature)
            ? Remedy.of(Pattern.parse(signature), rateLimit, 0, BY_HAND, Tactic.NONE)
            : new Remedy(kind, signature, null, rateLimit, 0, BY_HAND);
        if (asked.isP0f()) {
            Remedy assessed = syns.assess(Signature.parse(asked.signature()), service.thresholds());
            return new Remedy(kind, assessed.signature(), assessed.os(), rateLimit, assessed.collateral(), BY_HAND);
        }
        Pattern pattern = asked.packets();
        pattern.prefix(pattern.isOutbound() ? Key.FROM : Key.TO)
            .filter(named -> service.prefixes().stream().noneMatch(named::overlaps)).ifPresent(named -> {
                throw new IllegalArgumentException("Service '" + service.name() + "' does not hold " + named);
            });
        if (pattern.isOutbound() && !service.ports().isEmpty()) {
            throw new IllegalArgumentException("Service '" + service.name() + "' has ports, so its outbound packets "
                + "are not filtered; use a service without");
        }
        if (!pattern.reaches(service.ports())) {
            throw new IllegalArgumentException("Service '" + service.name() + "' has only the ports " + service.ports()
                + ", where '" + pattern + "' can match nothing; use a service without ports");
        }
        FloodWatch watch = watches.of(pattern.isOutbound());
        long began = incidents.of(pattern.isOutbound()).map(Incident::start).orElseGet(() -> watch.began(now));
        int frameBytes = (int) watch.passing(pattern, now).stream().mapToInt(Sample::wireBytes).average().orElse(0);
        return new Remedy(asked.kind(), asked.signature(), null, rateLimit, watch.collateral(pattern::matches, false),
            BY_HAND, asked.scope(), new Tactic(Tactic.Sparing.KNOWN, false, began, frameBytes));
    }

    /** Brings detection and the attack records in line with the mitigations. */
    void followMitigations(long now) {
        List<Tracked> held = held();
        watches.cover(held.stream().map(tracked -> tracked.mitigation().remedy()).toList());
        DIRECTIONS.forEach(outbound -> detected(outbound).findFirst().ifPresentOrElse(
            first -> incidents.join(first.attack(), service, first.remedy(), first.created()),
            () -> incidents.end(outbound, now, false)));
        held.forEach(tracked -> note(tracked, false));
    }

    void note(Tracked tracked, boolean withdrawn) {
        droppedByWithdrawn += withdrawn ? tracked.drops().total() : 0;
        incidents.of(tracked.mitigation().remedy().isOutbound())
            .ifPresent(incident -> incident.note(tracked.report(withdrawn)));
    }

    /** Call every {@link #REVIEW_MS}. Silence counts only while the switches are watching. */
    void review(long now, boolean watching) {
        watched = watching;
        var rates = new FloodRates(watches, now);
        for (Tracked tracked : held()) {
            tracked.drops().measure(now, REVIEW_MS);
            tracked.unsampledDrops().measure(now, REVIEW_MS);
            if (!watching) {
                tracked.watchFrom(now);
            }
            if (isFlooded(tracked, rates)) {
                tracked.activeAt(now);
            }
            handOver(tracked, now);
            reconsider(tracked, now);
            lifecycle.expire(service, tracked, now);
        }
        for (boolean outbound : DIRECTIONS) {
            measure(outbound, rates);
            if (detected(outbound).findAny().isEmpty()) {
                incidents.end(outbound, now, true);
            }
        }
        boolean wasCrowded = crowded;
        crowded = !hasSynFlood() && syns.isCrowded(now);
        if (crowded && !wasCrowded) {
            lifecycle.observer().announce(new Event(Event.Type.FLASH_CROWD, now, service.name(), null, null,
                service.name() + " gets " + Math.round(syns.rate(now))
                    + " SYNs a second, and they look like customers'", null));
        }
    }

    /** An operator's mitigation is part of an attack only while it drops something. */
    private void measure(boolean outbound, FloodRates rates) {
        List<Tracked> held = held().stream().filter(one -> one.mitigation().remedy().isOutbound() == outbound).toList();
        Map<String, List<Tracked>> vectors = held.stream()
            .filter(tracked -> !tracked.mitigation().manual() || tracked.drops().rate() > 0)
            .collect(Collectors.groupingBy(tracked -> tracked.mitigation().remedy().vector()));
        Map<String, Rate> measured = new HashMap<>();
        vectors.forEach((name, vector) -> measured.put(name, rates.of(vector)));
        Rate whole = measured.values().stream().reduce(Rate.NONE, Rate::plus);
        incidents.of(outbound).ifPresent(incident -> {
            vectors.forEach((name, vector) ->
                incident.name(vector.getFirst().mitigation().remedy(), measured.get(name)));
            incident.peak(whole);
        });
        for (Tracked tracked : held) {
            Rate own = outbound || tracked.quietFor(rates.now()) > 0 ? Rate.NONE
                : measured.getOrDefault(tracked.mitigation().remedy().vector(), Rate.NONE);
            escalator.review(service, watches, tracked, own.bits(), whole.bits(), rates.now());
        }
    }

    /** By its drops if it is in force, and by samples if not. What customers alone would cause does not count. */
    private boolean isFlooded(Tracked tracked, FloodRates rates) {
        Remedy remedy = tracked.mitigation().remedy();
        if (!remedy.isP0f()) {
            return tracked.drops().rate() > 1 || rates.passing(remedy).stream().mapToLong(Sample::weight).sum()
                > Math.max(remedy.rateLimit(), watches.leastFlood(service) / 20.0);
        }
        double customers = 2 * remedy.collateral() * syns.baseline().rate();
        return tracked.drops().rate() > 1 + (remedy.drops() ? customers : 0)
            || syns.unanswered(remedy, rates.now() - 1000).stream().mapToLong(Sample::weight).sum()
                > Math.max(remedy.rateLimit(), threshold() / 20 + customers);
    }

    /** Dropped packets are not sampled, so without this the flood would get through until it is found again. */
    private void handOver(Tracked tracked, long now) {
        Mitigation manual = tracked.mitigation();
        if (manual.manual() && manual.remedy().isP0f() && manual.expires() - now <= HANDOVER_MS
                && tracked.drops().rate() >= threshold() / 2) {
            Remedy safe = syns.assess(Signature.parse(manual.remedy().signature()), service.thresholds());
            respondToSyns(safe.drops() && !manual.remedy().drops() ? manual.remedy() : safe, tracked.drops().rate(),
                now);
        }
    }

    /** A drop that was decided with few honest packets to go by becomes advice, and the flood is judged afresh. */
    private void reconsider(Tracked tracked, long now) {
        Remedy remedy = tracked.mitigation().remedy();
        if (tracked.mitigation().decision() == Mitigation.Decision.ENFORCED
                && watches.of(remedy.isOutbound()).hasMisjudged(remedy)) {
            lifecycle.revise(service, tracked, remedy.with(remedy.tactic().asAdvice(),
                "it turned out to hit clients whom the host answers"), now);
        }
    }

    /** Call once a second. */
    void age(long now) {
        syns.age(now, service.thresholds(), watched && !hasSynFlood());
        DIRECTIONS.forEach(outbound -> watches.of(outbound).age(now, watched && incidents.of(outbound).isEmpty()));
        watches.meter().age(now);
    }

    Status.OfService status(long now) {
        Condition calm = syns.baseline().isMature() ? Condition.NORMAL : Condition.LEARNING;
        Condition condition = incidents.of(false).or(() -> incidents.of(true)).isPresent() ? Condition.UNDER_ATTACK
            : crowded ? Condition.FLASH_CROWD : calm;
        List<Tracked> held = held();
        Traffic traffic = watches.meter().traffic().plus(new Traffic(FloodRates.unsampled(held, false),
            FloodRates.unsampled(held, true), List.of(), watches.of(false).suspectRate(now)));
        return new Status.OfService(service.name(), condition, Math.round(new FloodRates(watches, now).syns(held)),
            Math.round(syns.unmitigatedRate(now)), Math.round(syns.baseline().rate()), Math.round(threshold()),
            synLimitDrops.total(), synLimitDrops.total() + droppedByWithdrawn
                + held.stream().mapToLong(tracked -> tracked.drops().total()).sum(), !watched, traffic,
            Math.round(watches.of(false).threshold(service.thresholds(), watches.leastFlood(service))), challenged,
            now - lastChallenge < COOKIES_SEEN_MS);
    }

    private List<Tracked> held() {
        return mitigations.of(service.name());
    }

    private Stream<Mitigation> detected(boolean outbound) {
        return held().stream().map(Tracked::mitigation)
            .filter(mitigation -> !mitigation.manual() && mitigation.remedy().isOutbound() == outbound);
    }

    private boolean hasSynFlood() {
        return detected(false).anyMatch(mitigation -> mitigation.remedy().isP0f());
    }

    private double threshold() {
        return syns.threshold(service.thresholds());
    }
}
