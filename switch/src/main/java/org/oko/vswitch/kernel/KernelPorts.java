package org.oko.vswitch.kernel;

import java.util.Set;
import java.util.stream.IntStream;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.Link;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.ports.PortPrograms;
import org.oko.vswitch.ports.PortTaker;

/** Puts a program on each port, and tells the tables where the port is. In host mode one interface is two ports. */
final class KernelPorts implements PortTaker {
    private final Shared shared;
    private final Network network;
    private final Attachments attachments;
    private final Injector injector;
    private final boolean hostMode;

    KernelPorts(Shared shared, Network network, Attachments attachments, Injector injector, boolean hostMode) {
        this.shared = shared;
        this.network = network;
        this.attachments = attachments;
        this.injector = injector;
        this.hostMode = hostMode;
    }

    @Override
    public void open(int port, Device device, boolean named) {
        if (shared.hook() == Hook.XDP) {
            shared.groups().add(port, device.index());
        }
        shared.tenants().name(port, device.name());
        shared.control().setPort(port, device.index());
        if (hostMode) {
            shared.tenants().name(Normal.HOST_PORT, "host");
            shared.control().setPort(Normal.HOST_PORT, device.index());
        }
    }

    @Override
    public void listen(int port, Device device) {
        if (hostMode) {
            try (ProgramHandle in = load(Normal.WIRE_PORT); ProgramHandle out = load(Normal.HOST_PORT)) {
                attachments.attach(Link.Place.INGRESS, device, in);
                attachments.attach(Link.Place.EGRESS, device, out);
                PortPrograms.evict(network, device, Set.of(in.id(), out.id()));
            }
            return;
        }
        try (ProgramHandle program = load(port)) {
            attachments.attach(shared.hook() == Hook.XDP ? Link.Place.XDP : Link.Place.INGRESS, device, program);
            attachments.makePromiscuous(device, program);
            PortPrograms.evict(network, device, Set.of(program.id()));
        }
    }

    @Override
    public void changed(Device device) {
        if (!hostMode && !device.has(Device.PROMISCUOUS)) {
            attachments.makePromiscuous(device, injector.program());
        }
    }

    @Override
    public void release(int port, Device device) {
        shared.control().setPort(port, 0);
        attachments.release(device);
    }

    @Override
    public void forget(int port) {
        IntStream.concat(IntStream.of(Scratch.port(port, false)), IntStream.of(Scratch.port(port, true)))
            .forEach(shared::clearCounter);
        injector.forget(port);
    }

    PortCounters counters(int port) {
        RuleStats received = counted(port, false);
        RuleStats sent = counted(port, true).plus(injector.sent(port));
        return new PortCounters(received.packets(), received.bytes(), 0, sent.packets(), sent.bytes(),
            injector.unsent(port));
    }

    private RuleStats counted(int port, boolean sent) {
        return IntStream.of(Scratch.port(port, sent)).mapToObj(shared::counted).reduce(RuleStats.ZERO, RuleStats::plus);
    }

    private ProgramHandle load(int port) {
        return ProgramHandle.load(shared.hook(), (hostMode ? PortPrograms.HOST : PortPrograms.PORT) + port,
            shared.code(port).consistOf("from_port"));
    }
}
