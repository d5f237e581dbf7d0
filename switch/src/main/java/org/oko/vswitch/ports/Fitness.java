package org.oko.vswitch.ports;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Ethtool;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.netlink.XdpSupport;

/** Whether an interface can be a port, and the offloads that it then needs. */
final class Fitness implements AutoCloseable {
    /** Segments that a NIC has merged cannot be sent on. */
    private static final Map<String, Boolean> FOR_FORWARDING = Map.of("rx-lro", false);
    /** XDP does not see a tag that has been taken out of the frame, and redirects the frame without it. */
    private static final Map<String, Boolean> FOR_XDP = Map.of("rx-lro", false, "rx-gro-hw", false,
        "rx-vlan-hw-parse", false, "rx-vlan-stag-hw-parse", false);
    /** On a veth it is the far end that leaves tags and checksums out, and it takes frames from XDP only with GRO. */
    private static final Map<String, Boolean> FOR_FAR_END = Map.of("tx-vlan-hw-insert", false,
        "tx-vlan-stag-hw-insert", false, "tx-checksum-ip-generic", false, "tx-checksum-sctp", false, "rx-gro", true);

    private final PortUse use;
    private final Network network;
    private final Ethtool ethtool = new Ethtool();

    Fitness(PortUse use, Network network) {
        this.use = use;
        this.network = network;
    }

    /** Changes nothing. The addresses are those of {@link Network#addresses}. */
    Optional<String> problem(Device device, List<Device> all, Map<Integer, InetAddress> addresses) {
        String name = "'" + device.name() + "'";
        if (!device.ethernet()) {
            return Optional.of("Interface " + name + " is not an Ethernet interface");
        }
        Optional<Device> master = all.stream().filter(other -> other.index() == device.master()).findAny()
            .filter(other -> !other.kind().equals("vrf"));
        if (master.isPresent()) {
            return Optional.of(name + " is a member of '" + master.get().name() + "'. Use that as the port, or take "
                + name + " out of it");
        }
        if (use == PortUse.HOST) {
            return Optional.empty();
        }
        return lockOut(device, all, addresses).or(() -> withoutXdp(device, all)).or(() -> fixedOffload(device));
    }

    /** Brings it up with its members, and sets its offloads. */
    void prepare(Device device, List<Device> all) throws IOException {
        if (use == PortUse.HOST) {
            return;
        }
        set(ethtool, device, offloads());
        if (use == PortUse.XDP && device.isVeth()) {
            prepareFarEnd(device);
        }
        withMembers(device, all).filter(one -> !one.has(Device.UP))
            .forEach(one -> network.setFlag(one, Device.UP, true));
    }

    static Stream<Device> withMembers(Device device, List<Device> all) {
        return Stream.concat(Stream.of(device), members(device, all));
    }

    @Override
    public void close() {
        ethtool.close();
    }

    private static Stream<Device> members(Device device, List<Device> all) {
        return all.stream().filter(other -> other.master() == device.index() && device.kind().equals("bond"));
    }

    /** A port that an agent left is no worse off for a new one, which must be able to take it over. */
    private Optional<String> lockOut(Device device, List<Device> all, Map<Integer, InetAddress> addresses) {
        if (use == PortUse.SOCKETS) {
            return Optional.empty();
        }
        return all.stream().filter(other -> addresses.containsKey(other.index()) && carries(device, other, all))
            .findFirst().filter(any -> !PortPrograms.takeEveryFrame(network, device))
            .map(holder -> "'" + device.name() + "' carries this machine's address "
                + addresses.get(holder.index()).getHostAddress() + ", which a port would cut off. To protect the "
                + "machine itself, use --host " + holder.name());
    }

    private static boolean carries(Device lower, Device upper, List<Device> all) {
        return lower.index() == upper.index() || all.stream().anyMatch(next ->
            (next.isStackedOn(lower) || next.index() == lower.master() && !next.kind().equals("vrf"))
                && carries(next, upper, all));
    }

    private Optional<String> withoutXdp(Device device, List<Device> all) {
        if (use != PortUse.XDP) {
            return Optional.empty();
        }
        if (device.isVeth() && device.linkNamespace() != Device.HERE
                && network.namespace(device.linkNamespace()).isEmpty()) {
            return Optional.of("The far end of '" + device.name() + "' is in a namespace that cannot be reached, so "
                + "its offloads cannot be set for XDP. Leave out --xdp");
        }
        return (device.kind().equals("bond") ? members(device, all) : Stream.of(device))
            .filter(one -> !XdpSupport.of(one, ethtool.driver(one))).findFirst()
            .map(one -> "'" + one.name() + "' (" + ethtool.driver(one) + ") cannot send the frames that XDP redirects. "
                + "Leave out --xdp");
    }

    private Optional<String> fixedOffload(Device device) {
        return offloads().keySet().stream().sorted().filter(name -> !name.equals("rx-gro-hw"))
            .filter(name -> ethtool.offload(device, name).equals(new Ethtool.Offload(true, true))).findFirst()
            .map(name -> "'" + device.name() + "' cannot turn off " + name + ", which would spoil its frames");
    }

    private Map<String, Boolean> offloads() {
        return use == PortUse.XDP ? FOR_XDP : FOR_FORWARDING;
    }

    private void prepareFarEnd(Device device) throws IOException {
        Callable<Device> work = () -> {
            try (Network there = new Network(); Ethtool theirs = new Ethtool()) {
                Device far = there.device(device.link()).orElseThrow();
                set(theirs, far, FOR_FAR_END);
                return far;
            }
        };
        Posix.inNamespace(device.linkNamespace() == Device.HERE ? Path.of("/proc/thread-self/ns/net")
            : network.namespace(device.linkNamespace()).orElseThrow(() ->
                new IOException("The far end of '" + device.name() + "' has gone")), work);
    }

    private static void set(Ethtool tool, Device device, Map<String, Boolean> wanted) {
        wanted.forEach((name, on) -> {
            if (tool.offload(device, name).equals(new Ethtool.Offload(!on, false))) {
                tool.set(device, name, on);
            }
        });
    }
}
