package org.oko.plugin.events.ledger;

import java.util.UUID;
import org.oko.plugin.api.Event;

/**
 * One thing that the sinks are told. Times are milliseconds since the epoch.
 *
 * @param since when the alarm was raised, or the time of an event that is none
 * @param node the node that found it
 */
public record Notice(String id, State state, long time, long since, String node, Event event) {
    /** What became of the event. */
    public enum State { TOLD, RAISED, CLEARED, LAPSED }

    public static Notice of(State state, long time, long since, String node, Event event) {
        return new Notice(UUID.randomUUID().toString(), state, time, since, node, event);
    }

    public static Notice told(long time, String node, Event event) {
        return of(State.TOLD, time, time, node, event);
    }
}
