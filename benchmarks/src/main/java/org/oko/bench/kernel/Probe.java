package org.oko.bench.kernel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Wait;
import org.oko.vswitch.linux.Cable;

/** Finds out, to a few milliseconds, whether a new flow from an address gets to the server. */
final class Probe implements AutoCloseable {
    static final String SERVICE = "192.0.2.1";
    static final int PORT = 5353;

    private static final Duration TURN = Duration.ofMillis(4);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int SOURCE_OFFSET = 26;

    private final Set<IpAddress> arrived = ConcurrentHashMap.newKeySet();
    private final Cable client;
    private final Cable server;
    private int sent;

    Probe(Host from, Host to) throws IOException {
        client = new Cable(Path.of("/run/netns", from.namespace()), "eth0", frame -> { });
        server = new Cable(Path.of("/run/netns", to.namespace()), "eth0",
            frame -> arrived.add(IpAddress.v4(ByteBuffer.wrap(frame).getInt(SOURCE_OFFSET))));
    }

    static byte[] request(IpAddress source, int sourcePort) {
        return PacketBuilder.udp(source.toString(), sourcePort, SERVICE, PORT)
            .macs(Contender.CLIENT, Contender.SERVER).payload(18).build();
    }

    /** Returns as soon as the source gets through. */
    void awaitPassing(IpAddress source) {
        arrived.remove(source);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!arrived.contains(source)) {
            if (System.nanoTime() - deadline > 0) {
                throw new FailedException("packets from " + source + " never got through");
            }
            send(source);
            Wait.pause(TURN);
        }
    }

    /** Whether the source is stopped: a packet from the other address, sent after its own, arrives alone. */
    boolean blocks(IpAddress source, IpAddress passing) {
        arrived.remove(source);
        send(source);
        Wait.pause(TURN);
        awaitPassing(passing);
        return !arrived.contains(source);
    }

    @Override
    public void close() {
        client.close();
        server.close();
    }

    private void send(IpAddress source) {
        client.send(request(source, 1024 + sent++ % 60_000));
    }
}
