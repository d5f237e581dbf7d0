package org.oko.vswitch.netlink;

import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Posix;

/** The interfaces, addresses and routes of the network namespace in which it was opened. */
public final class Network implements AutoCloseable {
    /** The source address and the next hop of packets to some address. */
    public record Route(InetAddress source, InetAddress nextHop) { }

    private static final Path NAMED_NAMESPACES = Path.of("/run/netns");
    private static final Path PROCESSES = Path.of("/proc");
    private static final int SET_LINK = 19;
    private static final int GET_LINK = 18;
    private static final int GET_ADDRESS = 22;
    private static final int GET_ROUTE = 26;
    private static final int GET_NAMESPACE = 90;
    private static final int LINK_HEADER = 16;
    private static final int ADDRESS_HEADER = 8;
    private static final int ROUTE_HEADER = 12;
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int ETHERNET = 1;
    // Attributes of a link.
    private static final int MAC = 1;
    private static final int NAME = 3;
    private static final int MTU = 4;
    private static final int LINK = 5;
    private static final int MASTER = 10;
    private static final int INFO = 18;
    private static final int INFO_KIND = 1;
    private static final int LINK_NAMESPACE = 37;
    private static final int XDP = 43;
    private static final int XDP_PROGRAM = 4;
    private static final byte[] NO_STATISTICS = Message.attribute(29, 1 << 3);
    // Of an address, a route and a namespace.
    private static final int ADDRESS = 1;
    private static final int DESTINATION = 1;
    private static final int GATEWAY = 5;
    private static final int SOURCE = 7;
    private static final int NAMESPACE_ID = 1;
    private static final int NAMESPACE_FILE = 3;

    private final Netlink netlink = new Netlink(Netlink.ROUTING, 0);

    public List<Device> devices() {
        return netlink.list("list the interfaces", GET_LINK, MapHandle.ints(0, 0, 0, 0), NO_STATISTICS).stream()
            .map(Network::device).toList();
    }

    public Optional<Device> device(int index) {
        return find(MapHandle.ints(0, index, 0, 0));
    }

    public Optional<Device> device(String name) {
        return find(Message.join(MapHandle.ints(0, 0, 0, 0), Message.attribute(NAME, name)));
    }

    private Optional<Device> find(byte[] request) {
        try {
            return Optional.of(device(netlink.ask("read an interface", GET_LINK, 0, request, NO_STATISTICS)
                .getFirst()));
        } catch (KernelException e) {
            if (e.errno() != KernelException.ENODEV) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** The change outlasts this process. */
    public void setFlag(Device device, int flag, boolean on) {
        netlink.ask("change '" + device.name() + "'", SET_LINK, 0,
            MapHandle.ints(0, device.index(), on ? flag : 0, flag));
    }

    /** For each interface that has any, an address by which the machine can be reached from beyond the link. */
    public Map<Integer, InetAddress> addresses() {
        Map<Integer, InetAddress> addresses = new HashMap<>();
        for (Message message : netlink.list("list the addresses", GET_ADDRESS, MapHandle.ints(0, 0))) {
            address(message.after(ADDRESS_HEADER), ADDRESS).filter(address -> !address.isLinkLocalAddress())
                .ifPresent(address -> addresses.putIfAbsent(message.bytes().getInt(4), address));
        }
        return addresses;
    }

    public Route routeTo(InetAddress destination) {
        byte[] bytes = destination.getAddress();
        int family = bytes.length == Integer.BYTES ? AF_INET : AF_INET6;
        String action = "find a route to " + destination.getHostAddress();
        Message route = netlink.ask(action, GET_ROUTE, 0, MapHandle.ints(family | bytes.length * Byte.SIZE << 8, 0, 0),
            Message.attribute(DESTINATION, bytes)).getFirst().after(ROUTE_HEADER);
        return new Route(address(route, SOURCE).orElseThrow(() ->
            new KernelException(action, KernelException.ENOENT, " (no source address)")),
            address(route, GATEWAY).orElse(destination));
    }

    /** A file of the network namespace with this id, if it has a name or a process. */
    public Optional<Path> namespace(int id) {
        Set<Object> seen = new HashSet<>();
        return Stream.concat(entries(NAMED_NAMESPACES), entries(PROCESSES).map(process -> process.resolve("ns/net")))
            .filter(file -> idOf(file, seen) == id).findFirst();
    }

    public Clsact clsact() {
        return new Clsact(netlink);
    }

    @Override
    public void close() {
        netlink.close();
    }

    private int idOf(Path namespace, Set<Object> seen) {
        try {
            if (!seen.add(Files.readAttributes(namespace, BasicFileAttributes.class).fileKey())) {
                return Device.HERE;
            }
            int file = Posix.openToRead(namespace);
            try {
                return netlink.ask("identify " + namespace, GET_NAMESPACE, 0, MapHandle.ints(0),
                    Message.attribute(NAMESPACE_FILE, file)).getFirst().after(Integer.BYTES)
                    .number(NAMESPACE_ID, Device.HERE);
            } finally {
                Posix.close(file);
            }
        } catch (IOException | KernelException e) {
            return Device.HERE;
        }
    }

    private static Stream<Path> entries(Path folder) {
        return Stream.ofNullable(folder.toFile().list()).flatMap(Stream::of).map(folder::resolve);
    }

    private static Device device(Message message) {
        ByteBuffer header = message.bytes();
        Message link = message.after(LINK_HEADER);
        return new Device(link.text(NAME), header.getInt(4), header.getInt(8), header.getChar(2) == ETHERNET,
            link.data(MAC).map(mac -> new BigInteger(1, mac).longValue()).orElse(0L), link.number(MTU, 0),
            link.find(INFO).map(info -> info.text(INFO_KIND)).orElse(""), link.number(MASTER, 0), link.number(LINK, 0),
            link.number(LINK_NAMESPACE, Device.HERE), link.find(XDP).map(xdp -> xdp.number(XDP_PROGRAM, 0)).orElse(0));
    }

    private static Optional<InetAddress> address(Message attributes, int type) {
        return attributes.data(type).map(bytes -> {
            try {
                return InetAddress.getByAddress(bytes);
            } catch (UnknownHostException e) {
                return null;
            }
        });
    }
}
