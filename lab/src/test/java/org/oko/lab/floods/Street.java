package org.oko.lab.floods;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.oko.antiddos.core.engine.OfflineDefence;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Response;
import org.oko.antiddos.core.model.Service;
import org.oko.antiddos.core.model.Thresholds;
import org.oko.antiddos.core.pattern.Facts;
import org.oko.antiddos.core.pattern.Family;
import org.oko.p0f.Database;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.packet.TcpOptions;

/** A victim, its clients and their floods as frames, through the real programs and engine on a simulated clock. */
final class Street {
    private static final long MILLI = 1_000_000;

    final Random random;
    final IpAddress victim;
    private final OfflineDefence defence;
    private final PriorityQueue<Task> tasks = new PriorityQueue<>(Comparator.comparingLong(Task::time));
    private final List<byte[]> recorded = new ArrayList<>();
    private long now = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli() * MILLI;
    private int newcomers;
    /** False where the victim's packets take another path. */
    boolean seesReplies = true;
    /** The UDP requests a second that the victim can answer. */
    int capacity = Integer.MAX_VALUE;
    private long busyUntil;

    private record Task(long time, Runnable work) {
    }

    /** Attempts at random times and a mean rate, and how many went through. */
    final class Tries {
        long tried;
        long passed;
        boolean stopped;

        void reset() {
            tried = 0;
            passed = 0;
        }

        double share() {
            return (double) passed / tried;
        }
    }

    Street(long seed, boolean six) {
        this(seed, six, UnaryOperator.identity());
    }

