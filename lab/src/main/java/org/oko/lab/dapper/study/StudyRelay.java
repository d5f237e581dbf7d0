package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import org.oko.app.Json;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PcapWriter;

/**
 * {@code StudyRelay SEED BATCH FOLDER} runs scenarios side by side, in a namespace that has the TUN device. It hands
 * each packet back with its addresses swapped, so that both ends live on one kernel and checksums stay right, after the
 * scenario's loss, link, queue and delay. It writes a capture from each {@link Vantage}, and the {@link Truth}.
 */
public final class StudyRelay {
    static final String DEVICE = "relay0";
    static final String PAUSE = "pause.txt";
    static final String TRUTH = "truth.json";

    private static final long TUNSETIFF = 0x400454caL;
    private static final long TUNSETOFFLOAD = 0x400454d0L;
    private static final short TUN_WITH_OFFLOAD_HEADER = 0x5001;
    private static final long CHECKSUMS_AND_SEGMENTATION = 7;
    /** The length of the header that says how to segment the packet behind it. */
    private static final int OFFLOAD = 10;
    private static final int SMALL_MTU = 1400;
    private static final int READ_WRITE = 2;
    private static final int LINK = Headers.ETHERNET_LENGTH;
    private static final int SNAP_LENGTH = 114;
    private static final int KEPT = SNAP_LENGTH - LINK;
    private static final long TICK = 1_000_000;
    private static final long STAGGER = 500_000_000;

    private final int tun = Libc.check(Libc.open("/dev/net/tun", READ_WRITE | Libc.NONBLOCK), "open /dev/net/tun");
    private final Map<Integer, Lane> lanes = new TreeMap<>();
    private final PriorityQueue<Delivery> underWay =
        new PriorityQueue<>(Comparator.comparingLong(Delivery::time).thenComparingLong(Delivery::number));
    private final Map<Vantage, List<Sighting>> sightings = new EnumMap<>(Vantage.class);
    private final Headers headers = new Headers();
    private final Scenario.Batch batch;
    private final byte[] packet;
    private final byte[] outgoing;
    private final Random random;
    private final long origin = System.nanoTime();
    private final long epochNanos = System.currentTimeMillis() * 1_000_000;
    private long packets;
    private long longestPause;

    private static final class Lane {
        final Scenario scenario;
        final long start;
        final Applications ends;
        long linkFreeAt;
        int lostEarly;
        int lostLate;

        Lane(Scenario scenario, long start) {
            this.scenario = scenario;
            this.start = start;
            ends = scenario.first().isDownload() ? new Download(scenario, start) : new Requests(scenario, start);
        }
    }

    /** What is {@code kept} goes back to the kernel, and the {@code head} into the captures. */
    private record Packet(byte[] kept, byte[] head, int length, Lane lane, boolean forward) {
    }

    private record Delivery(long time, long number, Packet packet) {
    }

    private record Sighting(long time, byte[] head, int length) {
    }

    private StudyRelay(long seed, Scenario.Batch batch) {
        this.batch = batch;
        packet = new byte[batch == Scenario.Batch.FAST ? 66_000 : 2048];
        outgoing = new byte[packet.length];
        random = new Random(seed);
        Libc.check(Libc.ioctl(tun, TUNSETIFF, Libc.buffer(40).put(DEVICE.getBytes(StandardCharsets.US_ASCII))
            .putShort(16, TUN_WITH_OFFLOAD_HEADER).array()), "attach to " + DEVICE);
        Libc.check(Libc.ioctl(tun, TUNSETOFFLOAD, batch == Scenario.Batch.FAST ? CHECKSUMS_AND_SEGMENTATION : 0),
            "set the offloads of " + DEVICE);
        for (Vantage vantage : Vantage.values()) {
            sightings.put(vantage, new ArrayList<>());
        }
        List<Scenario> scenarios = Scenario.draw(seed, batch);
        for (Scenario scenario : scenarios) {
            lanes.put(scenario.port(), new Lane(scenario, now() + STAGGER + STAGGER * lanes.size() / scenarios.size()));
        }
    }

