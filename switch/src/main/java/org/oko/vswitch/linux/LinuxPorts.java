package org.oko.vswitch.linux;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.jvm.Frame;
import org.oko.vswitch.jvm.PortGroup;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.ports.Interfaces;
import org.oko.vswitch.ports.PortPrograms;
import org.oko.vswitch.ports.PortTaker;
import org.oko.vswitch.ports.PortUse;

/** Linux interfaces as the ports of a {@code jvm} datapath. */
public final class LinuxPorts implements PortGroup {
    private final List<String> required;
    private final Network network = new Network();
    private final PacketPorts sockets = new PacketPorts();
    private final Interfaces interfaces;

    private final PortTaker taker = new PortTaker() {
        @Override
        public void open(int port, Device device, boolean named) throws IOException {
            PortPrograms.evict(network, device, Set.of());
            sockets.open(port, new NetworkDevice(device.name(), device.index(), device.mac()),
                named ? PacketPorts.MANY_SLOTS : PacketPorts.FEW_SLOTS);
        }

        @Override
        public void listen(int port, Device device) {
            sockets.listen(port);
        }

        @Override
        public void release(int port, Device device) {
            sockets.release(port);
        }

        @Override
        public void forget(int port) {
            sockets.forget(port);
        }
    };

    public LinuxPorts(DatapathProvider.Config config) throws IOException {
        required = config.interfaces();
        interfaces = new Interfaces(config, PortUse.SOCKETS, network, taker);
    }

    @Override
    public List<Port> describe() {
        return interfaces.ports();
    }

    @Override
    public int capacity() {
        return PacketPorts.CAPACITY;
    }

    @Override
    public int[] numbers() {
        return sockets.numbers();
    }

    @Override
    public boolean has(int port) {
        return sockets.has(port);
    }

    @Override
    public Optional<PortSet> portSet() {
        return Optional.of(interfaces);
    }

    @Override
    public void start(Receiver receiver) throws DatapathException {
        sockets.start(receiver);
        interfaces.start(required);
        interfaces.follow();
    }

    @Override
    public void send(int port, Frame frame) {
        sockets.send(port, frame);
    }

    @Override
    public void flush() {
        sockets.flush();
    }

    @Override
    public long receiveDrops(int port) {
        return sockets.receiveDrops(port);
    }

    @Override
    public long sendDrops(int port) {
        return sockets.sendDrops(port);
    }

    @Override
    public void close() {
        interfaces.close();
        sockets.close();
        network.close();
    }
}
