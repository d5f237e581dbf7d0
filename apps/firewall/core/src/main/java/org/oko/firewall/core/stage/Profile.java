package org.oko.firewall.core.stage;

import java.util.List;
import java.util.stream.Stream;
import org.oko.pipeline.Capabilities;
import org.oko.pipeline.Capabilities.Feature;

/** How much of the firewall a switch can run. */
public enum Profile {
    FULL(List.of()),
    /** One map that nothing expires, shares or dumps. */
    COMPACT(List.of("sequence and window checks", "tracking of UDP, ICMP and other protocols", "related ICMP errors",
        "fragments and IPv6 extension headers, which are denied", "pick-up", "loose mode",
        "simultaneous opens from a side that may not open", "listing, previewing and killing connections",
        "cutting a connection whose server may still open to its client", "the denial log", "alarms",
        "the limit for each address", "max-connections, which is fixed at 65536"));

    static final int COMPACT_CONNECTIONS = 65_536;

    private final List<String> switchedOff;

    Profile(List<String> switchedOff) {
        this.switchedOff = switchedOff;
    }

    public static Profile of(Capabilities capabilities) {
        return Stream.of(Feature.SEVERAL_MAPS, Feature.SHARED_MAPS, Feature.EXPIRING_MAPS, Feature.QUEUE_MAPS,
            Feature.BOUNDED_LOOPS, Feature.MAP_LOOKUP_DELETE, Feature.LARGE_DUMPS).allMatch(capabilities::has)
            ? FULL : COMPACT;
    }

    public List<String> switchedOff() {
        return switchedOff;
    }
}
