package org.oko.plugin.events.watch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.StageReport.Effect;
import org.oko.plugin.api.StageReport.State;
import org.oko.plugin.host.App;

/** Raises the alarms of stages that do not do their job. A stage that is on its way neither raises nor clears. */
public final class StageWatch {
    public static final Event.Kind FAILED = Event.Kind.alarm("stage-failed", Event.Severity.CRITICAL);
    public static final Event.Kind SHUT = Event.Kind.alarm("stage-shut", Event.Severity.CRITICAL);
    public static final Event.Kind BYPASSED = Event.Kind.alarm("stage-bypassed", Event.Severity.WARNING);

    private static final Set<Event.Kind> KINDS = Set.of(FAILED, SHUT, BYPASSED);
    /** A switch that disconnects fails the change that was under way, just before it is gone. */
    private static final long FAILED_FOR_MS = 3000;
    /** How long a switch may take to get its settings and its first rules. */
    private static final long SETTLE_MS = 30_000;

    private final App app;
    private final Events events;
    private final LongSupplier clock;
    private final Map<OkoSwitch, Long> attached = new HashMap<>();
    private Map<Event.Key, Long> firstSeen = Map.of();

    public StageWatch(App app, Events events, LongSupplier clock) {
        this.app = app;
        this.events = events;
        this.clock = clock;
        KINDS.forEach(kind -> app.own(events.declare(kind)));
    }

    /** For one thread. */
    public void look() {
        List<OkoSwitch> devices = app.oko().switches();
        attached.keySet().retainAll(Set.copyOf(devices));
        Look look = new Look(clock.getAsLong());
        devices.forEach(look::at);
        firstSeen = look.seen;
        events.release(alarm -> KINDS.contains(alarm.kind()) && !look.owned.contains(alarm.subject().get("switch")));
        events.report(look::covers, look.found);
    }

    private final class Look {
        private final long now;
        private final Set<String> owned = new HashSet<>();
        private final Set<String> settled = new HashSet<>();
        private final Set<Map<String, String>> examined = new HashSet<>();
        private final Set<Event.Key> undecided = new HashSet<>();
        private final Map<Event.Key, Long> seen = new HashMap<>();
        private final List<Event> found = new ArrayList<>();

        Look(long now) {
            this.now = now;
        }

        void at(OkoSwitch device) {
            String id = device.id().toString();
            List<StageReport> reports = app.stages().status(device.id());
            if (reports.stream().anyMatch(report -> report.state() == State.NOT_CONNECTED)) {
                return;
            }
            owned.add(id);
            if (now - attached.computeIfAbsent(device, absent -> now) >= SETTLE_MS) {
                settled.add(id);
            }
            reports.forEach(report -> at(id, report, app.stageFailure(device.id(), report.stage().id())));
        }

        private void at(String id, StageReport report, Optional<String> appsFailure) {
            Map<String, String> subject = Map.of("switch", id, "stage", report.stage().id().name());
            String stage = "The stage " + report.stage().id().name() + " of " + id;
            examined.add(subject);
            Optional<String> failure = report.state() == State.REFUSED ? Optional.of(report.reason()) : appsFailure;
            // A tenant can make its own stage fail, so that has a milder alarm of the tenants' app.
            if (failure.isPresent() && report.stage().tenancy().isEmpty()) {
                wrong(FAILED, subject, FAILED_FOR_MS,
                    stage + " has failed, and " + report.effect().sentence() + ": " + failure.orElseThrow());
            } else if (report.state() == State.PENDING) {
                undecided(FAILED, subject);
            }
            if (report.effect() == Effect.DROPS) {
                wrong(SHUT, subject, SETTLE_MS, stage + " drops all its traffic: " + report.reason());
            } else if (report.effect() == Effect.UNKNOWN) {
                undecided(SHUT, subject);
            }
            if (report.state() == State.BYPASSED) {
                wrong(BYPASSED, subject, 0, stage + " checks nothing: " + report.reason());
            } else if (report.state() == State.PENDING && !settled.contains(id)) {
                undecided(BYPASSED, subject);
            }
        }

        private void wrong(Event.Kind kind, Map<String, String> subject, long patience, String message) {
            Event alarm = new Event(kind, subject, message, Map.of(), Map.of());
            long since = firstSeen.getOrDefault(alarm.key(), now);
            seen.put(alarm.key(), since);
            undecided.add(alarm.key());
            if (now - since >= patience) {
                found.add(alarm);
            }
        }

        private void undecided(Event.Kind kind, Map<String, String> subject) {
            Event.Key key = new Event.Key(kind.name(), subject);
            undecided.add(key);
            Optional.ofNullable(firstSeen.get(key)).ifPresent(since -> seen.put(key, since));
        }

        /** A stage that the switch is not to have any more is covered too, once its app has had time to start. */
        boolean covers(Event alarm) {
            return KINDS.contains(alarm.kind()) && !undecided.contains(alarm.key())
                && (examined.contains(alarm.subject()) || settled.contains(alarm.subject().get("switch")));
        }
    }
}
