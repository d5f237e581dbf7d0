package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.firewall.core.stage.PacketClass;
import org.oko.firewall.core.stage.Programs;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.linux.Cable;

/** What Linux hosts send with their offloads on, through the firewall's stage. The receiver checks every checksum. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Offloads {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int BIG = 500_000;

    private Lab lab;
    private Host client;
    private Host server;
    private ControllerPort port;
    private DirectStages stages;
    private Path sent;

    abstract SwitchKind kind();

    @BeforeAll
    void cable() throws IOException {
        SharedController.assumeRoot();
        lab = Lab.create("client", "server");
        client = lab.host("client");
        server = lab.host("server");
        port = new ControllerPort();
        lab.startSwitch(kind(), port.address(), "--transparent");
        stages = new DirectStages(port.accept()).then(DirectStages.firewall("""
            {"name": "all", "default-action": "accept"}
            """)).thenForward();
        byte[] data = new byte[30_000_000];
        new Random(1).nextBytes(data);
        sent = Files.write(lab.folder().resolve("sent"), data);
    }

    @AfterAll
    void uncable() throws IOException {
        if (lab != null) {
            lab.close();
            port.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.2, 500000", "[fd00::2], 500000", "10.0.0.2, 65536", "[fd00::2], 65536"})
    void bigTcpPassesWholeOrInSegmentsAsThePortAllows(String address, int portLimit) throws IOException {
        limitOffloads(client, "eth0", BIG);
        limitOffloads(lab.switchHost(), server.switchPort(), portLimit);
        AtomicInteger longest = new AtomicInteger();
        try (Cable watcher = new Cable(Path.of("/run/netns", lab.switchHost().namespace()), client.switchPort(),
                frame -> longest.accumulateAndGet(frame.length, Math::max))) {
            // The sender's packets grow with its speed.
            eventually().until(() -> {
                transferArrivesIntact(address);
                return longest.get() > 1 << 17;
            });
        } finally {
            limitOffloads(client, "eth0", 65_536);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 10.0.0., noudpcsum, 10.1.0., 24", "2, 10.0.0., udpcsum, fd02::, 64",
        "3, fd00::, noudp6zerocsumtx, 10.3.0., 24"})
    void tcpInsideVxlanPasses(int id, String outer, String checksums, String inner, int prefix) throws IOException {
        for (Host host : lab.hosts()) {
            host.check("sh", "-ec", """
                ip link add vx%1$d up type vxlan id %1$d dstport 478%1$d dev eth0 remote %2$s %3$s
                ip address add %4$s/%5$d dev vx%1$d %6$s
                """.formatted(id, outer + (3 - host.number()), checksums, inner + host.number(), prefix,
                prefix == 64 ? "nodad" : ""));
        }
        transferArrivesIntact(prefix == 64 ? "[" + inner + "2]" : inner + "2");
    }

    @Test
    void fullSizeFramesPassWithAnyTags() throws IOException {
        // A veth takes four bytes beyond its MTU, and only Linux's own sender can keep a second tag out of that count.
        client.check("ip", "link", "set", "eth0", "mtu", "1508");
        server.check("ip", "link", "set", "eth0", "mtu", "1504");
        lab.switchHost().check("ip", "link", "set", client.switchPort(), "mtu", "1504");
        List<byte[]> frames = new ArrayList<>();
        for (int round = 0; round < 100; round++) {
            PacketBuilder full = PacketBuilder.icmp("192.0.2.1", "192.0.2.2", 8, 0).echo(1, round).payload(1472)
                .macs(Rig.STATION, Rig.STATION + 1).vlan(7);
            frames.addAll(List.of(full.build(), withServiceTag(full), full.vlan(8).build(), withServiceTag(full)));
        }
        Queue<byte[]> arrived = new ConcurrentLinkedQueue<>();
        try (Cable near = tap(client, frame -> { }); Cable far = tap(server, arrived::add)) {
            frames.forEach(near::send);
            eventually().until(() -> arrived.stream().filter(frame -> frame.length > 1514).count() == frames.size());
            assertThat(arrived).filteredOn(frame -> frame.length > 1514).containsExactlyElementsOf(frames);
        } finally {
            lab.hosts().forEach(host -> host.check("ip", "link", "set", "eth0", "mtu", "1500"));
        }
    }

    private static byte[] withServiceTag(PacketBuilder tagged) {
        byte[] frame = tagged.build();
        Bytes.put16(frame, 12, Headers.ETH_QINQ);
        return frame;
    }

    private void transferArrivesIntact(String address) throws IOException {
        Path received = lab.folder().resolve("received");
        try (Child listener = server.start("socat", "-u", "TCP6-LISTEN:5000,reuseaddr", "CREATE:" + received)) {
            eventually().until(() -> server.listens(5000));
            client.check("timeout", "60", "socat", "-u", "-b", "1000000", "OPEN:" + sent, "TCP:" + address + ":5000");
            assertThat(listener.finish(PATIENCE).ok()).isTrue();
        }
        assertThat(Files.mismatch(sent, received)).isEqualTo(-1);
        assertThat(server.check("nstat", "--ignore", "--noupdate", "*CsumErrors", "*HdrErrors", "*TruncatedPkts"))
            .isEqualToIgnoringWhitespace("#kernel");
        byte[] tally = stages.dump(PacketClass.OPENS.instance("default"), Programs.TALLIES).getFirst().value();
        assertThat(Programs.map(Programs.TALLIES).value().field("denied.malformed").get(tally)).isZero();
    }

    /** Sends RTM_SETLINK itself, because older versions of {@code ip} do not know IFLA_GSO_IPV4_MAX_SIZE. */
    private void limitOffloads(Host host, String device, int bytes) throws IOException {
        int index = Integer.parseInt(host.check("ip", "-o", "link", "show", device).split(":")[0]);
        ByteBuffer message = ByteBuffer.allocate(48).order(ByteOrder.nativeOrder()).putInt(48).putShort((short) 19)
            .putShort((short) 1).putLong(0).putInt(0).putInt(index).putLong(0);
        for (int attribute : new int[] {41, 63}) {
            message.putShort((short) 8).putShort((short) attribute).putInt(bytes);
        }
        Path file = Files.write(lab.folder().resolve("netlink"), message.array());
        host.check("socat", "-u", "OPEN:" + file, "SOCKET-SENDTO:16:3:0:x00000000000000000000");
        assertThat(host.check("ip", "-details", "link", "show", device)).contains("gso_max_size " + bytes);
    }

    private static Cable tap(Host host, Consumer<byte[]> listener) throws IOException {
        return new Cable(Path.of("/run/netns", host.namespace()), "eth0", listener);
    }
}
