package org.oko.systemtests.vswitch;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.pipeline.Match;
import org.oko.vswitch.EmbeddedSwitch;
import org.oko.vswitch.EmbeddedSwitch.Output;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.linux.Cable;
import org.oko.vswitch.wire.Out;

/**
 * A switch with three ports and two controllers. To know that a frame was dropped without waiting, a marker is sent
 * after it, which one standing rule copies to every port.
 */
final class Rig implements AutoCloseable {
    /** The test's frames have source addresses from here up, unlike the hosts' own chatter. */
    static final long STATION = 0x02aa00000000L;
    static final int MARKER_TYPE = 0x88b5;

    private static final int PORTS = 3;
    private static final byte[] MARKER = new Out().u16(0xffff).u32(-1).u16(0x02bb).u32(1).u16(MARKER_TYPE).pad(50)
        .toBytes();

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private final ControllerPort firstPort = own(new ControllerPort());
    private final ControllerPort secondPort = own(new ControllerPort());
    private final BlockingQueue<Output> outputs = new LinkedBlockingQueue<>();
    private BiConsumer<Integer, byte[]> sender;
    private long datapathId = 1;
    private WireClient first;
    private WireClient second;

    private Rig() throws IOException {
    }

    static Rig embedded(boolean upstreamLimits) throws IOException {
        Rig rig = new Rig();
        EmbeddedSwitch embedded = rig.own(EmbeddedSwitch.builder(rig.datapathId).ports(PORTS)
            .upstreamLimits(upstreamLimits).controller(rig.firstPort.address()).controller(rig.secondPort.address())
            .start());
        embedded.onOutput((port, frame) -> rig.outputs.add(new Output(port, frame)));
        rig.sender = embedded::inject;
        return rig.connect();
    }

    static Rig inLab(SwitchKind kind, String... options) throws IOException {
        Rig rig = new Rig();
        Lab lab = rig.own(Lab.create("a", "b", "c"));
        List<Cable> cables = new ArrayList<>();
        for (Host host : lab.hosts()) {
            host.check("sysctl", "-qw", "net.ipv6.conf.eth0.disable_ipv6=1");
            // Native XDP can only redirect to a veth whose peer polls, which GRO makes it do.
            host.check("ethtool", "-K", "eth0", "gro", "on", "tso", "off", "txvlan", "off");
            cables.add(rig.own(new Cable(Path.of("/run/netns", host.namespace()), "eth0",
                frame -> rig.outputs.add(new Output(host.number(), frame)))));
        }
        List<InetSocketAddress> controllers = List.of(rig.firstPort.address(), rig.secondPort.address());
        rig.datapathId = lab.startSwitch(kind, controllers, options).datapathId();
        rig.sender = (port, frame) -> cables.get(port - 1).send(frame);
        return rig.connect();
    }

    private Rig connect() throws IOException {
        first = own(firstPort.accept());
        second = own(secondPort.accept());
        return this;
    }

    private <T extends AutoCloseable> T own(T resource) {
        open.push(resource);
        return resource;
    }

    long datapathId() {
        return datapathId;
    }

    WireClient controller() {
        return first;
    }

    WireClient otherController() {
        return second;
    }

    /** Waits for the switch to come back to the second controller. */
    void reconnectOther() throws IOException {
        second.close();
        second = own(secondPort.accept());
    }

    static byte[] markerRule() {
        return RuleRequest.rule(0, 0xffff, Match.ANY.ethType(MARKER_TYPE)).output(Ports.ALL).output(Ports.IN_PORT)
            .add();
    }

    /** Sends a frame, and returns those of the test's frames that have left the switch since the last call. */
    List<Output> send(int port, byte[] frame) {
        sender.accept(port, frame);
        return collect(port);
    }

    List<Output> collect(int markerPort) {
        sender.accept(markerPort, MARKER);
        List<Output> seen = new ArrayList<>();
        for (int markers = 0; markers < PORTS;) {
            Output next = next();
            Reply frame = new Reply(next.frame());
            if (frame.u16(12) == MARKER_TYPE) {
                markers++;
            } else if (frame.u16(6) == STATION >> 32) {
                seen.add(next);
            }
        }
        return seen;
    }

    private Output next() {
        try {
            Output next = outputs.poll(30, TimeUnit.SECONDS);
            if (next == null) {
                throw new AssertionError("The marker did not reach every port");
            }
            return next;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }
}