    Street(long seed, boolean six, UnaryOperator<Service> change) {
        random = new Random(seed);
        victim = IpAddress.parse(six ? "2001:db8:1::10" : "192.0.2.10");
        try {
            defence = new OfflineDefence(change.apply(Service.of("hosts", "192.0.2.0/24", "2001:db8:1::/48")
                .with(Response.DEFAULT.withAllVectors(false)).with(Thresholds.DEFAULT.withAll(1000))),
                Database.installed(), now);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Attack> attacks() {
        List<Attack> attacks = defence.finish();
        now = defence.nanos();
        return attacks;
    }

    void run(double seconds) {
        long end = now + (long) (seconds * 1000 * MILLI);
        while (!tasks.isEmpty() && tasks.peek().time() <= end) {
            Task task = tasks.poll();
            now = Math.max(now, task.time());
            task.work().run();
        }
        now = end;
    }

    Tries repeat(double rate, BooleanSupplier attempt) {
        Tries tries = new Tries();
        again(tries, rate, attempt);
        return tries;
    }

    private void again(Tries tries, double rate, BooleanSupplier attempt) {
        tasks.add(new Task(now + (long) (random.nextExponential() * 1e9 / rate), () -> {
            if (!tries.stopped) {
                tries.tried++;
                tries.passed += attempt.getAsBoolean() ? 1 : 0;
                again(tries, rate, attempt);
            }
        }));
    }

    /** It counts frames. */
    Tries flood(Flood flood, double rate) {
        Queue<byte[]> waiting = new ArrayDeque<>();
        return repeat(rate, () -> {
            if (waiting.isEmpty()) {
                waiting.addAll(flood.next(random, victim));
            }
            byte[] frame = waiting.remove();
            boolean passes = passes(frame);
            if (passes && flood != Flood.OUTBOUND_UDP) {
                answer(frame);
            }
            return passes;
        });
    }

    IpAddress client(int number) {
        return IpAddress.parse(victim.isV4() ? "198.18.0.0" : "2001:db8:c::").plus(number);
    }

    IpAddress newcomer() {
        return client(1000 + newcomers++);
    }

    /** Each sort of honest request, from twenty regular clients or from a new one each time. */
    Map<String, Tries> customers(boolean known) {
        Supplier<IpAddress> who = () -> known ? client(random.nextInt(20)) : newcomer();
        Map<String, Tries> sorts = new TreeMap<>(Map.of(
            "game", repeat(known ? 200 : 30, () -> play(who.get())), "dns", repeat(60, () -> resolve(who.get())),
            "web", repeat(30, () -> visit(who.get(), true)), "ping", repeat(known ? 60 : 10, () -> ping(who.get()))));
        if (known && seesReplies) {
            sorts.putAll(Map.of("own queries", repeat(30, this::askOutside), "own connections",
                repeat(20, this::callOutside),
                "tunnel", repeat(50, this::tunnel)));
        }
        if (known) {
            sorts.put("old connection", repeat(50, () -> segment(client(30), 50_000, Headers.ACK, 0)));
        }
        return sorts;
    }

    boolean play(IpAddress player) {
        return ask(Payloads.datagram(random, player, 40_000, victim, Payloads.GAME_PORT, Payloads.move(random))
            .getFirst());
    }

    boolean resolve(IpAddress resolver) {
        return ask(Payloads.datagram(random, resolver, port(), victim, Payloads.DNS_PORT, Payloads.realQuery(random))
            .getFirst());
    }

    boolean ping(IpAddress monitor) {
        return ask(PacketBuilder.icmp(monitor, victim, victim.isV4() ? 8 : 128, 0).echo(7, 1)
            .payload(Payloads.random(random, 56)).build());
    }

    boolean visit(IpAddress client, boolean speaks) {
        byte[] syn = Flood.linuxSyn(random, client, victim).build();
        int port = new Headers().parse(syn).sourcePort();
        return passes(syn) && sends(PacketBuilder.tcp(victim, Flood.WEB_PORT, client, port)
            .flags(Headers.SYN | Headers.ACK)
                .seq(99).build())
            && passes(PacketBuilder.tcp(client, port, victim, Flood.WEB_PORT).ack(100).build())
            && (!speaks || segment(client, port, Headers.ACK | Headers.PSH, 100));
    }

    boolean segment(IpAddress client, int port, int flags, int size) {
        return passes(PacketBuilder.tcp(client, port, victim, Flood.WEB_PORT).flags(flags).ack(100).payload(size)
            .build())
            && sends(PacketBuilder.tcp(victim, Flood.WEB_PORT, client, port).payload(1200).build());
    }

    /** The victim asks a server on a port that floods come from too. The answer is large, and may come in any order. */
    boolean askOutside() {
        IpAddress server = client(40 + random.nextInt(200));
        int from = port();
        int service = List.of(53, 123, 389, 37_810).get(random.nextInt(4));
        List<byte[]> answer = new ArrayList<>(Payloads.datagram(random, server, service, victim, from,
            Payloads.starting("beef81800001", random, random.nextInt(400, 4000))));
        Collections.shuffle(answer, random);
        return sends(PacketBuilder.udp(victim, from, server, service).payload(48).build())
            && answer.stream().allMatch(this::passes);
    }

    boolean callOutside() {
        IpAddress server = client(300 + random.nextInt(200));
        int from = 40_000 + random.nextInt(4);
        return sends(PacketBuilder.tcp(victim, from, server, 443).flags(Headers.SYN).build())
            && passes(PacketBuilder.tcp(server, 443, victim, from).flags(Headers.SYN | Headers.ACK)
                .options(new TcpOptions().mss(1460)).build())
            && sends(PacketBuilder.tcp(victim, from, server, 443).build())
            && passes(PacketBuilder.tcp(server, 443, victim, from).payload(1400).build());
    }

    boolean tunnel() {
        int protocol = random.nextBoolean() ? 47 : 50;
        return passes(PacketBuilder.ip(client(31), victim, protocol).payload(Payloads.random(random, 500)).build())
            & sends(PacketBuilder.ip(victim, client(31), protocol).payload(Payloads.random(random, 500)).build());
    }

    boolean ask(byte[] request) {
        return passes(request) && answer(request);
    }

    /** What the victim's servers make of a packet. Returns whether an answer leaves. */
    private boolean answer(byte[] frame) {
        Facts facts = Facts.of(frame).orElseThrow();
        byte[] payload = facts.payload();
        if (facts.isEchoRequest()) {
            return sends(PacketBuilder.icmp(victim, facts.source(), victim.isV4() ? 0 : 129, 0).echo(7, 1).build());
        }
        boolean isQuery = !facts.name().isEmpty() && facts.destinationPort() == Payloads.DNS_PORT;
        if (facts.family() != Family.UDP || !isQuery && !Payloads.isMove(payload, 0, payload.length)
                || busyUntil > now + 20 * MILLI) {
            return false;
        }
        busyUntil = Math.max(busyUntil, now) + 1000 * MILLI / capacity;
        if (isQuery) {
            boolean exists = Payloads.NAMES.contains(String.join(".", facts.name()));
            payload = Arrays.copyOfRange(frame, new Headers().parse(frame).payloadOffset(), frame.length + 16);
            ByteBuffer.wrap(payload).putShort(2, (short) (exists ? 0x8400 : 0x8403))
                .putShort(6, (short) (exists ? 1 : 0));
        }
        return sends(PacketBuilder.udp(victim, facts.destinationPort(), facts.source(), facts.sourcePort())
            .payload(payload)
            .build());
    }

    boolean passes(byte[] frame) {
        recorded.add(ByteBuffer.allocate(Long.BYTES + frame.length).putLong(now).put(frame).array());
        return defence.passes(now, frame);
    }

    boolean sends(byte[] frame) {
        return !seesReplies || passes(frame);
    }

    /** All that has reached the switch. */
    void save(Path file) throws IOException {
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (byte[] record : recorded) {
                writer.write(ByteBuffer.wrap(record).getLong(), Arrays.copyOfRange(record, Long.BYTES, record.length));
            }
        }
    }

    private int port() {
        return random.nextInt(1024, 65_536);
    }
}
