package org.oko.systemtests.firewall;

import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.RST;
import static org.oko.packet.Headers.SYN;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;

/** Floods of each kind in turn at one server, which answers them, with real clients before and during each. */
final class FloodScript {
    /** The same server gets everything, and nothing expires meanwhile. Pick-up is on, as it is by default. */
    private static final String POLICY = """
        {"name": "flooded", "tracking": {"max-connections": %d, "timeouts": {"udp": 3600, "udp-stream": 3600,
            "icmp": 3600, "tcp-syn-received": 3600}},
          "aces": {"ace": [{"name": "server", "matches": {"ipv4": {"destination-ipv4-network": "192.0.2.80/32"}},
            "actions": {"forwarding": "accept"}}]}}
        """;
    private static final IpAddress SERVER = IpAddress.parse("192.0.2.80");
    private static final IpAddress FIRST_CLIENT = IpAddress.parse("198.18.0.0");
    private static final IpAddress FIRST_FORGED = IpAddress.parse("100.64.0.0");
    private static final long OUTER_MAC = 0x02aa00000001L;
    private static final long SERVER_MAC = 0x02aa00000002L;
    private static final int FORGED_FOR_EACH_CLIENT = 100;

    enum Kind { SYN, ACK, UDP, ICMP, FRAGMENTS }

    /** Port 1 is outside, and the server is at port 2. */
    record Frame(int port, byte[] bytes) {
    }

    /** What went on in one flood. An exchange is the frames that must all pass. */
    record Round(Kind kind, List<Frame> forged, List<List<Frame>> older, List<List<Frame>> newer) {
    }

    private final int table;
    private final Random random = new Random(15);
    private final List<Frame> frames = new ArrayList<>();
    private final List<Round> rounds = new ArrayList<>();
    private int clients;
    private int lastId;

    FloodScript(int table) {
        this.table = table;
        int older = table / 5;
        for (int client = 0; client < older; client++) {
            frames.addAll(exchange(false));
        }
        for (Kind kind : Kind.values()) {
            Round round = flood(kind);
            // The server speaks first, so that only the entry can let it through.
            IntStream.range(0, older).mapToObj(this::afterwards).forEach(round.older::add);
            round.older.forEach(frames::addAll);
            rounds.add(round);
        }
    }

    String policy() {
        return POLICY.formatted(table);
    }

    List<Frame> frames() {
        return frames;
    }

    List<Round> rounds() {
        return rounds;
    }

    /** Between any two frames of a real client's exchange, the flood brings a fiftieth of the table. */
    private Round flood(Kind kind) {
        Round round = new Round(kind, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        Map<Integer, List<Frame>> due = new HashMap<>();
        for (int sent = 0; sent < 10 * table || !due.isEmpty(); sent++) {
            if (sent < 10 * table && sent % FORGED_FOR_EACH_CLIENT == 0) {
                List<Frame> exchange = exchange(kind == Kind.FRAGMENTS);
                round.newer.add(exchange);
                for (int step = 0; step < exchange.size(); step++) {
                    due.computeIfAbsent(sent + step * table / 50, time -> new ArrayList<>()).add(exchange.get(step));
                }
            }
            frames.addAll(due.getOrDefault(sent, List.of()));
            due.remove(sent);
            List<PacketBuilder> forged = forged(kind);
            for (int side = 0; side < forged.size(); side++) {
                frames.add(frame(1 + side, forged.get(side).id(random.nextInt(1 << 16))));
            }
            round.forged.add(frames.get(frames.size() - forged.size()));
        }
        return round;
    }

    /** A packet, and the server's answer if it gives one. */
    private List<PacketBuilder> forged(Kind kind) {
        IpAddress source = FIRST_FORGED.plus(random.nextInt(1 << 22));
        int port = 1024 + random.nextInt(60_000);
        return switch (kind) {
            case SYN -> List.of(PacketBuilder.tcp(source, port, SERVER, 80).flags(SYN).seq(0),
                PacketBuilder.tcp(SERVER, 80, source, port).flags(SYN | ACK).seq(7).ack(1));
            case ACK -> List.of(PacketBuilder.tcp(source, port, SERVER, 80).flags(ACK).seq(1).ack(7),
                PacketBuilder.tcp(SERVER, 80, source, port).flags(RST).seq(7)).subList(0, port % 16 == 0 ? 2 : 1);
            case UDP -> List.of(PacketBuilder.udp(source, port, SERVER, 53),
                PacketBuilder.udp(SERVER, 53, source, port));
            case ICMP -> List.of(PacketBuilder.icmp(source, SERVER, 8, 0).echo(port, 1),
                PacketBuilder.icmp(SERVER, source, 0, 0).echo(port, 1));
            case FRAGMENTS -> List.of(PacketBuilder.udp(source, port, SERVER, 53).payload(24)
                .fragment(port % 4 == 0 ? 32 : 0, true));
        };
    }

    /** Every other client connects, and the rest ask over UDP. */
    private List<Frame> exchange(boolean fragmented) {
        IpAddress client = FIRST_CLIENT.plus(clients);
        lastId++;
        if (clients++ % 2 == 0) {
            return List.of(real(1, PacketBuilder.tcp(client, 4000, SERVER, 80).flags(SYN).seq(0)),
                real(2, PacketBuilder.tcp(SERVER, 80, client, 4000).flags(SYN | ACK).seq(7).ack(1)),
                real(1, PacketBuilder.tcp(client, 4000, SERVER, 80).flags(ACK).seq(1).ack(8)),
                real(2, PacketBuilder.tcp(SERVER, 80, client, 4000).flags(ACK).seq(8).ack(1)));
        }
        PacketBuilder question = PacketBuilder.udp(client, 4000, SERVER, 53).payload(24);
        Frame answer = real(2, PacketBuilder.udp(SERVER, 53, client, 4000));
        return !fragmented ? List.of(real(1, question), answer)
            : List.of(real(1, question.fragment(0, true)), real(1, question.fragment(32, false)), answer);
    }

    private List<Frame> afterwards(int number) {
        IpAddress client = FIRST_CLIENT.plus(number);
        lastId++;
        return number % 2 == 0
            ? List.of(real(2, PacketBuilder.tcp(SERVER, 80, client, 4000).flags(ACK).seq(8).ack(1)),
                real(1, PacketBuilder.tcp(client, 4000, SERVER, 80).flags(ACK).seq(1).ack(8)))
            : List.of(real(2, PacketBuilder.udp(SERVER, 53, client, 4000)));
    }

    /** The id makes its bytes unique. */
    private Frame real(int port, PacketBuilder packet) {
        return frame(port, packet.id(lastId & 0xffff));
    }

    private static Frame frame(int port, PacketBuilder packet) {
        return new Frame(port,
            (port == 1 ? packet.macs(OUTER_MAC, SERVER_MAC) : packet.macs(SERVER_MAC, OUTER_MAC)).build());
    }
}
