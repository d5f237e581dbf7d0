package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.oko.vswitch.client.RuleRequest.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Reply;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.linux.Cable;
import org.oko.vswitch.state.Overrides;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;

/** A transparent switch with a state directory, cabled between two Linux hosts whose offloads are on. */
abstract class InlineSwitch {
    static final Duration PATIENCE = Duration.ofMinutes(1);

    Lab lab;
    Host client;
    Host server;
    Path state;
    ControllerPort port;
    LabSwitch device;
    WireClient controller;

    abstract SwitchKind kind();

    @BeforeEach
    void cable() throws IOException {
        SharedController.assumeRoot();
        lab = Lab.create("client", "server");
        client = lab.host("client");
        server = lab.host("server");
        for (Host host : lab.hosts()) {
            host.check("ip", "link", "set", "eth0", "mtu", "9000");
            lab.switchHost().check("ip", "link", "set", host.switchPort(), "mtu", "9000");
        }
        state = lab.folder().resolve("state");
        port = new ControllerPort();
        device = lab.startSwitch(kind(), port.address(), "--transparent", "--state", state.toString());
        controller = port.accept();
    }

    @AfterEach
    void uncable() throws IOException {
        if (lab != null) {
            Oko.run("--state", state, "--detach");
            lab.close();
            port.close();
        }
    }

    Cable tap(Host host, Consumer<byte[]> listener) throws IOException {
        return new Cable(Path.of("/run/netns", host.namespace()), "eth0", listener);
    }

    boolean pings() {
        return client.run("ping", "-c", "1", "-W", "1", server.ipv4()).ok();
    }

    @Test
    void itCarriesOffloadedTcpTrunksJumboFramesAndControlFramesAndReportsLinks() throws IOException {
        controller.require(rule(0, 1, Match.ANY.ipv4()).output(Ports.NORMAL).add(),
            rule(0, 1, Match.ANY.arp()).output(Ports.NORMAL).add());
        transferArrivesIntact();

        byte[] lacp = new Out().u64(0x0180c200000202aaL).u32(1).u16(0x8809).u8(1).pad(109).toBytes();
        PacketBuilder jumbo = PacketBuilder.udp("192.0.2.1", 1, "192.0.2.2", 2).macs(Rig.STATION, Rig.STATION + 1);
        List<byte[]> frames = List.of(lacp, jumbo.payload(8972).build(), jumbo.vlan(0x6007).build(),
            jumbo.payload(20).vlan(9).build());
        Queue<byte[]> arrived = new ConcurrentLinkedQueue<>();
        try (Cable near = tap(client, frame -> { }); Cable far = tap(server, arrived::add)) {
            frames.forEach(near::send);
            await().atMost(PATIENCE).untilAsserted(() -> assertThat(arrived).containsAll(frames));
        }

        for (String change : List.of("down", "up")) {
            lab.switchHost().check("ip", "link", "set", server.switchPort(), change);
            // The other port follows, as the far end of a cable would.
            Map<Integer, Integer> linkDown = new HashMap<>();
            while (linkDown.size() < 2) {
                Reply status = controller.awaitEvent(OpenFlow.PORT_STATUS);
                linkDown.put(status.u32(16), status.u32(52) & 1);
            }
            int expected = change.equals("up") ? 0 : 1;
            assertThat(linkDown).isEqualTo(Map.of(1, expected, 2, expected));
        }
        await().atMost(PATIENCE).until(this::pings);
    }

    private void transferArrivesIntact() throws IOException {
        byte[] data = new byte[20_000_000];
        new Random(1).nextBytes(data);
        Path sent = Files.write(lab.folder().resolve("sent"), data);
        Path received = lab.folder().resolve("received");
        Child listener = server.start("socat", "-u", "TCP-LISTEN:5000", "CREATE:" + received);
        await().atMost(PATIENCE).until(() -> server.listens(5000));
        client.check("socat", "-u", "OPEN:" + sent, "TCP:" + server.ipv4() + ":5000");
        assertThat(listener.finish(PATIENCE).ok()).isTrue();
        assertThat(Files.mismatch(sent, received)).isEqualTo(-1);
    }

    @Test
    void theLocalCommandShowsBypassesAndDetachesWithTheControllerGone() throws IOException {
        controller.require(rule(0, 7, Match.ANY.ipv4().icmp()).add(),
            rule(0, 1, Match.ANY).goTo(Overrides.STAGE_TABLES).add(),
            rule(Overrides.STAGE_TABLES, 1, Match.ANY).output(Ports.NORMAL).add());
        port.close();
        device.kill();
        device.start();
        await().atMost(PATIENCE).untilAsserted(() -> {
            assertThat(pings()).isFalse();
            JsonNode shown = new ObjectMapper().readTree(Oko.run("--state", state, "--show", "--json").output());
            assertThat(shown.at("/rules/0/match").asText()).isEqualTo("eth_type=0x800,ip_proto=1");
            assertThat(shown.at("/rules/0/packets").asInt()).isPositive();
        });

        assertThat(Oko.run("--state", state, "--bypass", "Anti-DDoS").status()).isZero();
        await().atMost(PATIENCE).until(this::pings);
        assertThat(Oko.run("--state", state, "--show").output()).contains("BYPASSED anti-ddos", "any -> output:normal");

        assertThat(Oko.run("--state", state, "--detach")).isEqualTo(new Oko(0, "detached\n"));
        await().atMost(PATIENCE).until(() -> !device.alive());
        assertThat(pings()).isFalse();
    }
}
