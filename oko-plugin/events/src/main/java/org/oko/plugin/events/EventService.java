package org.oko.plugin.events;

import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.Webhook;
import org.oko.plugin.events.ledger.Findings;
import org.oko.plugin.events.sink.Sinks;
import org.opendaylight.yangtools.concepts.Registration;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Takes what this node's apps say. It needs no other service, since the host needs it; {@link EventsApp} sends. */
@Component(service = {Events.class, EventService.class}, immediate = true)
public final class EventService implements Events {
    final Findings findings = new Findings();
    final Set<Event.Kind> kinds = ConcurrentHashMap.newKeySet();
    final LongAdder dropped = new LongAdder();
    final Sinks sinks;
    /** What an app's last task raises while the app stops would stand for ever. */
    private final Set<Event.Kind> stopped = new HashSet<>();

    public EventService() {
        this(new Sinks());
    }

    EventService(Sinks sinks) {
        this.sinks = sinks;
    }

    @Deactivate
    void close() {
        sinks.close();
    }

    /** The kind stays known, so that a filter may name it while its app restarts. */
    @Override
    public synchronized Registration declare(Event.Kind kind) {
        kinds.add(kind);
        stopped.remove(kind);
        return () -> stop(kind);
    }

    private synchronized void stop(Event.Kind kind) {
        stopped.add(kind);
        release(alarm -> alarm.kind().equals(kind));
    }

    @Override
    public synchronized void raise(Event alarm) {
        if (!stopped.contains(alarm.kind())) {
            findings.raise(checked(alarm, true), System.currentTimeMillis());
        }
    }

    @Override
    public void clear(Event ending) {
        findings.clear(checked(ending, true), System.currentTimeMillis());
    }

    @Override
    public void release(Predicate<Event> which) {
        findings.release(which);
    }

    @Override
    public void tell(Event event) {
        if (!findings.tell(checked(event, false), System.currentTimeMillis())) {
            dropped.increment();
        }
    }

    @Override
    public List<Event> standing() {
        return findings.standing();
    }

    @Override
    public Webhook webhook(String name, URI url) {
        return sinks.webhook(name, url);
    }

    /** A kind that was not declared is sent all the same: an alarm is worth more than the lesson. */
    private Event checked(Event event, boolean alarm) {
        if (event.kind().alarm() != alarm) {
            throw new IllegalArgumentException(
                event.kind().name() + (alarm ? " is no alarm: tell it" : " is an alarm: raise it"));
        }
        kinds.add(event.kind());
        return event;
    }
}
