package org.oko.systemtests.antiddos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.PacketCounter;
import org.oko.lab.floods.Flood;
import org.oko.lab.floods.Flooder;
import org.oko.lab.floods.Payloads;
import org.oko.packet.IpAddress;

/**
 * Makes a lab's hosts stand for many. The client has 10.1.0.0/16 and fd01::/64, and the attacker gets the answers to
 * the sources that floods forge. The server has a web server, which says "hello" and then echoes.
 */
final class Internet implements AutoCloseable {
    static final String PROTECTED = "'prefix':['10.0.0.2/32','fd00::2/128']";

    final Host client;
    final Host server;
    final Host attacker;
    private final AtomicInteger newcomers = new AtomicInteger(256);
    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();

    /** What a server does with a connection. */
    interface Conversation {
        void hold(Socket socket) throws IOException;
    }

    Internet(Lab lab) throws IOException {
        client = lab.host("client");
        server = lab.host("server");
        attacker = lab.host("attacker");
        client.check("sh", "-ec", "ip route add local 10.1.0.0/16 dev lo; ip route add local fd01::/64 dev lo; "
            + "sysctl -qw net.ipv6.ip_nonlocal_bind=1");
        server.check("sh", "-ec", "ip route add 10.0.0.0/14 via 10.0.0.1; ip route add fd01::/64 via fd00::1; "
            + "ip route add " + Flood.FORGED + " via 10.0.0.3; ip route add " + Flood.FORGED_V6 + " via fd00::3");
        // Neighbour discovery would only slow the tests down.
        for (Host host : lab.hosts()) {
            host.check("sh", "-ec", lab.hosts().stream().filter(other -> other != host).flatMap(other ->
                Stream.of(other.ipv4(), other.ipv6())
                    .map(address -> "ip neigh replace " + address + " lladdr " + other.mac()
                    + " dev eth0")).collect(Collectors.joining("; ")));
        }
        serve(server, Flood.WEB_PORT, socket -> {
            socket.getOutputStream().write("hello".getBytes(StandardCharsets.US_ASCII));
            socket.getInputStream().transferTo(socket.getOutputStream());
        });
    }

    IpAddress victim(boolean six) {
        return IpAddress.parse(six ? server.ipv6() : server.ipv4());
    }

    static IpAddress regular(int number, boolean six) {
        return IpAddress.parse(six ? "fd01::" : "10.1.0.0").plus(number);
    }

    /** An address that the switch has never seen. */
    IpAddress newcomer(boolean six) {
        return regular(newcomers.incrementAndGet(), six);
    }

    <T extends AutoCloseable> T own(T closeable) {
        open.push(closeable);
        return closeable;
    }

    void serve(Host host, int port, Conversation conversation) throws IOException {
        ServerSocket listener = own(host.inside(() -> new ServerSocket(port, 1024)));
        repeat(() -> {
            Socket socket = listener.accept();
            return Thread.ofVirtual().start(() -> {
                try (socket) {
                    conversation.hold(socket);
                } catch (IOException broken) {
                    // Its client notices.
                }
            });
        });
    }

    /** Answers each datagram with what the function makes of it, unless that is null. */
    void answer(Host host, IpAddress address, int port, UnaryOperator<byte[]> answer) throws IOException {
        DatagramSocket socket = own(host.inside(() -> new DatagramSocket(at(address, port))));
        socket.setReceiveBufferSize(4 << 20);
        DatagramPacket packet = new DatagramPacket(new byte[4096], 4096);
        repeat(() -> {
            socket.receive(packet);
            byte[] reply = answer.apply(Arrays.copyOf(packet.getData(), packet.getLength()));
            if (reply != null) {
                socket.send(new DatagramPacket(reply, reply.length, packet.getSocketAddress()));
            }
            return reply;
        });
    }

    private static void repeat(Callable<?> work) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    work.call();
                }
            } catch (Exception closed) {
                // The test is over.
            }
        });
    }

    /** A connection to the web server that has been greeted. */
    static Socket visit(Host from, IpAddress source, IpAddress victim, int patienceMillis) throws IOException {
        Socket socket = connect(from, source, victim, Flood.WEB_PORT, patienceMillis);
        assertThat(socket.getInputStream().readNBytes(5)).asString().isEqualTo("hello");
        return socket;
    }

    static Socket connect(Host from, IpAddress source, IpAddress to, int port, int patienceMillis) throws IOException {
        return from.inside(() -> {
            Socket socket = new Socket();
            socket.bind(at(source, 0));
            socket.setSoTimeout(patienceMillis);
            socket.connect(at(to, port), patienceMillis);
            return socket;
        });
    }

    /** Whether so many random bytes come back whole. */
    static boolean echoes(Socket socket, int size) throws IOException {
        byte[] sent = Payloads.random(new Random(size), size);
        Thread.ofVirtual().start(new FutureTask<>(() -> {
            socket.getOutputStream().write(sent);
            return sent;
        }));
        return Arrays.equals(socket.getInputStream().readNBytes(size), sent);
    }

    static InetSocketAddress at(IpAddress address, int port) {
        return new InetSocketAddress(address.toString(), port);
    }

    Flooder flood(Flood flood, boolean six, int rate, long seed) throws IOException {
        Random random = new Random(seed);
        boolean outbound = flood == Flood.OUTBOUND_UDP;
        return own(new Flooder(outbound ? server : attacker, outbound ? attacker : server, rate,
            () -> flood.next(random, victim(six))));
    }

    /** Counts the packets that reach the server from the forged sources, or those sources from the server. */
    PacketCounter arrivals(boolean outbound, boolean six) {
        String network = (six ? "ip6 " : "ip ") + (outbound ? "daddr " : "saddr ") + (six ? Flood.FORGED_V6
            : Flood.FORGED);
        // The server goes on repeating its SYN+ACKs to the senders of an earlier flood, and those are no flood.
        return outbound ? PacketCounter.at(attacker, network + " udp dport 80") : PacketCounter.at(server, network);
    }

    /** Waits until at most this share of the next 2,000 packets of the floods arrives. */
    static void awaitStopped(List<Flooder> floods, PacketCounter arrivals, double share) {
        LongSupplier sent = () -> floods.stream().mapToLong(Flooder::sent).sum();
        eventually().atMost(Duration.ofMinutes(1)).until(() -> {
            long before = arrivals.packets();
            long enough = sent.getAsLong() + 2000L * floods.size();
            eventually(() -> sent.getAsLong() > enough);
            return arrivals.packets() - before <= share * 2000 * floods.size();
        });
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable next = open.poll(); next != null; next = open.poll()) {
            next.close();
        }
    }
}
