package org.oko.firewall.odl;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.oko.app.Leaves;
import org.oko.firewall.core.state.Alarms;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;

/** Gives the alarms in the switches' state to the event service. Belongs to the app's thread. */
final class AlarmEvents {
    static final Map<String, Event.Kind> KINDS = Alarms.TYPES.stream().collect(Collectors.toUnmodifiableMap(
        type -> type, type -> Event.Kind.alarm("firewall-" + type,
            type.equals("table-full") ? Event.Severity.CRITICAL : Event.Severity.WARNING)));
    /** An alarm is about the last minute, so a shorter look cannot end one that was raised on another connection. */
    static final long FULL_LOOK_MS = Alarms.WINDOW.plusSeconds(5).toMillis();

    private final Events events;
    private final Map<Object, Long> watchedSince = new HashMap<>();
    private Map<Event.Key, Object> raisedOn = Map.of();

    AlarmEvents(Events events) {
        this.events = events;
    }

    /** For each switch that is being read, {@code watched} has something that differs with each connection. */
    void update(Map<String, ?> watched, List<Leaves> rows, long now) {
        Map<Object, Long> earlier = Map.copyOf(watchedSince);
        watchedSince.clear();
        watched.values().forEach(connection -> watchedSince.put(connection, earlier.getOrDefault(connection, now)));
        List<Event> found = rows.stream().filter(row -> watched.containsKey(row.text("id")))
            .flatMap(row -> row.rows("alarm").stream().map(alarm -> event(row, alarm))).toList();
        Map<Event.Key, Object> before = raisedOn;
        raisedOn = found.stream().collect(Collectors.toMap(Event::key, alarm -> watched.get(switchOf(alarm))));

        events.report(alarm -> {
            Object connection = KINDS.containsValue(alarm.kind()) ? watched.get(switchOf(alarm)) : null;
            return connection != null
                && (connection.equals(before.get(alarm.key())) || now - watchedSince.get(connection) >= FULL_LOOK_MS);
        }, found);
        events.release(alarm -> KINDS.containsValue(alarm.kind()) && !raisedOn.containsKey(alarm.key()));
    }

    private static String switchOf(Event alarm) {
        return alarm.subject().get("switch");
    }

    private static Event event(Leaves row, Leaves alarm) {
        return KINDS.get(alarm.text("type")).about("switch", row.text("id")).about("zone", alarm.text("zone"))
            .saying(alarm.text("text")).with("policy", row.text("policy"))
            .with("max-connections", row.number("max-connections"));
    }
}
