package org.oko.plugin.api;

import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.opendaylight.yangtools.concepts.Registration;

/**
 * Tells the operator, through the sinks that the config names. An OSGi service. No method waits for the disk, the
 * datastore or the network, and any thread may call.
 *
 * <p>Say what you find as often as you like, on any number of nodes: the cluster sends each change once. An alarm
 * stands while some node has raised it, and ends when none has and one clears it. It outlives a restart and the loss of
 * its node, so clear it whenever you find that all is well, also if you did not raise it. One that nobody raises again
 * or clears within ten minutes lapses, and the operator hears that its end is not known.
 */
public interface Events {
    /** Makes a kind known to filters and metrics, before its first use. Closing releases its alarms. */
    Registration declare(Event.Kind kind);

    /** Raises an alarm, or brings its message and fields up to date. */
    void raise(Event alarm);

    /** This node finds the alarm of this kind and subject over. A message and fields replace the alarm's own. */
    void clear(Event ending);

    /** This node can no longer tell whether these alarms stand, as when it loses a switch or the lead. */
    void release(Predicate<Event> which);

    /** Sends an event that has no end, unless another node has told its kind and subject in the last 30 seconds. */
    void tell(Event event);

    /** The alarms of the cluster, as far as this node knows. */
    List<Event> standing();

    /** Raises what was found, and clears every other alarm within the scope that was examined. */
    default void report(Predicate<Event> scope, Collection<Event> found) {
        found.forEach(this::raise);
        Set<Event.Key> keys = found.stream().map(Event::key).collect(Collectors.toSet());
        standing().stream().filter(alarm -> scope.test(alarm) && !keys.contains(alarm.key())).forEach(this::clear);
    }

    /** A sink for an app that has URLs in its own config, and JSON of its own. Name it {@code APP/NAME}. */
    Webhook webhook(String name, URI url);
}
