package org.oko.vswitch.ports;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.vswitch.kernel.sys.Link;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The programs that any agent, running or not, has on an interface. One that is left over would forward past us. */
public final class PortPrograms {
    /** How the names of the programs start: on a port, and on the two sides of an interface in host mode. */
    public static final String PORT = "oko_port_";
    public static final String HOST = "oko_host_";

    private static final Logger LOG = LoggerFactory.getLogger(PortPrograms.class);
    private static final List<Link.Place> SIDES = List.of(Link.Place.INGRESS, Link.Place.EGRESS);

    private PortPrograms() {
    }

    /** Takes off all but those with these ids. */
    public static void evict(Network network, Device device, Set<Integer> kept) {
        Predicate<Integer> leftOver = id -> !kept.contains(id) && (isNamed(id, PORT) || isNamed(id, HOST));
        linked(device).filter(leftOver).forEach(id -> {
            Link.detachAllOf(id);
            LOG.info("Took an earlier switch's program off '{}'", device.name());
        });
        for (Link.Place side : SIDES) {
            int id = network.clsact().programAt(device.index(), side);
            if (id != 0 && !kept.contains(id)) {
                network.clsact().detach(device.index(), side);
            }
        }
    }

    /** Whether the machine is cut off from the interface already. */
    static boolean takeEveryFrame(Network network, Device device) {
        return Stream.concat(linked(device), Stream.of(network.clsact().programAt(device.index(), Link.Place.INGRESS)))
            .anyMatch(id -> isNamed(id, PORT));
    }

    private static Stream<Integer> linked(Device device) {
        return Stream.concat(Stream.of(device.xdpProgram()), SIDES.stream()
            .flatMap(side -> Link.programsAt(side, device.index()).stream()).flatMap(ids -> IntStream.of(ids).boxed()));
    }

    private static boolean isNamed(int id, String start) {
        return id != 0 && ProgramHandle.nameOf(id).filter(name -> name.startsWith(start)).isPresent();
    }
}