    public static void main(String[] arguments) throws IOException {
        StudyRelay relay = new StudyRelay(Long.parseLong(arguments[0]), Scenario.Batch.valueOf(arguments[1]));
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
        long end = now() + STAGGER + batch.nanos();
        for (long nextTick = 0; now() < end;) {
            receiveAll();
            while (!underWay.isEmpty() && underWay.peek().time <= now()) {
                deliver(underWay.poll());
                receiveAll();
            }
            if (now() >= nextTick) {
                longestPause = nextTick == 0 ? 0 : Math.max(longestPause, now() - nextTick);
                lanes.values().forEach(lane -> lane.ends.tick(now()));
                nextTick = now() + TICK;
            }
            long wait = Math.min(nextTick, underWay.isEmpty() ? nextTick : underWay.peek().time) - now();
            Libc.ppoll(new int[] {tun, Libc.POLLIN}, 1, new long[] {0, Math.max(0, wait)}, 0);
        }
        receiveAll();
    }

    private void receiveAll() {
        for (long length; (length = Libc.read(tun, packet, packet.length)) > 0;) {
            receive(Arrays.copyOf(packet, OFFLOAD + KEPT), (int) length - OFFLOAD, now());
        }
    }

    private void receive(byte[] kept, int length, long now) {
        byte[] head = new byte[SNAP_LENGTH];
        Bytes.put16(head, LINK - 2, kept[OFFLOAD] >> 4 == 4 ? Headers.ETH_IPV4 : Headers.ETH_IPV6);
        System.arraycopy(kept, OFFLOAD, head, LINK, Math.min(length, KEPT));
        if (!headers.parse(head).isTcp()) {
            return;
        }
        boolean toListener = lanes.containsKey(headers.destinationPort());
        Lane lane = lanes.get(toListener ? headers.destinationPort() : headers.sourcePort());
        int size = headers.addressLength();
        int shift = OFFLOAD - LINK;
        System.arraycopy(head, headers.sourceOffset(), kept, headers.destinationOffset() + shift, size);
        System.arraycopy(head, headers.destinationOffset(), kept, headers.sourceOffset() + shift, size);
        if (!toListener) {
            // The captures show both directions as the end that connects sees them.
            System.arraycopy(kept, headers.sourceOffset() + shift, head, headers.sourceOffset(), 2 * size);
        }
        boolean forward = toListener == lane.scenario.first().isDownload();
        Packet sent = new Packet(kept, head, length, lane, forward);
        see(forward ? Vantage.SENDER : Vantage.RECEIVER, now, sent);
        travel(sent, headers.payloadLength() > 0, now);
    }

    private void travel(Packet sent, boolean data, long now) {
        Lane lane = sent.lane;
        Scenario scenario = lane.scenario;
        boolean lost = scenario.isCut(now - lane.start) && (sent.forward || scenario.bothWays())
            || sent.forward && data && random.nextDouble() < scenario.loss();
        long queued = Math.max(0, lane.linkFreeAt - now) * scenario.linkRate() / 1_000_000_000;
        if (lost && scenario.late() != sent.forward || sent.forward && queued + sent.length > scenario.queueBytes()) {
            lane.lostEarly += sent.forward ? 1 : 0;
            return;
        }
        long departure = now;
        if (sent.forward) {
            departure = Math.max(now, lane.linkFreeAt) + sent.length * 1_000_000_000L / scenario.linkRate();
            lane.linkFreeAt = departure;
        }
        see(Vantage.MIDDLE, departure + scenario.rtt() / 4, sent);
        if (lost || scenario.first() == Bottleneck.BLACK_HOLE && sent.length > SMALL_MTU) {
            lane.lostLate += sent.forward ? 1 : 0;
        } else {
            underWay.add(new Delivery(departure + scenario.rtt() / 2, packets++, sent));
        }
    }

    private void deliver(Delivery delivery) {
        Packet sent = delivery.packet;
        see(sent.forward ? Vantage.RECEIVER : Vantage.SENDER, now(), sent);
        if (sent.lane.scenario.first() == Bottleneck.NO_ANSWER) {
            return;
        }
        System.arraycopy(sent.kept, 0, outgoing, 0, sent.kept.length);
        Libc.write(tun, outgoing, OFFLOAD + sent.length);
        if (sent.forward) {
            sent.lane.ends.read(now());
        } else {
            sent.lane.ends.write(now());
        }
    }

    private void see(Vantage vantage, long time, Packet sent) {
        sightings.get(vantage).add(new Sighting(time, sent.head, LINK + sent.length));
    }

    private void save(Path folder) throws IOException {
        Files.writeString(folder.resolve(PAUSE), Long.toString(longestPause));
        Files.write(folder.resolve(TRUTH), Json.FIELDS.bytes(lanes.values().stream().map(lane ->
            new Truth((epochNanos + lane.start) / 1_000_000, lane.ends.truth(), lane.lostEarly, lane.lostLate))
                .toList()));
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
