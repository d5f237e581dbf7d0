package org.oko.systemtests.antiddos;

import static org.oko.lab.Eventually.eventually;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.oko.lab.Host;
import org.oko.lab.floods.Payloads;
import org.oko.packet.IpAddress;

/** The honest traffic that resembles each flood, from real sockets. No request is repeated by its application. */
final class Customers implements AutoCloseable {
    private static final int PATIENCE = 5000;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(40);
    private static final List<Integer> REFLECTED_PORTS = List.of(53, 123, 389, 37_810);

    private final Internet net;
    private final boolean six;
    private final List<Thread> threads = new ArrayList<>();
    private volatile Map<String, Score> scores = new ConcurrentSkipListMap<>();
    private volatile boolean stopped;

    record Score(int tried, int served) {
        Score plus(Score other) {
            return new Score(tried + other.tried, served + other.served);
        }
    }

    /** Call {@link #startServers} first. The connection is one that is older than the switch's rules. */
    Customers(Internet net, boolean six, Socket old) throws IOException {
        this.net = net;
        this.six = six;
        DatagramSocket player = net.own(open(net.client, Internet.regular(1, six)));
        repeat("known player", random -> play(player, random));
        repeat("known resolver", random -> resolve(Internet.regular(2, six), random));
        repeat("known browser", random -> browse(Internet.regular(3, six)));
        repeat("known monitor", random -> ping(Internet.regular(4, six)));
        repeat("known old connection", random -> Internet.echoes(old, 3000));
        repeat("known own query", this::askOutside);
        repeat("known own connection", random -> callOutside());
        repeat("first-time player", random -> playOnce(net.newcomer(six), random));
        repeat("first-time resolver", random -> resolve(net.newcomer(six), random));
        repeat("first-time browser", random -> browse(net.newcomer(six)));
        repeat("first-time ping", random -> ping(net.newcomer(six)));
    }

    static void startServers(Internet net) throws IOException {
        net.server.start("dnsmasq", "--keep-in-foreground", "--conf-file=/dev/null", "--no-resolv", "--no-hosts",
            "--pid-file=", "--user=root", "--local=/" + Payloads.ZONE + "/",
            "--host-record=" + String.join(",", Payloads.NAMES) + ",192.0.2.80");
        for (boolean six : List.of(false, true)) {
            net.answer(net.server, net.victim(six), Payloads.GAME_PORT,
                move -> Payloads.isMove(move, 0, move.length) ? move : null);
            for (int port : REFLECTED_PORTS) {
                net.answer(net.client, Internet.regular(5, six), port, question -> Arrays.copyOf(question, 3500));
            }
        }
        net.serve(net.client, 443, socket -> socket.getInputStream().transferTo(socket.getOutputStream()));
        eventually(() -> net.server.listens(Payloads.DNS_PORT));
    }

    /** Counts afresh until each sort of client has tried so often, and gives the scores by sort. */
    Map<String, Score> measure(int tries) {
        Map<String, Score> fresh = new ConcurrentSkipListMap<>();
        scores = fresh;
        eventually(() -> fresh.size() == threads.size() && fresh.values().stream().allMatch(one -> one.tried >= tries));
        return new TreeMap<>(fresh);
    }

    private interface Request {
        boolean succeeds(Random random) throws IOException;
    }

    private void repeat(String sort, Request request) {
        Random random = new Random(sort.hashCode());
        threads.add(Thread.ofPlatform().daemon().start(() -> {
            while (!stopped) {
                Map<String, Score> atStart = scores;
                boolean served;
                try {
                    served = request.succeeds(random);
                } catch (IOException e) {
                    served = false;
                }
                atStart.merge(sort, new Score(1, served ? 1 : 0), Score::plus);
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }));
    }

    boolean playOnce(IpAddress source, Random random) throws IOException {
        try (DatagramSocket socket = open(net.client, source)) {
            return play(socket, random);
        }
    }

    private boolean play(DatagramSocket socket, Random random) throws IOException {
        return ask(socket, net.victim(six), Payloads.GAME_PORT, Payloads.move(random)).length > 0;
    }

    /** As a resolver does, it takes a truncated reply to TCP. */
    boolean resolve(IpAddress source, Random random) throws IOException {
        byte[] query = Payloads.realQuery(random);
        byte[] reply;
        try (DatagramSocket socket = open(net.client, source)) {
            reply = ask(socket, net.victim(six), Payloads.DNS_PORT, query);
        }
        if ((reply[2] & 2) != 0) {
            try (Socket socket = Internet.connect(net.client, source, net.victim(six), Payloads.DNS_PORT, PATIENCE)) {
                socket.getOutputStream().write(ByteBuffer.allocate(2 + query.length).putShort((short) query.length)
                    .put(query).array());
                reply = socket.getInputStream().readNBytes(new DataInputStream(socket.getInputStream()).readShort());
            }
        }
        return reply[7] == 1;
    }

    boolean browse(IpAddress source) throws IOException {
        try (Socket socket = Internet.visit(net.client, source, net.victim(six), PATIENCE)) {
            return Internet.echoes(socket, 2000);
        }
    }

    private boolean ping(IpAddress source) {
        return net.client.run("ping", "-nqc1", "-W5", "-I", source.toString(), net.victim(six).toString()).ok();
    }

    private boolean askOutside(Random random) throws IOException {
        try (DatagramSocket socket = open(net.server, net.victim(six))) {
            return ask(socket, Internet.regular(5, six), REFLECTED_PORTS.get(random.nextInt(REFLECTED_PORTS.size())),
                Payloads.starting("beef81800001", random, 48)).length == 3500;
        }
    }

    private boolean callOutside() throws IOException {
        try (Socket socket = Internet.connect(net.server, net.victim(six), net.newcomer(six), 443, PATIENCE)) {
            return Internet.echoes(socket, 2000);
        }
    }

    private static DatagramSocket open(Host host, IpAddress address) throws IOException {
        DatagramSocket socket = host.inside(() -> new DatagramSocket(Internet.at(address, 0)));
        socket.setSoTimeout(PATIENCE);
        return socket;
    }

    private static byte[] ask(DatagramSocket socket, IpAddress to, int port, byte[] question) throws IOException {
        socket.send(new DatagramPacket(question, question.length, Internet.at(to, port)));
        DatagramPacket answer = new DatagramPacket(new byte[4096], 4096);
        socket.receive(answer);
        return Arrays.copyOf(answer.getData(), answer.getLength());
    }

    @Override
    public void close() {
        stopped = true;
        eventually(() -> threads.stream().noneMatch(Thread::isAlive));
    }
}
