package org.oko.firewall.core.conntrack;

import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.FIN;
import static org.oko.packet.Headers.PSH;
import static org.oko.packet.Headers.RST;
import static org.oko.packet.Headers.SYN;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/** Makes plausible conversations between two fresh hosts, and then damages them. */
final class Conversations {
    private static final int[] WINDOWS = {0, 1, 512, 1460, 8192, 29_200, 65_535};
    private static final int[] NUDGES = {1, 2, 100, 1460, 8192, 65_535, 66_001, 1 << 20, 1 << 30, Integer.MIN_VALUE};
    private static final int[] FLAGS = {SYN, SYN | ACK, ACK, ACK, ACK | PSH, FIN | ACK, RST, RST, RST | ACK};
    private static final int[] V4_TYPES = {8, 8, 0, 0, 13, 14, 9, 42};
    private static final int[] V6_TYPES = {128, 128, 129, 129, 139, 140, 200};

    /** Side 0 is the client. */
    private record Segment(int side, int flags, int seq, int ack, int window, int length, TcpOptions options) {
    }

    private final Random random;
    private final IpAddress[] hosts = new IpAddress[2];
    private final int[] ports = new int[2];
    private final int[] next = new int[2];
    private final int[] windows = new int[2];
    private final List<Segment> segments = new ArrayList<>();
    private int count;
    private boolean timestamps;

    Conversations(long seed) {
        random = new Random(seed);
    }

    List<byte[]> next() {
        boolean v4 = random.nextInt(3) > 0;
        int inside = random.nextInt(8) == 0 ? 1 : 0;
        count++;
        hosts[inside] = IpAddress.parse(v4 ? "10.0.0.0" : "fd00::").plus(count);
        hosts[1 - inside] = IpAddress.parse(v4 ? "198.18.0.0" : "2001:db8::").plus(random.nextInt(1, 60_000));
        ports[0] = random.nextInt(20_000, 60_000);
        ports[1] = random.nextInt(1, 20_000);
        List<byte[]> frames = switch (random.nextInt(10)) {
            case 0 -> datagrams();
            case 1 -> queries(v4);
            default -> tcp();
        };
        while (random.nextInt(5) == 0) {
            frames.add(random.nextInt(frames.size() + 1), error(frames.get(random.nextInt(frames.size())), v4));
        }
        return frames;
    }

    private List<byte[]> tcp() {
        segments.clear();
        do {
            open();
            transfer();
            close();
        } while (random.nextInt(4) == 0);
        for (int mutations = random.nextInt(7); mutations > 0; mutations--) {
            mutate(random.nextInt(segments.size()));
        }
        List<byte[]> frames = new ArrayList<>();
        for (Segment segment : segments) {
            int from = segment.side;
            frames.add(dress(PacketBuilder.tcp(hosts[from], ports[from], hosts[1 - from], ports[1 - from])
                .flags(segment.flags).seq(segment.seq & 0xffffffffL).ack(segment.ack & 0xffffffffL)
                .window(segment.window).options(segment.options).payload(segment.length), (segment.flags & SYN) != 0));
        }
        return frames;
    }

    private void open() {
        timestamps = random.nextBoolean();
        for (int side = 0; side < 2; side++) {
            next[side] = random.nextInt(6) == 0 ? -random.nextInt(3000) : random.nextInt();
            windows[side] = WINDOWS[random.nextInt(2, WINDOWS.length)];
        }
        send(0, SYN, random.nextInt(20) == 0 ? 50 : 0);
        if (random.nextInt(8) == 0) {
            send(1, SYN, 0);
            next[0]--;
            send(0, SYN | ACK, 0);
            next[1]--;
        }
        send(1, SYN | ACK, 0);
        send(0, ACK, 0);
    }

    private void transfer() {
        for (int exchanges = random.nextInt(6); exchanges > 0; exchanges--) {
            int side = random.nextInt(2);
            for (int burst = random.nextInt(1, 4); burst > 0; burst--) {
                send(side, ACK | PSH, random.nextInt(1, 1461));
            }
            send(1 - side, ACK, 0);
        }
    }

    private void close() {
        int side = random.nextInt(2);
        switch (random.nextInt(6)) {
            case 0 -> send(side, random.nextBoolean() ? RST : RST | ACK, 0);
            case 1 -> send(side, ACK, 0);
            default -> {
                send(side, FIN | ACK, 0);
                if (random.nextBoolean()) {
                    send(1 - side, ACK, random.nextInt(2) * 300);
                }
                send(1 - side, FIN | ACK, 0);
                send(side, ACK, 0);
            }
        }
    }

    private void send(int side, int flags, int length) {
        segments.add(new Segment(side, flags, next[side], (flags & ACK) == 0 ? 0 : next[1 - side], windows[side],
            length, options(flags, next[1 - side])));
        next[side] += length + ((flags & (SYN | FIN)) == 0 ? 0 : 1);
    }

