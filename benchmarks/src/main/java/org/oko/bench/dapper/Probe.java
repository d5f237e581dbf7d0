package org.oko.bench.dapper;

import java.time.Duration;
import org.oko.dapper.core.diagnosis.Limit;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** One download among the crowd that runs at 40 Mbit/s until it is told to turn slow. */
final class Probe implements AutoCloseable {
    static final String SERVER = "10.3.0.1";

    private static final int BURST = 50_000;
    private static final int TRICKLE = 5000;
    private static final Duration ROUND_TRIP = Duration.ofMillis(10);
    private static final Duration PAUSE = Duration.ofMillis(240);

    private final EmbeddedSwitch device;
    private final int port;
    private final Thread thread;
    private long position = 1;
    private volatile Limit limit = Limit.UNKNOWN;
    private volatile boolean stopped;

    Probe(EmbeddedSwitch device, int port) {
        this.device = device;
        this.port = port;
        thread = Thread.ofPlatform().daemon().start(this::run);
    }

    void slowDown(Limit by) {
        limit = by;
    }

    private void run() {
        TcpOptions offer = new TcpOptions().mss(1000).windowScale(7);
        send(up().seq(0).flags(Headers.SYN).options(offer), 1);
        send(down().seq(0).flags(Headers.SYN | Headers.ACK).options(offer), 2);
        Wait.pause(ROUND_TRIP);
        send(up(), 1);
        while (!stopped) {
            round(limit);
        }
        send(down().flags(Headers.RST), 2);
    }

    private void round(Limit by) {
        int size = by == Limit.UNKNOWN ? BURST : TRICKLE;
        send(down().payload(size), 2);
        if (by == Limit.NETWORK) {
            Wait.pause(PAUSE);
            send(down().payload(size), 2);
        }
        Wait.pause(ROUND_TRIP);
        position += size;
        if (by == Limit.RECEIVER) {
            send(up().window(0), 1);
            Wait.pause(PAUSE);
        }
        send(up(), 1);
        if (by == Limit.SENDER) {
            Wait.pause(PAUSE);
        }
    }

    private PacketBuilder up() {
        return PacketBuilder.tcp("10.3.0.2", 40_000, SERVER, port).seq(1).ack(position).window(8000);
    }

    private PacketBuilder down() {
        return PacketBuilder.tcp(SERVER, port, "10.3.0.2", 40_000).macs(0x020000000002L, 0x020000000001L).seq(position)
            .ack(1);
    }

    private void send(PacketBuilder packet, int inPort) {
        byte[] frame = packet.build();
        synchronized (device) {
            device.forwards(inPort, frame);
        }
    }

    @Override
    public void close() {
        stopped = true;
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
