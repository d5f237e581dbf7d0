package org.oko.plugin.events.ledger;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.oko.plugin.api.Event;
import org.oko.plugin.events.ledger.Notice.State;
import org.oko.plugin.events.ledger.Report.Step;

/** What the apps of this node have said, until the ledger accounts for it. Bounded for each kind. Thread-safe. */
public final class Findings {
    private static final int MAX_STEPS_OF_A_KIND = 2 * Dispatcher.MAX_ALARMS_OF_A_KIND;

    private final String run = UUID.randomUUID().toString();
    private final Map<String, OfKind> kinds = new HashMap<>();
    private final Deque<Step> steps = new ArrayDeque<>();
    /** The number of the step that clears an alarm, while it waits. */
    private final Map<Event.Key, Long> clearing = new HashMap<>();
    private Map<Event.Key, Event> standing = Map.of();
    private boolean ledgerKnown;
    private long lastStep;

    private static final class OfKind {
        private final Map<Event.Key, Event> raised = new LinkedHashMap<>();
        private int waiting;
    }

    public synchronized void raise(Event alarm, long now) {
        Map<Event.Key, Event> raised = of(alarm).raised;
        if (raised.replace(alarm.key(), alarm) == null && raised.size() < Dispatcher.MAX_ALARMS_OF_A_KIND) {
            raised.put(alarm.key(), alarm);
            clearing.remove(alarm.key());
            add(State.RAISED, alarm, now);
        }
    }

    public synchronized void clear(Event ending, long now) {
        Event.Key key = ending.key();
        boolean mayStand = of(ending).raised.remove(key) != null || !ledgerKnown || standing.containsKey(key);
        if (mayStand && !clearing.containsKey(key) && add(State.CLEARED, ending, now)) {
            clearing.put(key, lastStep);
        }
    }

    public synchronized void release(Predicate<Event> which) {
        kinds.values().forEach(kind -> kind.raised.values().removeIf(which));
    }

    /** Returns whether there was room. */
    public synchronized boolean tell(Event event, long now) {
        return add(State.TOLD, event, now);
    }

    public synchronized List<Event> standing() {
        Map<Event.Key, Event> all = new LinkedHashMap<>(standing);
        kinds.values().forEach(kind -> all.putAll(kind.raised));
        return List.copyOf(all.values());
    }

    public synchronized Report report() {
        return new Report(run, kinds.values().stream().flatMap(kind -> kind.raised.values().stream()).toList(),
            List.copyOf(steps));
    }

    /** Takes the cluster's ledger, and forgets the steps that it accounts for. */
    public synchronized void settle(Ledger ledger, String node) {
        ledgerKnown = true;
        standing = new LinkedHashMap<>();
        ledger.alarms().forEach(alarm -> standing.put(alarm.event().key(), alarm.event()));
        Report.Position taken = ledger.taken().get(node);
        long last = taken != null && taken.run().equals(run) ? taken.number() : 0;
        while (!steps.isEmpty() && steps.getFirst().number() <= last) {
            of(steps.removeFirst().event()).waiting--;
        }
        clearing.values().removeIf(number -> number <= last);
    }

    private boolean add(State verb, Event event, long now) {
        OfKind kind = of(event);
        if (kind.waiting == MAX_STEPS_OF_A_KIND) {
            return false;
        }
        kind.waiting++;
        steps.add(new Step(++lastStep, verb, now, event));
        return true;
    }

    private OfKind of(Event event) {
        return kinds.computeIfAbsent(event.kind().name(), absent -> new OfKind());
    }
}
