package org.oko.antiddos.core.engine;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Escalation;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Mitigation.Decision;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.stage.Matcher;

/** What people ask of the engine. Call on its thread. */
public final class Operator {
    /** What the timeout of an OpenFlow rule can hold. */
    public static final Duration MAX_DURATION = Duration.ofSeconds(65_535);

    private final Map<String, Guard> guards;
    private final Lifecycle lifecycle;
    private final Escalator escalator;
    private final InstantSource clock;

    Operator(Map<String, Guard> guards, Lifecycle lifecycle, Escalator escalator, InstantSource clock) {
        this.guards = guards;
        this.lifecycle = lifecycle;
        this.escalator = escalator;
        this.clock = clock;
    }

    /** Adds or renews a manual mitigation. A rate limit of 0 drops, and a pattern has a kind of its own. */
    public MitigationReport add(String service, Kind kind, @Nullable String signature, long rateLimit,
            Duration duration) {
        Guard guard = guards.get(service);
        if (guard == null) {
            throw new IllegalArgumentException("There is no service '" + service + "'; there are " + guards.keySet());
        }
        if (duration.toSeconds() < 1 || duration.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException("A duration is from 1 to " + MAX_DURATION.toSeconds() + " seconds");
        }
        Remedy remedy = guard.assess(kind, signature, rateLimit, clock.millis());
        long now = clock.millis();
        String id = Mitigation.id(service, remedy, true);
        MitigationStore mitigations = lifecycle.mitigations();
        if (mitigations.find(id).isEmpty() && !lifecycle.makeRoom(guard.service(), remedy, now)) {
            throw new IllegalArgumentException("Service '" + service + "' has " + Matcher.SLOTS
                + " mitigations, which is the limit");
        }
        Optional<Mitigation> earlier = mitigations.find(id).map(Tracked::mitigation);
        return mitigations.put(new Mitigation(service, remedy, null, Decision.APPROVED,
            earlier.map(Mitigation::created).orElse(now), now + duration.toMillis(), 1,
            mitigations.nextRevision(id, now), earlier.map(Mitigation::escalation).orElse(null)), now).report(false);
    }

    public void approve(String id) {
        lifecycle.decide(find(id), Decision.APPROVED, clock.millis());
    }

    /** A detected mitigation stays on the list as rejected, or else its flood would be found again at once. */
    public void withdraw(String id) {
        Tracked tracked = find(id);
        if (tracked.mitigation().manual()) {
            lifecycle.withdraw(tracked, clock.millis(), "an operator asked for it");
        } else {
            lifecycle.decide(tracked, Decision.REJECTED, clock.millis());
        }
    }

    /** Has the upstream routers enforce it, for the hold time from now. */
    public MitigationReport escalate(String id, Escalation.Method method, boolean force) {
        Tracked tracked = find(id);
        Guard guard = guards.get(tracked.mitigation().service());
        if (guard == null) {
            throw new NoSuchElementException("The service of '" + id + "' is gone");
        }
        escalator.escalate(guard.service(), guard.watches(), tracked, method, force, clock.millis());
        return tracked.report(false);
    }

    public MitigationReport endEscalation(String id) {
        Tracked tracked = find(id);
        if (tracked.mitigation().escalation() == null) {
            throw new IllegalArgumentException("The mitigation '" + id + "' is not escalated");
        }
        escalator.end(tracked, clock.millis(), "an operator asked for it");
        tracked.leaveToOperator();
        return tracked.report(false);
    }

    private Tracked find(String id) {
        return lifecycle.mitigations().find(id.strip())
            .orElseThrow(() -> new NoSuchElementException("There is no mitigation '" + id + "'"));
    }
}
