package org.oko.plugin.testkit;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Webhook;
import org.opendaylight.yangtools.concepts.Registration;

/** Records what the apps of one node say, and sends nothing. It refuses a kind that was never declared. */
public final class TestEvents implements Events {
    public final List<Event> told = new CopyOnWriteArrayList<>();
    /** The endings of alarms that stood. */
    public final List<Event> cleared = new CopyOnWriteArrayList<>();
    /** The bodies for each open webhook, by its name. */
    public final Map<String, List<String>> posted = new ConcurrentHashMap<>();

    private final Set<Event.Kind> kinds = ConcurrentHashMap.newKeySet();
    private final Map<Event.Key, Event> raised = new ConcurrentHashMap<>();
    private final Map<Event.Key, Event> standing = new ConcurrentHashMap<>();

    public Set<Event.Kind> declared() {
        return Set.copyOf(kinds);
    }

    /** The alarms that this node has raised, and has neither cleared nor released. */
    public List<Event> raised() {
        return List.copyOf(raised.values());
    }

    /** Has an alarm stand that another node raised, or this one before a restart. */
    public void inherit(Event alarm) {
        standing.put(alarm.key(), alarm);
    }

    @Override
    public Registration declare(Event.Kind kind) {
        kinds.add(kind);
        return () -> release(alarm -> alarm.kind().equals(kind));
    }

    @Override
    public void raise(Event alarm) {
        check(alarm, true);
        raised.put(alarm.key(), alarm);
        inherit(alarm);
    }

    @Override
    public void clear(Event ending) {
        check(ending, true);
        raised.remove(ending.key());
        if (standing.remove(ending.key()) != null) {
            cleared.add(ending);
        }
    }

    @Override
    public void release(Predicate<Event> which) {
        raised.values().removeIf(which);
    }

    @Override
    public void tell(Event event) {
        check(event, false);
        told.add(event);
    }

    @Override
    public List<Event> standing() {
        return List.copyOf(standing.values());
    }

    @Override
    public Webhook webhook(String name, URI url) {
        List<String> bodies = new CopyOnWriteArrayList<>();
        posted.put(name, bodies);
        return new Webhook() {
            @Override
            public void post(String json) {
                bodies.add(json);
            }

            @Override
            public long lost() {
                return 0;
            }

            @Override
            public void close() {
                posted.remove(name);
            }
        };
    }

    private void check(Event event, boolean alarm) {
        if (!kinds.contains(event.kind()) || event.kind().alarm() != alarm) {
            throw new IllegalArgumentException(event.kind().name() + " was not declared as "
                + (alarm ? "an alarm" : "a one-off event"));
        }
    }
}
