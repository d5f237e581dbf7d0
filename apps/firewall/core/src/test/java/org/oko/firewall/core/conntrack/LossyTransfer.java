package org.oko.firewall.core.conntrack;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;

/** Two Linux hosts that talk through a firewall, over a path that loses, repeats and reorders on both its sides. */
final class LossyTransfer implements AutoCloseable {
    private static final int MTU = 1500;
    private static final int PATIENCE_MILLIS = 120_000;

    private record Held(byte[] packet, Namespace to, boolean judged) {
    }

    private final Namespace client = new Namespace(MTU, MTU);
    private final Namespace server = new Namespace(MTU, MTU);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Held> held = new ArrayList<>();
    private final Random random;
    private final Predicate<byte[]> firewall;

    LossyTransfer(long seed, Predicate<byte[]> firewall) {
        random = new Random(seed);
        this.firewall = firewall;
        String quickRetries = "; ip route replace default dev wire rto_min 5ms"
            + "; ip -6 route replace default dev wire rto_min 5ms";
        client.run("ip addr add 10.0.0.1/32 dev wire; ip addr add fd00::1/128 dev wire nodad" + quickRetries, "");
        server.run("ip addr add 198.18.0.1/32 dev wire; ip addr add 2001:db8::1/128 dev wire nodad" + quickRetries, "");
    }

    /** Uploads that many bytes, half-closes, downloads as many, and returns how many came back. */
    long echo(String serverAddress, int bytes) throws IOException, InterruptedException, ExecutionException {
        InetAddress address = InetAddress.getByName(serverAddress);
        try (ServerSocket listener = server.inside(() -> new ServerSocket(0, 1, address));
                Socket socket = client.inside(() -> bound(new Socket()))) {
            threads.submit((Callable<Void>) () -> {
                try (Socket accepted = listener.accept()) {
                    accepted.getOutputStream().write(accepted.getInputStream().readAllBytes());
                }
                return null;
            });
            Future<Long> received = threads.submit(() -> {
                socket.connect(new InetSocketAddress(address, listener.getLocalPort()), PATIENCE_MILLIS);
                socket.getOutputStream().write(new byte[bytes]);
                socket.shutdownOutput();
                return socket.getInputStream().transferTo(OutputStream.nullOutputStream());
            });
            long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MILLIS);
            while (!received.isDone() && System.nanoTime() < deadline) {
                relay();
            }
            return received.isDone() ? received.get() : -1;
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        client.close();
        server.close();
    }

    /** A socket gets its descriptor, and so its namespace, at first use. */
    private static Socket bound(Socket socket) throws IOException {
        socket.bind(null);
        return socket;
    }

    private void relay() {
        byte[] up = client.receive();
        byte[] down = server.receive();
        if (up != null) {
            travel(new Held(up, server, false));
        }
        if (down != null) {
            travel(new Held(down, client, false));
        }
        if (!held.isEmpty() && random.nextInt(6) == 0) {
            arrive(held.remove(random.nextInt(held.size())));
        } else if (up == null && down == null) {
            LockSupport.parkNanos(100_000);
        }
    }

    private void travel(Held packet) {
        int fate = random.nextInt(100);
        if (fate == 0) {
            return;
        }
        if (fate <= 4) {
            held.add(packet);
        }
        if (fate >= 4) {
            arrive(packet);
        }
    }

    private void arrive(Held packet) {
        if (packet.judged) {
            packet.to.send(packet.packet);
            return;
        }
        byte[] frame = new byte[Headers.ETHERNET_LENGTH + packet.packet.length];
        Bytes.put16(frame, 12, packet.packet[0] >> 4 == 4 ? Headers.ETH_IPV4 : Headers.ETH_IPV6);
        System.arraycopy(packet.packet, 0, frame, Headers.ETHERNET_LENGTH, packet.packet.length);
        if (Comparison.isRoutable(new Headers().parse(frame)) && firewall.test(frame)) {
            travel(new Held(packet.packet, packet.to, true));
        }
    }
}
