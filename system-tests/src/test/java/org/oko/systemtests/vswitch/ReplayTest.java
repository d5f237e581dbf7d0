package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.packet.CaptureReader;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.pipeline.Match;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.WireClient;
import org.oko.vswitch.flow.Ports;

class ReplayTest {
    @TempDir
    private Path folder;

    private static List<String> frames(Path file) throws IOException {
        List<String> frames = new ArrayList<>();
        try (CaptureReader capture = CaptureReader.open(file)) {
            while (capture.next()) {
                frames.add(capture.timeNanos() / 1000 + " " + HexFormat.of().formatHex(capture.frame()));
            }
        }
        return frames;
    }

    @ParameterizedTest
    @ValueSource(strings = {"zeek-wikipedia.pcap", "zeek-vlan-collisions.pcap", "ppp-sll.pcap", "ndpi-sites.pcapng"})
    void normalPassesATwoWayCaptureWhole(String name) throws IOException {
        Path in = SharedController.capture(name);
        Path out = folder.resolve("out.pcap");
        assertThat(Oko.run("--fail", "open", "--replay", in, "--out", out).output()).contains(", 0 dropped");
        assertThat(frames(out)).isNotEmpty().isEqualTo(frames(in));
    }

    @Test
    void aRuleSelectsTheFramesThatTcpdumpSelects() throws IOException {
        Path in = SharedController.capture("zeek-wikipedia.pcap");
        Path expected = folder.resolve("expected.pcap");
        Child.check("sh", "-c", "tcpdump -r \"$0\" -w - 'ip and tcp dst port 80 and tcp[13] & 0x12 = 2' > \"$1\"",
            in.toString(), expected.toString());
        Path out = folder.resolve("out.pcap");
        try (ControllerPort port = new ControllerPort();
                Child running =
                Child.start(Installation.oko("switch", "--replay", in.toString(), "--out", out.toString(),
                    "--controller", "127.0.0.1:" + port.address().getPort()));
                WireClient controller = port.accept()) {
            controller.require(rule(0, 1, Match.ANY.ipv4().syn().destinationPort(80)).output(Ports.NORMAL).add());
            assertThat(running.finish(Duration.ofMinutes(1)).ok()).isTrue();
        }
        assertThat(frames(out)).isNotEmpty().isEqualTo(frames(expected));
    }

    @Test
    void aHeldReplayStartsAtALineAndKeepsTheCapturesPace() throws IOException {
        Path in = folder.resolve("in.pcap");
        try (PcapWriter writer = PcapWriter.create(in)) {
            writer.write(0, PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2).build());
            writer.write(300_000_000, PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 3).build());
        }
        try (ControllerPort port = new ControllerPort();
                Child running = Child.start(Installation.oko("switch", "--replay", in.toString(), "--hold",
                    "--controller", "127.0.0.1:" + port.address().getPort()));
                WireClient controller = port.accept()) {
            controller.require(rule(0, 1, Match.ANY.ipv4().udp().destinationPort(3)).output(Ports.NORMAL).add());
            assertThat(running.send("go").finish(Duration.ofMinutes(1)).output()).startsWith("ready\n")
                .contains("{\"frames\":2,\"forwarded\":1,\"dropped\":1,")
                .doesNotContainPattern("\"seconds\":0\\.[012]");
        }
    }

    @Test
    void theOutputCannotBeTheInputAndATextFileIsNoCapture() throws IOException {
        Path file = Files.writeString(folder.resolve("notes.pcap"), "these are notes, and long enough for a header");
        assertThat(Oko.run("--fail", "open", "--replay", file, "--out", file).output()).contains("overwrite");
        assertThat(Oko.run("--fail", "open", "--replay", file).status()).isEqualTo(2);
        assertThat(file).content().startsWith("these are notes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "--controller 127.0.0.1                        | 2 | --interface",
        "--controller 127.0.0.1:70000 --interface a    | 2 | 70000",
        "--controller http://x --interface a           | 2 | HOST:PORT",
        "--interface a                                 | 2 | would drop everything",
        "--fail open --interface a a                   | 2 | given twice",
        "--fail open --interface a --transparent       | 2 | two interfaces",
        "--fail open --interface a --dpid -1           | 2 | unsigned",
        "--fail open --interface a --tls-keys k.p12    | 2 | --tls-trust",
        "--fail open --replay missing.pcap             | 2 | missing.pcap",
        "--show                                        | 2 | --state",
        "--state . --bypass forwarding                 | 2 | anti-ddos",
        "--state . --show                              | 1 | no switch is running",
        "--preflight --interface oko-no-such           | 1 | oko-no-such"})
    void aBadCommandLineNamesItsCause(String line, int status, String cause) {
        Oko result = Oko.run((Object[]) line.split(" "));
        assertThat(result.output()).contains(cause);
        assertThat(result.status()).isEqualTo(status);
    }
}
