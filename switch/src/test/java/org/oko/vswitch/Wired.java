package org.oko.vswitch;

import java.io.IOException;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.WireClient;

/** An embedded switch with one controller connected. */
record Wired(ControllerPort port, EmbeddedSwitch device, WireClient controller) implements AutoCloseable {
    static final Match UDP = Match.ANY.ipv4().udp();
    static final byte[] FRAME = PacketBuilder.udp("10.0.0.1", 1000, "10.0.0.2", 2000).payload(18).build();

    static Wired start(EmbeddedSwitch.Builder builder) throws IOException {
        ControllerPort port = new ControllerPort();
        return new Wired(port, builder.controller(port.address()).start(), port.accept());
    }

    static Wired start() throws IOException {
        return start(EmbeddedSwitch.builder(1));
    }

    @Override
    public void close() throws IOException {
        device.close();
        controller.close();
        port.close();
    }
}
