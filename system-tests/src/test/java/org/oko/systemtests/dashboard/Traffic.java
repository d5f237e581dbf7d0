package org.oko.systemtests.dashboard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.oko.lab.dapper.TcpSimulator;
import org.oko.lab.dapper.TcpSimulator.Frame;
import org.oko.lab.dapper.TcpSimulator.Trouble;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.vswitch.EmbeddedSwitch;

/**
 * Feeds a switch at the pace of the wall clock, because the pages show what is slow now. The specs know these
 * addresses from {@code dashboard/src/test/ts/scene.ts}.
 */
final class Traffic implements AutoCloseable {
    private static final Duration LONGEST = Duration.ofMinutes(20);
    private static final int IDLE_CONNECTIONS = 30;
    private static final String CLIENT = "10.77.1.1";
    private static final String SERVER = "10.77.0.2";
    private static final byte[] FLOOD = PacketBuilder.tcp("198.51.100.7", 4000, "10.77.0.80", 443).flags(Headers.SYN)
        .ttl(64).seq(1).id(1).dontFragment(false).window(512).build();

    private record Next(EmbeddedSwitch at, Frame frame, Iterator<Frame> rest) { }

    private final Queue<Next> due = new PriorityQueue<>(Comparator.comparingLong(next -> next.frame().timeNanos()));
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private volatile long frameNanos;

    /**
     * The switch's clock. Once frames flow it is the time at which the latest was due, so that a busy machine changes
     * no measurement and no verdict.
     */
    long nanos() {
        return frameNanos == 0 ? System.currentTimeMillis() * 1_000_000 : frameNanos;
    }

    /** Only one connection also crosses the second switch. */
    void start(EmbeddedSwitch device, EmbeddedSwitch nearClient) {
        downloads(LONGEST).forEach(download -> queue(device, download));
        queue(device, slowAnswer(true).iterator());
        queue(device, refusal().iterator());
        queue(nearClient, slowAnswer(false).iterator());
        for (int number = 1; number <= IDLE_CONNECTIONS; number++) {
            queue(device, greeting(number).iterator());
        }
        queue(device, repeat(FLOOD, Duration.ofMillis(2)));
        queue(device,
            repeat(PacketBuilder.tcp(CLIENT, 41_000, SERVER, 23).flags(Headers.SYN).build(), Duration.ofSeconds(1)));
        long start = nanos();
        timer.scheduleWithFixedDelay(() -> play(start), 0, 20, TimeUnit.MILLISECONDS);
    }

    /** Writes the same three downloads as a capture. */
    static Path capture(Path file) throws IOException {
        List<Frame> frames = new ArrayList<>();
        downloads(Duration.ofSeconds(12)).forEach(download -> download.forEachRemaining(frames::add));
        frames.sort(Comparator.comparingLong(Frame::timeNanos));
        long start = System.currentTimeMillis() * 1_000_000;
        try (PcapWriter out = PcapWriter.create(Files.newOutputStream(file), 128)) {
            for (Frame frame : frames) {
                out.write(start + frame.timeNanos(), frame.bytes());
            }
        }
        return file;
    }

    /** Writes one connection on each of two VLANs, which sends three short bursts a minute apart. */
    static Path bursts(Path file) throws IOException {
        try (PcapWriter out = PcapWriter.create(Files.newOutputStream(file), 128)) {
            for (int vlan : List.of(10, 20)) {
                PacketBuilder down = PacketBuilder.tcp(SERVER, 80, CLIENT, 43_000).vlan(vlan).window(64_240);
                PacketBuilder up = PacketBuilder.tcp(CLIENT, 43_000, SERVER, 80).vlan(vlan).window(64_240);
                long start = TimeUnit.HOURS.toNanos(vlan);
                out.write(start, up.flags(Headers.SYN).seq(0).build());
                // As a mirror port delivers it.
                out.write(start + 1000, up.build());
                out.write(start + 1_000_000, down.flags(Headers.SYN | Headers.ACK).seq(0).ack(1).build());
                for (int segment = 0; segment < 60; segment++) {
                    int requests = 1 + segment / 20;
                    long time = start + TimeUnit.MINUTES.toNanos(requests - 1) + (segment + 1) * 2_000_000L;
                    int sent = 1 + segment * 1000;
                    if (segment % 20 == 0) {
                        out.write(time, up.flags(Headers.ACK).seq(requests).ack(sent).payload(1).build());
                    }
                    out.write(time + 500_000,
                        down.flags(Headers.ACK).seq(sent).ack(1 + requests).payload(1000).build());
                    out.write(time + 1_500_000, up.seq(1 + requests).ack(sent + 1000).payload(0).build());
                }
            }
        }
        return file;
    }

    /** The slow reader's is IPv6, whose long addresses try the layout. */
    private static List<TcpSimulator> downloads(Duration length) {
        return List.of(download(Trouble.SLOW_SENDER, CLIENT, SERVER, 8000, length),
            download(Trouble.LOSSY_PATH, CLIENT, SERVER, 8001, length),
            download(Trouble.SLOW_READER, "2001:db8:77:1:a1b2:c3d4:e5f6:789a", "2001:db8:77::2", 8002, length));
    }

