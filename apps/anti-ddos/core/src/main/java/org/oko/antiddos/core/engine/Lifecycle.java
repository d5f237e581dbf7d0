package org.oko.antiddos.core.engine;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.Mitigation.Decision;
import org.oko.antiddos.core.model.Remedy;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Scope;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.pattern.Term;
import org.oko.antiddos.core.stage.Matcher;

/** How a mitigation is proposed, decided and withdrawn. */
record Lifecycle(MitigationStore mitigations, Observer observer) {
    /** A flood that returns within this many of its waits is pulsing, and the next wait is twice as long. */
    private static final int PULSE_WINDOW = 10;
    private static final int MAX_PATIENCE = 16;
    /** A mitigation that has been idle for this long gives way when the service has no room for a new one. */
    private static final long EVICTABLE_MS = 2000;

    /** Whether there is room for one more, if need be at the cost of the idlest. p0f's have room of their own. */
    boolean makeRoom(Service service, Remedy remedy, long now) {
        List<Tracked> held = mitigations.of(service.name()).stream()
            .filter(tracked -> tracked.mitigation().remedy().isP0f() == remedy.isP0f()).toList();
        if (held.size() < Matcher.SLOTS) {
            return true;
        }
        Optional<Tracked> idle = held.stream()
            .filter(tracked -> !tracked.mitigation().manual() && tracked.mitigation().escalation() == null
                && tracked.quietFor(now) >= EVICTABLE_MS)
            .max(Comparator.comparingLong(tracked -> tracked.quietFor(now)));
        idle.ifPresent(tracked -> withdraw(tracked, now, "its flood has stopped and its room is needed"));
        return idle.isPresent();
    }

    Tracked propose(Service service, Remedy remedy, String attack, long now) {
        String id = Mitigation.id(service.name(), remedy, false);
        int patience = mitigations.gone(id)
            .filter(gone -> now - gone.time() < PULSE_WINDOW * wait(service, gone.mitigation()))
            .map(gone -> Math.min(MAX_PATIENCE, 2 * gone.mitigation().patience())).orElse(1);
        return record(new Mitigation(service.name(), remedy, attack, decisionOf(service.response(), remedy), now, 0,
            patience, mitigations.nextRevision(id, now)), now);
    }

    /** Follows a flood to more destinations, under the decision that stands. Returns whether any is new. */
    boolean widen(Tracked tracked, Scope more, long now) {
        Remedy remedy = tracked.mitigation().remedy();
        Mitigation wider = tracked.mitigation().revised(remedy.within(remedy.scope().union(more)));
        boolean news = !wider.remedy().equals(tracked.mitigation().remedy());
        if (news) {
            mitigations.put(wider, now);
        }
        return news;
    }

    /** Replaces the remedy by another for the same packets, which may change what the mode makes of it. */
    void revise(Service service, Tracked tracked, Remedy remedy, long now) {
        mitigations.put(tracked.mitigation().revised(remedy), now);
        follow(service, now);
    }

    void decide(Tracked tracked, Decision decision, long now) {
        record(tracked.mitigation().decided(decision, now), now);
    }

    /** Applies a change of mode to what no operator has decided. */
    void follow(Service service, long now) {
        for (Tracked tracked : mitigations.of(service.name())) {
            Decision wanted = decisionOf(service.response(), tracked.mitigation().remedy());
            Decision decision = tracked.mitigation().decision();
            boolean settled = decision == Decision.APPROVED || decision == Decision.REJECTED
                || decision == Decision.ENFORCED && wanted == Decision.AWAITING_APPROVAL;
            if (!settled && decision != wanted) {
                decide(tracked, wanted, now);
            }
        }
    }

    /** Acts on what is due. */
    void expire(Service service, Tracked tracked, long now) {
        Mitigation mitigation = tracked.mitigation();
        Response response = service.response();
        if (mitigation.manual()) {
            if (now >= mitigation.expires()) {
                withdraw(tracked, now, "it has expired");
            }
        } else if (mitigation.escalation() == null && tracked.quietFor(now) >= wait(service, mitigation)) {
            withdraw(tracked, now, "its flood has stopped");
        } else if (mitigation.decision() == Decision.AWAITING_APPROVAL
                && now >= mitigation.approvalDeadline(response)) {
            decide(tracked, response.mitigateUnanswered() ? Decision.ENFORCED : Decision.REJECTED, now);
        }
    }

    void withdraw(Tracked tracked, long now, String why) {
        observer.announce(Event.about(tracked.mitigation(), Event.Type.MITIGATION_WITHDRAWN, now,
            tracked.id() + " is withdrawn after " + tracked.drops().total() + " drops: " + why));
        mitigations.remove(tracked, now);
    }

    /** One that is enforced is announced later, when a switch has it. */
    private Tracked record(Mitigation mitigation, long now) {
        Tracked tracked = mitigations.put(mitigation, now);
        Optional<Event.Type> news = switch (mitigation.decision()) {
            case MONITORED -> Optional.of(Event.Type.MITIGATION_PROPOSED);
            case AWAITING_APPROVAL -> Optional.of(Event.Type.APPROVAL_NEEDED);
            case REJECTED -> Optional.of(Event.Type.MITIGATION_REJECTED);
            case ENFORCED, APPROVED -> Optional.empty();
        };
        news.ifPresent(type -> observer.announce(Event.about(mitigation, type, now, mitigation.remedy().describe())));
        return tracked;
    }

    private static long wait(Service service, Mitigation mitigation) {
        return service.response().quietTime().toMillis() * mitigation.patience();
    }

    private static Decision decisionOf(Response response, Remedy remedy) {
        boolean dropsHonestNames = !response.challenge() && remedy.collateral() > 0
            && remedy.pattern().filter(pattern -> pattern.has(Term.Key.ZONE)).isPresent();
        if (remedy.tactic().advisory() || dropsHonestNames || !remedy.isP0f() && !response.allVectors()) {
            return Decision.MONITORED;
        }
        return switch (response.mode()) {
            case MONITOR -> Decision.MONITORED;
            case APPROVAL -> Decision.AWAITING_APPROVAL;
            case AUTOMATIC -> Decision.ENFORCED;
        };
    }
}
