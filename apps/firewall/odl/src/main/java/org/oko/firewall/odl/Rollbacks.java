package org.oko.firewall.odl;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.host.App;

/** Rolls back the trials that have run out. Each goes by itself, so a slow or refused one holds up no other. */
final class Rollbacks {
    private static final Event.Kind FAILED = Event.Kind.alarm("rollback-failed", Event.Severity.CRITICAL);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    private final App app;
    private final Events events;
    private final Predicate<String> rollBack;
    private final Set<String> running = ConcurrentHashMap.newKeySet();
    private final Map<String, Failure> failed = new ConcurrentHashMap<>();

    private record Failure(String cause, Instant time, Duration pause) {
    }

    /** The function blocks, and says whether there was still something to roll back. */
    Rollbacks(App app, Predicate<String> rollBack) {
        this.app = app;
        events = app.events(FAILED);
        this.rollBack = rollBack;
    }

    /** Does not block. Only the leader rolls back. */
    void attend(List<String> overdue) {
        if (!app.members().isLeader()) {
            failed.clear();
            events.release(alarm -> alarm.kind().equals(FAILED));
            return;
        }
        failed.keySet().retainAll(overdue);
        failed.forEach((policy, failure) -> events.raise(FAILED.about("policy", policy)
            .saying("The unconfirmed commit of policy '" + policy + "' could not be rolled back: " + failure.cause)));
        List<Event.Key> open = overdue.stream().map(policy -> FAILED.about("policy", policy).key()).toList();
        events.report(alarm -> alarm.kind().equals(FAILED) && !open.contains(alarm.key()), List.of());
        for (String policy : overdue) {
            Failure last = failed.get(policy);
            if ((last == null || Instant.now().isAfter(last.time.plus(last.pause))) && running.add(policy)) {
                app.workers().execute(() -> attempt(policy));
            }
        }
    }

    private void attempt(String policy) {
        try {
            if (rollBack.test(policy)) {
                app.log().warn("The commit of policy '{}' was not confirmed, and has been rolled back", policy);
                app.audit().record("firewall: rolled back the unconfirmed commit of policy " + policy);
            }
            failed.remove(policy);
        } catch (RuntimeException e) {
            String cause = String.valueOf(e.getMessage());
            Failure last = failed.get(policy);
            if (last == null || !last.cause.equals(cause)) {
                app.log().error("The unconfirmed commit of policy '{}' could not be rolled back, which will be tried "
                    + "again: {}", policy, cause);
                app.audit().record("firewall: failed to roll back policy " + policy + ": " + cause);
            }
            Duration pause = last == null ? Duration.ofSeconds(1) : last.pause.multipliedBy(2);
            failed.put(policy,
                new Failure(cause, Instant.now(), pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE));
        } finally {
            running.remove(policy);
        }
    }
}
