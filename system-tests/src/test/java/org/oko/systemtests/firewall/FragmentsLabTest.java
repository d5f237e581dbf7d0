package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.Form;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Installation;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.linux.Cable;

/** A real socket gets datagrams whose fragments crossed a switch that has lost its controller. */
class FragmentsLabTest {
    private static final String POLICY = """
        {"name": "one-port", "aces": {"ace": [{"name": "in",
          "matches": {"udp": {"destination-port": {"port": 54}}}, "actions": {"forwarding": "accept"}}]}}""";
    private static final int ALLOWED = 54;
    private static final int DENIED = 53;
    private static final int DENIED_ID = 60_000;
    private static final int TABLE = 32_768;
    private static final int BURST = 256;
    private static final int ROUNDS = (Form.LONG ? 10 : 1) * TABLE / BURST;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    enum Mode {
        JVM, TC, XDP, HOST
    }

    private final AtomicInteger leaked = new AtomicInteger();
    private Host client;
    private Host server;

    @ParameterizedTest
    @EnumSource
    void fragmentsInEitherOrderArriveThroughAFloodAndThoseOfADeniedDatagramNever(Mode mode) throws IOException {
        SharedController.assumeRoot();
        try (Lab lab = Lab.create("client", "server")) {
            client = lab.host("client");
            server = lab.host("server");
            Path received = Files.createFile(lab.folder().resolve("received"));
            server.start("socat", "-u", "UDP4-RECV:" + ALLOWED, "OPEN:" + received + ",append");
            try (ControllerPort port = new ControllerPort()) {
                start(mode, lab, port.address());
                try (WireClient controller = port.accept()) {
                    new DirectStages(controller).then(DirectStages.firewall(POLICY)).thenForward();
                }
            }
            eventually(() -> server.check("ss", "-Hlun").contains(":" + ALLOWED));
            try (Cable out = new Cable(namespace(client), "eth0", frame -> { });
                    Cable in = new Cable(namespace(server), "eth0", this::noteLeak)) {
                datagram(DENIED_ID, DENIED).reversed().forEach(out::send);
                datagram(DENIED_ID + 1, DENIED).forEach(out::send);
                List<String> expected = new ArrayList<>();
                for (int round = 0; round < ROUNDS; round++) {
                    List<byte[]> fragments = datagram(round, ALLOWED);
                    out.send(fragments.get(round % 2));
                    flood(out, round);
                    out.send(fragments.get(1 - round % 2));
                    expected.add(line(round));
                    await("datagram " + round).pollInSameThread().pollInterval(Duration.ofMillis(1)).atMost(PATIENCE)
                        .until(() -> Files.size(received) >= 16L * expected.size());
                }
                assertThat(Files.readAllLines(received)).isEqualTo(expected);
            }
            // In host mode a capture comes before the rules, so the host's own count tells what they let in.
            assertThat(mode == Mode.HOST ? unfinished() : leaked.get()).isZero();
        }
    }

    private void start(Mode mode, Lab lab, InetSocketAddress controller) {
        if (mode == Mode.HOST) {
            lab.switchHost().check("sh", "-c",
                "ip link add br0 up type bridge && ip link set p1 master br0 && ip link set p2 master br0");
            lab.relay(client, controller);
            String state = lab.folder().resolve("state").toString();
            server.start(Installation.oko("switch", "--state", state, "--host", "eth0", "--controller",
                client.ipv4() + ":" + controller.getPort())).awaitOutput("ready", PATIENCE);
        } else if (mode == Mode.XDP) {
            lab.hosts().forEach(host -> host.check("ethtool", "-K", "eth0", "gro", "on", "tso", "off"));
            lab.startSwitch(SwitchKind.KERNEL, controller, "--xdp");
        } else {
            lab.startSwitch(mode == Mode.JVM ? SwitchKind.JVM : SwitchKind.KERNEL, controller);
        }
    }

    /** First fragments that the policy allows and whose datagrams never end, and some that have no first. */
    private static void flood(Cable out, int round) {
        for (int host = 0; host < BURST; host++) {
            PacketBuilder spoofed = PacketBuilder.udp("172.16.0." + host, 4000, "192.0.2.1", ALLOWED).payload(8);
            out.send(spoofed.id(round).fragment(0, true).build());
            if (host % 64 == 0) {
                out.send(spoofed.id(DENIED_ID + round).fragment(16, false).build());
            }
        }
    }

    private List<byte[]> datagram(int id, int port) {
        byte[] text = (line(id) + "\n").getBytes(StandardCharsets.US_ASCII);
        PacketBuilder packet = PacketBuilder.udp(client.ipv4(), 4000, server.ipv4(), port).id(id)
            .macs(mac(client), mac(server));
        byte[] first = packet.fragment(0, true).payload(Arrays.copyOf(text, 8)).build();
        int udp = new Headers().parse(first).transportOffset();
        Bytes.put32(first, udp + 4, 8 + text.length << 16);
        return List.of(first, packet.fragment(16, false).payload(Arrays.copyOfRange(text, 8, 16)).build());
    }

    private void noteLeak(byte[] frame) {
        Headers headers = new Headers().parse(frame);
        if (headers.ipVersion() == 4 && headers.isFragment()
                && Bytes.u16(frame, headers.networkOffset() + 4) >= DENIED_ID) {
            leaked.incrementAndGet();
        }
    }

    /** How many fragments the server took beyond the two of each datagram that was allowed. */
    private int unfinished() {
        return Integer.parseInt(server.check("nstat", "-asz", "IpReasmReqds").lines().toList().getLast()
            .split("\\s+")[1]) - 2 * ROUNDS;
    }

    private static String line(int id) {
        return "datagram %06d".formatted(id);
    }

    private static long mac(Host host) {
        return Long.parseLong(host.mac().replace(":", ""), 16);
    }

    private static Path namespace(Host host) {
        return Path.of("/run/netns", host.namespace());
    }
}
