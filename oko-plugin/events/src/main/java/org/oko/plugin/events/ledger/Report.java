package org.oko.plugin.events.ledger;

import java.util.List;
import org.oko.plugin.api.Event;

/**
 * What one node has found.
 *
 * @param run differs after each start of the node, when its steps count from 1 again
 * @param raised the alarms that it has raised now
 * @param steps what it has said and the ledger does not account for yet, in order
 */
public record Report(String run, List<Event> raised, List<Step> steps) {
    /** One call of an app. */
    public record Step(long number, Notice.State verb, long time, Event event) {
    }

    /** A step of one run. */
    public record Position(String run, long number) {
    }
}
