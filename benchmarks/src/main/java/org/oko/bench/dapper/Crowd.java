package org.oko.bench.dapper;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;
import org.oko.vswitch.EmbeddedSwitch;

/** Keeps connections alive on a switch: each gets a segment and its ACK every two seconds. */
final class Crowd implements AutoCloseable {
    static final int SEGMENT = 1000;

    private static final long ROUND_NANOS = 2_000_000_000L;
    private static final int FIRST_CLIENT = 0x0a400000;
    // Offsets in an IPv4 frame. Checksums go stale, and nothing on the way looks at them.
    private static final int SOURCE = 26;
    private static final int DESTINATION = 30;
    private static final int SEQUENCE = 38;
    private static final int ACKNOWLEDGEMENT = 42;

    private final EmbeddedSwitch device;
    private final byte[] syn = up().flags(Headers.SYN).options(new TcpOptions().mss(1460)).build();
    private final byte[] synAck = down().flags(Headers.SYN | Headers.ACK).options(new TcpOptions().mss(1460)).build();
    private final byte[] data = down().payload(SEGMENT).build();
    private final byte[] ack = up().seq(1).build();
    private final int[] segments;
    private final AtomicLong sent = new AtomicLong();
    private final Thread thread;
    private volatile int connections;
    private volatile boolean stopped;

    Crowd(EmbeddedSwitch device, int most) {
        this.device = device;
        segments = new int[most];
        thread = Thread.ofPlatform().daemon().start(this::run);
    }

    private static PacketBuilder up() {
        return PacketBuilder.tcp("10.64.0.0", 40_000, "10.2.0.1", 443);
    }

    private static PacketBuilder down() {
        return PacketBuilder.tcp("10.2.0.1", 443, "10.64.0.0", 40_000).macs(0x020000000002L, 0x020000000001L).ack(1);
    }

    void growTo(int count) {
        connections = count;
    }

    long bytesSent() {
        return sent.get();
    }

    private void run() {
        while (!stopped) {
            long start = System.nanoTime();
            int count = connections;
            for (int i = 0; i < count && !stopped; i++) {
                exchange(i);
                if (i % 100 == 0) {
                    // New connections come at 20,000 a second at most.
                    LockSupport.parkNanos(Math.max(segments[i] == 1 ? 5_000_000 : 0,
                        start + ROUND_NANOS * i / count - System.nanoTime()));
                }
            }
            LockSupport.parkNanos(start + ROUND_NANOS - System.nanoTime());
        }
    }

    private void exchange(int connection) {
        long position = 1 + (long) segments[connection]++ * SEGMENT;
        if (position == 1) {
            send(syn, true, connection);
            send(synAck, false, connection);
            Bytes.put32(ack, ACKNOWLEDGEMENT, position);
            send(ack, true, connection);
        }
        Bytes.put32(data, SEQUENCE, position);
        send(data, false, connection);
        Bytes.put32(ack, ACKNOWLEDGEMENT, position + SEGMENT);
        send(ack, true, connection);
        sent.addAndGet(SEGMENT);
    }

    private void send(byte[] frame, boolean fromClient, int connection) {
        Bytes.put32(frame, fromClient ? SOURCE : DESTINATION, FIRST_CLIENT + connection);
        synchronized (device) {
            device.forwards(fromClient ? 1 : 2, frame);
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
