package org.oko.lab.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.oko.lab.dapper.TcpSimulator;
import org.oko.lab.dapper.TcpSimulator.Trouble;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.packet.TcpOptions;

/** The scene as a capture, for users who cannot make namespaces. */
final class GeneratedScene {
    private record Timed(long nanos, byte[] frame) { }

    private static final long MILLISECOND = 1_000_000;
    private static final long LOCAL_MAC = 0x02_00_00_00_00_00L;
    private static final long CLIENT_MAC = LOCAL_MAC | Scene.CLIENT_NUMBER;
    private static final long SERVER_MAC = LOCAL_MAC | Scene.SERVER_NUMBER;
    private static final int FIRST_CLIENT_PORT = 40_000;

    private final Random random = new Random(1);
    private final List<Timed> frames = new ArrayList<>();

    private GeneratedScene() {
    }

    static Path write(Path file) throws IOException {
        var scene = new GeneratedScene();
        for (int visit = 0; visit < 10 * Scene.SECONDS; visit++) {
            scene.visit(visit * 100 * MILLISECOND, FIRST_CLIENT_PORT + visit);
        }
        scene.frames.add(new Timed(500 * MILLISECOND, scene.linuxSyn(FIRST_CLIENT_PORT, Scene.FORBIDDEN).build()));
        scene.download(Trouble.SLOW_SENDER, Scene.SLOW_SENDER);
        scene.download(Trouble.LOSSY_PATH, Scene.LOSSY_PATH);
        scene.download(Trouble.SLOW_READER, Scene.SLOW_READER);
        scene.flood(1500 * MILLISECOND);

        scene.frames.sort(Comparator.comparingLong(Timed::nanos));
        long start = System.currentTimeMillis() * MILLISECOND;
        try (PcapWriter out = PcapWriter.create(file)) {
            for (Timed timed : scene.frames) {
                out.write(start + timed.nanos(), timed.frame());
            }
        }
        return file;
    }

    /** A handshake and a close. */
    private void visit(long start, int port) {
        PacketBuilder up = linuxSyn(port, Scene.WEB).seq(1000);
        PacketBuilder down = PacketBuilder.tcp(Scene.SERVER, Scene.WEB, Scene.CLIENT, port)
            .macs(SERVER_MAC, CLIENT_MAC).window(65_160);
        List<byte[]> exchange = List.of(up.build(),
            down.flags(Headers.SYN | Headers.ACK).seq(5000).ack(1001).build(),
            up.options(new TcpOptions()).flags(Headers.ACK).seq(1001).ack(5001).build(),
            up.flags(Headers.FIN | Headers.ACK).build(),
            down.flags(Headers.FIN | Headers.ACK).seq(5001).ack(1002).build(),
            up.flags(Headers.ACK).seq(1002).ack(5002).build());
        for (int step = 0; step < exchange.size(); step++) {
            frames.add(new Timed(start + step * MILLISECOND, exchange.get(step)));
        }
    }

    private PacketBuilder linuxSyn(int port, int serverPort) {
        return PacketBuilder.tcp(Scene.CLIENT, port, Scene.SERVER, serverPort).macs(CLIENT_MAC, SERVER_MAC)
            .flags(Headers.SYN).ttl(64).dontFragment(true).id(1 + random.nextInt(0xffff)).window(64_240)
            .options(new TcpOptions().mss(1460).sackPermitted().timestamps(1 + random.nextInt(1 << 30), 0).nop()
                .windowScale(7));
    }

    private void download(Trouble trouble, int port) {
        new TcpSimulator(trouble, IpAddress.parse(Scene.CLIENT), FIRST_CLIENT_PORT + port,
            IpAddress.parse(Scene.SERVER), port, Duration.ofSeconds(Scene.SECONDS), port)
            .macs(CLIENT_MAC, SERVER_MAC)
            .forEachRemaining(frame -> frames.add(new Timed(frame.timeNanos(), frame.bytes())));
    }

    /** SYNs as flooding tools make them: no options, a tiny window, and a forged source. */
    private void flood(long start) {
        for (int sent = 0; sent < Scene.FLOOD_SYNS; sent++) {
            String source = "198." + (18 + random.nextInt(2)) + "." + random.nextInt(256) + "." + random.nextInt(256);
            frames.add(new Timed(start + sent * Scene.FLOOD_GAP_MICROS * 1000L,
                PacketBuilder.tcp(source, 1024 + random.nextInt(60_000), Scene.SERVER, Scene.WEB)
                    .macs(LOCAL_MAC | Scene.ATTACKER_NUMBER, SERVER_MAC).flags(Headers.SYN).ttl(64).dontFragment(false)
                    .id(1 + random.nextInt(0xffff)).seq(1 + random.nextInt(1 << 30)).window(512).build()));
        }
    }
}
