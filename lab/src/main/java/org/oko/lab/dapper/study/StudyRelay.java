package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PcapWriter;

/**
 * {@code StudyRelay SEED COUNT FOLDER} runs scenarios side by side, in a namespace that has the TUN device. It hands
 * each packet back with its addresses swapped, so that both ends live on one kernel and checksums stay right, after the
 * scenario's loss, link, queue and delay. It writes a capture from each {@link Vantage}, and the kernel's view.
 */
public final class StudyRelay {
    static final String DEVICE = "relay0";
    static final String TRUTH = "truth.txt";

    private static final long TUNSETIFF = 0x400454caL;
    private static final short TUN_WITHOUT_PACKET_INFO = 0x1001;
    private static final int READ_WRITE = 2;
    private static final int LINK = Headers.ETHERNET_LENGTH;
    private static final int SNAP_LENGTH = 114;
    private static final long TICK = 1_000_000;
    private static final long STAGGER = 500_000_000;

    private final int tun = Libc.check(Libc.open("/dev/net/tun", READ_WRITE | Libc.NONBLOCK), "open /dev/net/tun");
    private final Map<Integer, Lane> lanes = new HashMap<>();
    private final PriorityQueue<Delivery> underWay =
        new PriorityQueue<>(Comparator.comparingLong(Delivery::time).thenComparingLong(Delivery::number));
    private final Map<Vantage, List<Sighting>> sightings = new EnumMap<>(Vantage.class);
    private final Headers headers = new Headers();
    private final byte[] packet = new byte[2048];
    private final Random random;
    private final long origin = System.nanoTime();
    private final long epochNanos = System.currentTimeMillis() * 1_000_000;
    private long packets;

    private static final class Lane {
        final Scenario scenario;
        final Sockets sockets;
        long linkFreeAt;

        Lane(Scenario scenario, Sockets sockets) {
            this.scenario = scenario;
            this.sockets = sockets;
        }
    }

    private record Delivery(long time, long number, byte[] packet, byte[] head, Lane lane, boolean forward) {
    }

    private record Sighting(long time, byte[] head, int length) {
    }

    private StudyRelay(long seed, int count) {
        random = new Random(seed);
        Libc.check(Libc.ioctl(tun, TUNSETIFF, Libc.buffer(40).put(DEVICE.getBytes(StandardCharsets.US_ASCII))
            .putShort(16, TUN_WITHOUT_PACKET_INFO).array()), "attach to " + DEVICE);
        for (Vantage vantage : Vantage.values()) {
            sightings.put(vantage, new ArrayList<>());
        }
        for (Scenario scenario : Scenario.draw(seed, count)) {
            long start = now() + STAGGER + STAGGER * lanes.size() / count;
            lanes.put(scenario.port(), new Lane(scenario, new Sockets(scenario, start)));
        }
    }

    public static void main(String[] arguments) throws IOException {
        StudyRelay relay = new StudyRelay(Long.parseLong(arguments[0]), Integer.parseInt(arguments[1]));
        relay.run();
        relay.save(Path.of(arguments[2]));
    }

    static IpAddress local(boolean ipv6) {
        return IpAddress.parse(ipv6 ? "fd01::1" : "10.1.0.1");
    }

    static IpAddress remote(boolean ipv6) {
        return local(ipv6).plus(1);
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    private void run() {
        long end = now() + STAGGER + Scenario.DURATION;
        for (long nextTick = 0; now() < end;) {
            receiveAll();
            while (!underWay.isEmpty() && underWay.peek().time <= now()) {
                deliver(underWay.poll());
                receiveAll();
            }
            if (now() >= nextTick) {
                lanes.values().forEach(lane -> lane.sockets.tick(now()));
                nextTick = now() + TICK;
            }
            long wait = Math.min(nextTick, underWay.isEmpty() ? nextTick : underWay.peek().time) - now();
            Libc.ppoll(new int[] {tun, Libc.POLLIN}, 1, new long[] {0, Math.max(0, wait)}, 0);
        }
        receiveAll();
    }

    private void receiveAll() {
        for (long length; (length = Libc.read(tun, packet, packet.length)) > 0;) {
            receive(Arrays.copyOf(packet, (int) length), now());
        }
    }

    private void receive(byte[] ip, long now) {
        byte[] head = new byte[SNAP_LENGTH];
        Bytes.put16(head, LINK - 2, ip[0] >> 4 == 4 ? Headers.ETH_IPV4 : Headers.ETH_IPV6);
        System.arraycopy(ip, 0, head, LINK, Math.min(ip.length, SNAP_LENGTH - LINK));
        if (!headers.parse(head).isTcp()) {
            return;
        }
        boolean forward = lanes.containsKey(headers.destinationPort());
        Lane lane = lanes.get(forward ? headers.destinationPort() : headers.sourcePort());
        int size = headers.addressLength();
        System.arraycopy(head, headers.sourceOffset(), ip, headers.destinationOffset() - LINK, size);
        System.arraycopy(head, headers.destinationOffset(), ip, headers.sourceOffset() - LINK, size);
        if (!forward) {
            // The captures show both directions as the sender sees them.
            System.arraycopy(ip, headers.sourceOffset() - LINK, head, headers.sourceOffset(), 2 * size);
        }
        see(forward ? Vantage.SENDER : Vantage.RECEIVER, now, head, ip);
        Scenario scenario = lane.scenario;
        long departure = now;
        if (forward) {
            long queued = Math.max(0, lane.linkFreeAt - now) * scenario.linkRate() / 1_000_000_000;
            if (queued + ip.length > scenario.queueBytes()
                    || headers.payloadLength() > 0 && random.nextDouble() < scenario.loss()) {
                return;
            }
            departure = Math.max(now, lane.linkFreeAt) + ip.length * 1_000_000_000L / scenario.linkRate();
            lane.linkFreeAt = departure;
        }
        see(Vantage.MIDDLE, departure + scenario.rtt() / 4, head, ip);
        underWay.add(new Delivery(departure + scenario.rtt() / 2, packets++, ip, head, lane, forward));
    }

    private void deliver(Delivery delivery) {
        see(delivery.forward ? Vantage.RECEIVER : Vantage.SENDER, now(), delivery.head, delivery.packet);
        Libc.write(tun, delivery.packet, delivery.packet.length);
        if (delivery.forward) {
            delivery.lane.sockets.read(now());
        } else {
            delivery.lane.sockets.write(now());
        }
    }

    private void see(Vantage vantage, long time, byte[] head, byte[] ip) {
        sightings.get(vantage).add(new Sighting(time, head, LINK + ip.length));
    }

    private void save(Path folder) throws IOException {
        Files.write(folder.resolve(TRUTH),
            lanes.values().stream().map(lane -> lane.sockets.truth(epochNanos).toLine()).toList());
        for (Vantage vantage : Vantage.values()) {
            sightings.get(vantage).sort(Comparator.comparingLong(Sighting::time));
            try (PcapWriter out = PcapWriter.create(Files.newOutputStream(vantage.capture(folder)), SNAP_LENGTH)) {
                for (Sighting sighting : sightings.get(vantage)) {
                    out.write(epochNanos + sighting.time, sighting.head, 0, sighting.length);
                }
            }
        }
    }
}
