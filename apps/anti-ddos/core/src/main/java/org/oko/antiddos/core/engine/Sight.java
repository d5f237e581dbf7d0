package org.oko.antiddos.core.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Status;

/** Knows when silence means that a flood is over: only while the switches that had it, on any member, report. */
final class Sight {
    /** A switch that no member has had for this long is not coming back. */
    static final long ABSENCE_MS = 300_000;

    private final Map<String, Long> lastPresent = new HashMap<>();
    private final long started;
    private List<Status.OfSwitch> own = List.of();
    private Status others = Status.EMPTY;

    Sight(long now) {
        started = now;
    }

    void hear(Status ofOthers) {
        others = ofOthers;
    }

    void look(List<Status.OfSwitch> switches, long now) {
        own = switches;
        all().forEach(device -> lastPresent.put(device.id(), now));
    }

    /** Takes the service's attacks on this member. */
    boolean watches(String service, List<Attack> attacks, long now) {
        return own.stream().anyMatch(device -> !device.blind())
            && Stream.concat(attacks.stream(), others.attacks().stream())
                .filter(attack -> attack.service().equals(service)).flatMap(attack -> attack.switches().stream())
                .allMatch(id -> all().anyMatch(device -> device.id().equals(id) && !device.blind())
                    || now - lastPresent.getOrDefault(id, started) > ABSENCE_MS);
    }

    private Stream<Status.OfSwitch> all() {
        return Stream.concat(own.stream(), others.switches().stream());
    }
}
