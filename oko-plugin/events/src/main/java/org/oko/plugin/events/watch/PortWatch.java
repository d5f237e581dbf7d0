package org.oko.plugin.events.watch;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.oko.plugin.api.Event;
import org.oko.plugin.api.Events;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.SwitchPort;
import org.oko.plugin.host.App;

/** Asks each switch for its ports. Unlike PORT_STATUS, that also finds what went down before this node had it. */
public final class PortWatch {
    public static final Event.Kind DOWN = Event.Kind.alarm("port-down", Event.Severity.CRITICAL);
    /** No alarm, since the ports of containers come and go, and nothing would end it. */
    public static final Event.Kind REMOVED = Event.Kind.oneOff("port-removed", Event.Severity.WARNING);

    /** Each look asks one in so many of the switches. */
    private static final int LOOKS_IN_A_ROUND = 10;

    private final App app;
    private final Events events;
    private final Map<OkoSwitch, Set<String>> known = new HashMap<>();
    private final Set<OkoSwitch> asked = new HashSet<>();
    private int turn;

    public PortWatch(App app, Events events) {
        this.app = app;
        this.events = events;
        app.own(events.declare(DOWN));
        app.own(events.declare(REMOVED));
    }

    public synchronized void look() {
        List<OkoSwitch> devices = app.oko().switches();
        known.keySet().retainAll(Set.copyOf(devices));
        Set<String> owned = devices.stream().map(device -> device.id().toString()).collect(Collectors.toSet());
        events.release(alarm -> alarm.kind().equals(DOWN) && !owned.contains(alarm.subject().get("switch")));
        turn = (turn + 1) % LOOKS_IN_A_ROUND;
        for (int index = turn; index < devices.size(); index += LOOKS_IN_A_ROUND) {
            OkoSwitch device = devices.get(index);
            if (asked.add(device)) {
                device.ports().thenAccept(ports -> heard(device, ports)).whenComplete((done, lost) -> done(device));
            }
        }
    }

    private synchronized void done(OkoSwitch device) {
        asked.remove(device);
    }

    private synchronized void heard(OkoSwitch device, List<SwitchPort> ports) {
        String id = device.id().toString();
        Set<String> names = ports.stream().map(SwitchPort::name).collect(Collectors.toSet());
        known.getOrDefault(device, Set.of()).stream().filter(name -> !names.contains(name)).forEach(name -> {
            String message = id + " no longer has the port " + name;
            events.tell(REMOVED.about("switch", id).about("port", name).saying(message));
            events.clear(DOWN.about("switch", id).about("port", name).saying(message));
        });
        known.put(device, names);
        events.report(alarm -> alarm.kind().equals(DOWN) && alarm.concerns("switch", id),
            ports.stream().filter(port -> !port.up()).map(port -> DOWN.about("switch", id).about("port", port.name())
                .with("number", port.number()).saying("The port " + port.name() + " of " + id + " is down")).toList());
    }
}