    private TcpOptions options(int flags, int ack) {
        TcpOptions options = new TcpOptions();
        if ((flags & SYN) != 0 && random.nextInt(6) > 0) {
            options.mss(1460);
            if (random.nextInt(4) > 0) {
                options.sackPermitted();
            }
            if (random.nextInt(4) > 0) {
                options.nop().windowScale(random.nextInt(16));
            }
        }
        if (timestamps) {
            options.nop().nop().timestamps(1, 1);
        }
        if ((flags & SYN) == 0 && random.nextInt(25) == 0) {
            long edge = ack + random.nextInt(-2000, 200);
            options.nop().nop().sack(edge - 100 & 0xffffffffL, edge & 0xffffffffL);
        }
        return options;
    }

    private void mutate(int at) {
        Segment old = segments.get(at);
        int side = old.side;
        int flags = old.flags;
        int seq = old.seq;
        int ack = old.ack;
        int window = old.window;
        switch (random.nextInt(10)) {
            case 0 -> {
                if (segments.size() > 1) {
                    segments.remove(at);
                }
                return;
            }
            case 1 -> {
                Collections.swap(segments, at, Math.min(segments.size() - 1, at + random.nextInt(1, 4)));
                return;
            }
            case 2 -> {
                segments.add(random.nextInt(at, segments.size() + 1), old);
                return;
            }
            case 3 -> seq = nudged(seq);
            case 4 -> ack = nudged(ack);
            case 5 -> window = pick(WINDOWS);
            case 6 -> flags ^= 1 << random.nextInt(8);
            case 7 -> flags = pick(FLAGS);
            case 8 -> {
                flags = pick(FLAGS);
                seq = nudged(seq);
            }
            default -> {
                side = 1 - side;
                flags = pick(FLAGS);
                seq = old.ack;
                ack = old.seq + old.length + random.nextInt(2);
            }
        }
        Segment changed =
            new Segment(side, flags, seq, ack, window, random.nextBoolean() ? old.length : 0, old.options);
        if (random.nextInt(3) == 0) {
            segments.set(at, changed);
        } else {
            segments.add(at + random.nextInt(2), changed);
        }
    }

    private int nudged(int number) {
        return switch (random.nextInt(8)) {
            case 0 -> 0;
            case 1 -> random.nextInt();
            default -> number + pick(NUDGES) * (random.nextBoolean() ? 1 : -1);
        };
    }

    private List<byte[]> datagrams() {
        List<byte[]> frames = new ArrayList<>();
        boolean udp = random.nextInt(4) > 0;
        for (int left = random.nextInt(2, 10); left > 0; left--) {
            int from = random.nextInt(2);
            frames.add(dress((udp ? PacketBuilder.udp(hosts[from], ports[from] + random.nextInt(8) / 7, hosts[1 - from],
                ports[1 - from]) : PacketBuilder.ip(hosts[from], hosts[1 - from], 253)).payload(20)));
        }
        return frames;
    }

    private List<byte[]> queries(boolean v4) {
        List<byte[]> frames = new ArrayList<>();
        for (int left = random.nextInt(4, 14); left > 0; left--) {
            int from = random.nextInt(2);
            frames.add(dress(PacketBuilder.icmp(hosts[from], hosts[1 - from], pick(v4 ? V4_TYPES : V6_TYPES),
                random.nextInt(12) / 11).echo(ports[0] + random.nextInt(8) / 7, left).payload(16)));
        }
        return frames;
    }

    /** From a router, about one of the conversation's packets, and half the time to the wrong host. */
    private byte[] error(byte[] about, boolean v4) {
        return PacketBuilder.icmp(IpAddress.parse(v4 ? "203.0.113.1" : "2001:db8:ffff::1"), hosts[random.nextInt(2)],
            pick(v4 ? new int[] {3, 3, 4, 11, 12} : new int[] {1, 2, 3, 4}), random.nextInt(5)).quoting(about).build();
    }

    /** Adds, now and then, what must make no difference. */
    private byte[] dress(PacketBuilder packet) {
        return dress(packet, false);
    }

    /** The SYNs of one conversation have the same TTL and class: conntrack learns even from one that a rule drops. */
    private byte[] dress(PacketBuilder packet, boolean isSyn) {
        Random traits = new Random(isSyn ? count * 7919L : random.nextLong());
        if (traits.nextInt(10) == 0) {
            packet.ttl(traits.nextInt(2, 256)).trafficClass(traits.nextInt(32));
        }
        if (random.nextInt(10) == 0) {
            packet.vlan(7);
        }
        if (random.nextInt(12) == 0) {
            if (hosts[0].isV4()) {
                packet.ipOptions(new byte[] {1, 1, 1, 1, 1, 1, 1, 0});
            } else {
                packet.extension(60, new byte[] {1, 4, 0, 0, 0, 0});
            }
        }
        return packet.build();
    }

    private int pick(int[] values) {
        return values[random.nextInt(values.length)];
    }
}
