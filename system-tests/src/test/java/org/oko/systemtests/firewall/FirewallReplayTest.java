package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.tools.cli.Main;
import org.oko.tools.run.Installation;

class FirewallReplayTest {
    private static final Path STATEFUL = Installation.root().resolve("apps/firewall/examples/stateful.json");
    private static final long SECOND = 1_000_000_000L;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    private Path folder;

    @Test
    void eachFrameGetsItsVerdictOnTheCapturesClock() throws IOException {
        Path capture = folder.resolve("ping.pcap");
        byte[] reply = PacketBuilder.icmp("10.0.0.2", "10.0.0.1", 0, 0).echo(1, 1).build();
        try (PcapWriter writer = PcapWriter.create(capture)) {
            writer.write(0, PacketBuilder.tcp("10.0.0.1", 4000, "10.0.0.2", 80).flags(Headers.ACK).build());
            writer.write(SECOND, PacketBuilder.icmp("10.0.0.1", "10.0.0.2", 8, 0).echo(1, 1).build());
            writer.write(30 * SECOND, reply);
            writer.write(61 * SECOND, reply);
        }
        Path policy = Files.writeString(folder.resolve("policy.json"),
            Files.readString(STATEFUL).replace("\"ping\"", "\"\\\"ping\\\"\""));
        assertThat(replay(policy, capture)).isZero();
        assertThat(out.toString()).isEqualTo("""
            {"frame":1,"verdict":"deny","reason":"no-connection"}
            {"frame":2,"verdict":"allow","reason":"rule \\"ping\\""}
            {"frame":3,"verdict":"allow","reason":"established"}
            {"frame":4,"verdict":"deny","reason":"default-action"}
            """);
    }

    @Test
    void badInputNamesItsFileAndExitsWithTwo() throws IOException {
        Path typo = Files.writeString(folder.resolve("typo.json"), Files.readString(STATEFUL).replace("udp", "upd"));
        assertThat(replay(typo, STATEFUL)).isEqualTo(2);
        assertThat(replay(folder.resolve("none.json"), STATEFUL)).isEqualTo(2);
        assertThat(replay(STATEFUL, STATEFUL)).isEqualTo(2);
        assertThat(err.toString()).contains("typo.json: ", "unknown member 'upd'", "none.json: no such file",
            "stateful.json: ");
        assertThat(out.toString()).isEmpty();
    }

    private int replay(Path policy, Path capture) {
        return Main.run(new PrintWriter(out), new PrintWriter(err), "firewall-replay", "--json", policy.toString(),
            capture.toString());
    }
}
