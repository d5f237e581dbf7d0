package org.oko.antiddos.core.engine;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.NoSuchElementException;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Mitigation.Decision;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.stage.Matcher;
import org.oko.p0f.Signature;

/** What people ask of the engine. Call on its thread. */
public final class Operator {
    /** What the timeout of an OpenFlow rule can hold. */
    public static final Duration MAX_DURATION = Duration.ofSeconds(65_535);

    private final Map<String, Guard> guards;
    private final Lifecycle lifecycle;
    private final InstantSource clock;

    Operator(Map<String, Guard> guards, Lifecycle lifecycle, InstantSource clock) {
        this.guards = guards;
        this.lifecycle = lifecycle;
        this.clock = clock;
    }

    /** Adds or renews a manual mitigation. A rate limit of 0 drops. */
    public MitigationReport add(String service, Kind kind, @Nullable String signature, long rateLimit,
            Duration duration) {
        Guard guard = guards.get(service);
        if (guard == null) {
            throw new IllegalArgumentException("There is no service '" + service + "'; there are " + guards.keySet());
        }
        if (duration.toSeconds() < 1 || duration.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException("A duration is from 1 to " + MAX_DURATION.toSeconds() + " seconds");
        }
        Remedy assessed = signature == null ? new Remedy(kind, null, null, 0, 0, "")
            : guard.syns().assess(Signature.parse(signature), guard.service().thresholds());
        var remedy = new Remedy(kind, assessed.signature(), assessed.os(), rateLimit, assessed.collateral(),
            "an operator asked for it");
        long now = clock.millis();
        String id = Mitigation.id(service, remedy, true);
        MitigationStore mitigations = lifecycle.mitigations();
        if (mitigations.find(id).isEmpty() && !lifecycle.makeRoom(guard.service(), now)) {
            throw new IllegalArgumentException("Service '" + service + "' has " + Matcher.SLOTS
                + " mitigations, which is the limit");
        }
        long created = mitigations.find(id).map(earlier -> earlier.mitigation().created()).orElse(now);
        return mitigations.put(new Mitigation(service, remedy, null, Decision.APPROVED, created,
            now + duration.toMillis(), 1, mitigations.nextRevision(id, now)), now).report(false);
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

    private Tracked find(String id) {
        return lifecycle.mitigations().find(id.strip())
            .orElseThrow(() -> new NoSuchElementException("There is no mitigation '" + id + "'"));
    }
}