    private static TcpSimulator download(Trouble trouble, String client, String server, int port, Duration length) {
        return new TcpSimulator(trouble, IpAddress.parse(client), 40_000, IpAddress.parse(server), port, length, 1);
    }

    /** A connection that gets a greeting whose size grows with its number, and stays open. */
    private static List<Frame> greeting(int number) {
        PacketBuilder up = PacketBuilder.tcp("10.77.2." + number, 42_000, SERVER, 80).window(64_240);
        PacketBuilder down = PacketBuilder.tcp(SERVER, 80, "10.77.2." + number, 42_000).window(64_240);
        int size = 10 * number;
        // After the downloads, so that those stay the ones that have been slow for longest.
        IntToLongFunction at = step -> TimeUnit.MILLISECONDS.toNanos(5000 + 10L * step);
        return List.of(new Frame(at.applyAsLong(0), true, up.flags(Headers.SYN).seq(0).build()),
            new Frame(at.applyAsLong(1), false, down.flags(Headers.SYN | Headers.ACK).seq(0).ack(1).build()),
            new Frame(at.applyAsLong(2), true, up.flags(Headers.ACK).seq(1).ack(1).build()),
            new Frame(at.applyAsLong(3), false, down.flags(Headers.ACK | Headers.PSH).seq(1).payload(size).build()),
            new Frame(at.applyAsLong(4), true, up.ack(1 + size).build()));
    }

    private static List<Frame> refusal() {
        return List.of(
            new Frame(0, true, PacketBuilder.tcp("10.79.1.2", 45_000, "10.79.0.2", 8444)
                .flags(Headers.SYN).seq(0).build()),
            new Frame(1_000_000, false, PacketBuilder.tcp("10.79.0.2", 8444, "10.79.1.2", 45_000)
                .flags(Headers.RST | Headers.ACK).seq(0).ack(1).build()));
    }

    /**
     * A request that waits two seconds for its answer of 40 segments, as one of two switches sees it. They are 10 ms
     * apart and 1 ms from their hosts. Every tenth segment is lost between them, and sent again after the next.
     */
    private static List<Frame> slowAnswer(boolean nearServer) {
        PacketBuilder up = PacketBuilder.tcp("10.79.1.1", 44_000, "10.79.0.2", 8443).window(64_240);
        PacketBuilder down = PacketBuilder.tcp("10.79.0.2", 8443, "10.79.1.1", 44_000).window(64_240);
        List<Frame> frames = new ArrayList<>();
        BiConsumer<Integer, PacketBuilder> send = (millis, packet) -> frames.add(new Frame(
            (millis + ((packet == up) == nearServer ? 11 : 1)) * 1_000_000L, packet == up, packet.build()));
        send.accept(0, up.flags(Headers.SYN).seq(0));
        send.accept(12, down.flags(Headers.SYN | Headers.ACK).seq(0).ack(1));
        send.accept(24, up.flags(Headers.ACK | Headers.PSH).seq(1).ack(1).payload(100));
        send.accept(36, down.flags(Headers.ACK).seq(1).ack(101));
        up.flags(Headers.ACK).seq(101).payload(0);
        down.flags(Headers.ACK | Headers.PSH);
        int millis = 2036;
        for (int pair = 0; pair < 20; pair++) {
            int start = 1 + 2000 * pair;
            boolean lost = pair % 5 == 2;
            if (nearServer || !lost) {
                send.accept(millis, down.id(3 * pair).seq(start).payload(1000));
            }
            send.accept(millis + 1, down.id(3 * pair + 1).seq(start + 1000).payload(1000));
            if (lost) {
                send.accept(millis + 13, up.id(2 * pair).ack(start));
                millis += 250;
                send.accept(millis + 1, down.id(3 * pair + 2).seq(start));
            }
            send.accept(millis + 13, up.id(2 * pair + 1).ack(start + 2000));
            millis += 25;
        }
        frames.sort(Comparator.comparingLong(Frame::timeNanos));
        return frames;
    }

    private static Iterator<Frame> repeat(byte[] frame, Duration gap) {
        return LongStream.range(0, LONGEST.dividedBy(gap))
            .mapToObj(number -> new Frame(number * gap.toNanos(), true, frame)).iterator();
    }

    private void queue(EmbeddedSwitch at, Iterator<Frame> frames) {
        if (frames.hasNext()) {
            due.add(new Next(at, frames.next(), frames));
        }
    }

    private void play(long start) {
        long elapsed = System.currentTimeMillis() * 1_000_000 - start;
        while (!due.isEmpty() && due.element().frame().timeNanos() <= elapsed) {
            Next next = due.remove();
            frameNanos = start + next.frame().timeNanos();
            next.at().inject(next.frame().fromClient() ? 1 : 2, next.frame().bytes());
            queue(next.at(), next.rest());
        }
    }

    @Override
    public void close() {
        timer.close();
    }
}
