package org.oko.pipeline;

import java.util.List;
import java.util.stream.Stream;
import org.oko.packet.IpPrefix;

/**
 * Makes a stage a tenant's. The tenant's outbound packets meet it before all other stages and its inbound ones after
 * them, so its programs can do nothing that the tenant's own machines could not. The switch confines what they send.
 *
 * @param prefixes a packet to one of these is inbound, unless its VLAN is another tenant's
 * @param vlans a packet in one of these is inbound if it comes from an uplink, and else outbound
 * @param ports by name or number; what comes from one of these is outbound
 * @param uplinks by name or number
 * @param guaranteed its share of each core, of {@link #WHOLE_CORE}; with 0 its time is neither measured nor limited
 * @param greatest the most that it gets of each core when others leave time unused
 * @param bytesPerSecond of its programs' answers, and of what they add to packets
 */
public record Tenancy(List<IpPrefix> prefixes, List<Integer> vlans, List<String> ports, List<String> uplinks,
        int guaranteed, int greatest, long bytesPerSecond) {
    public static final int WHOLE_CORE = 10_000;
    /** What all tenants together get of a core, so that the switch's other work goes on. */
    public static final int FOR_TENANTS = 9000;
    /** The metadata with which an outbound packet enters the stage. An inbound one has 0. */
    public static final long OUTBOUND = 1;
    /** The most entries in each list. */
    public static final int MAX_OWNED = 128;
    /** The most prefixes of all the tenants of a switch. */
    public static final int MAX_PREFIXES = 8000;
    public static final int MAX_VLAN = 4094;
    public static final int MAX_PORT_NAME = 64;

    public Tenancy {
        prefixes = List.copyOf(prefixes);
        vlans = List.copyOf(vlans);
        ports = List.copyOf(ports);
        uplinks = List.copyOf(uplinks);
        if (Stream.of(prefixes, vlans, ports, uplinks).anyMatch(list -> list.size() > MAX_OWNED)) {
            throw new IllegalArgumentException(
                "A tenant has at most " + MAX_OWNED + " prefixes, and as many VLANs, ports and uplinks");
        }
        if (vlans.stream().anyMatch(vlan -> vlan < 1 || vlan > MAX_VLAN)) {
            throw new IllegalArgumentException("A VLAN is from 1 to " + MAX_VLAN + ", and these are " + vlans);
        }
        if (Stream.concat(ports.stream(), uplinks.stream()).anyMatch(name -> name.length() > MAX_PORT_NAME)) {
            throw new IllegalArgumentException("A port's name has at most " + MAX_PORT_NAME + " characters");
        }
        if (guaranteed < 0 || guaranteed > greatest || greatest > WHOLE_CORE || bytesPerSecond < 0) {
            throw new IllegalArgumentException("A tenant's guaranteed share of a core is at most its greatest, which "
                + "is at most the whole, and no limit is negative");
        }
    }
}
