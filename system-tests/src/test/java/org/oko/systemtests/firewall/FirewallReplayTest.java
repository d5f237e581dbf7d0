package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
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

    @Test
    void sharedSetsComeFromListsAndOneThatIsMissingIsNotTakenForEmpty() throws IOException {
        Path capture = folder.resolve("questions.pcap");
        try (PcapWriter writer = PcapWriter.create(capture)) {
            for (String source : List.of("198.51.100.7", "198.51.101.7")) {
                writer.write(0, PacketBuilder.udp(source, 4000, "192.0.2.80", 53).build());
            }
        }
        Path policy = Files.writeString(folder.resolve("policy.json"), """
            {"name": "edge", "aces": {"ace": [
              {"name": "feed", "matches": {"source-shared-set": "bad"}, "actions": {"forwarding": "drop"}},
              {"name": "in", "matches": {"ipv4": {"destination-ipv4-network": "192.0.2.80/24"}},
               "actions": {"forwarding": "accept"}}]}}""");
        Path list = Files.writeString(folder.resolve("bad.txt"), "; a list\r\n198.51.100.0/24 ; SBL1\r\n");
        Path page = Files.writeString(folder.resolve("page.txt"), "10.0.0.1\n<html>\n");

        assertThat(Stream.of("other=" + list, "bad", "bad=" + page, "bad=none.txt")
            .map(set -> replay(policy, capture, "--set", set))).containsOnly(2);
        assertThat(err.toString()).contains("give it with --set bad=FILE", "takes NAME=FILE", "page.txt: ", "line 2",
            "none.txt: no such file");
        assertThat(replay(policy, capture, "--set", "bad=" + list)).isZero();
        assertThat(out.toString()).isEqualTo("""
            {"frame":1,"verdict":"deny","reason":"rule feed"}
            {"frame":2,"verdict":"allow","reason":"rule in"}
            """);
        assertThat(err.toString()).contains("warning: rule 'in', matches, ipv4: 192.0.2.80/24 has host bits set");
    }

    @Test
    void framesThatTheTapCutAreJudgedAtTheirOwnLengthButAShortPacketIsNot() throws IOException {
        byte[] whole = PacketBuilder.udp("10.0.0.1", 4000, "10.0.0.2", 53).payload(1000).build();
        byte[] cut = Arrays.copyOf(whole, 128);
        assertThat(verdicts(cut, cut)).containsExactly("allow", "allow");
        assertThat(err.toString()).contains("is cut");
        assertThat(verdicts(cut, cut, whole)).containsExactly("deny", "deny", "allow");
        assertThat(verdicts(cut)).containsExactly("deny");
    }

    @Test
    void aLengthThatOffloadLeftZeroIsTheFrames() throws IOException {
        byte[] v4 = PacketBuilder.tcp("10.0.0.1", 4000, "10.0.0.2", 80).flags(Headers.SYN).payload(3000).build();
        byte[] v6 = PacketBuilder.tcp("fd00::1", 4000, "fd00::2", 80).flags(Headers.SYN).payload(3000).build();
        Bytes.put16(v4, 16, 0);
        Bytes.put16(v6, 18, 0);
        assertThat(verdicts(v4, v6)).containsExactly("allow", "allow");
        assertThat(err.toString()).contains("\"reason\":\"length-zero\",\"action\":\"mended\",\"frames\":2,");
    }

    @Test
    void anEarlyFragmentWaitsForItsFirstAndKeepsItsPlaceInTheOutput() throws IOException {
        PacketBuilder datagram = PacketBuilder.udp("10.0.0.1", 4000, "10.0.0.2", 53).payload(24);
        assertThat(verdicts(datagram.id(1).fragment(32, false).build(), datagram.id(2).build(),
            datagram.fragment(0, true).build())).containsExactly("deny", "allow", "allow");
    }

    @Test
    void aTunnelIsJudgedByItsOuterHeadersAsOnASwitchUnlessAMirrorMadeIt() throws IOException {
        byte[] inner = PacketBuilder.udp("10.0.0.1", 4000, "10.0.0.2", 53).build();
        byte[] wrapped = PacketBuilder.ip(IpAddress.parse("198.51.100.1"), IpAddress.parse("198.51.100.2"), 4)
            .payload(Arrays.copyOfRange(inner, Headers.ETHERNET_LENGTH, inner.length)).build();
        assertThat(verdicts(wrapped, wrapped)).containsExactly("deny", "deny");
        assertThat(err.toString()).contains("--mirrored looks inside");
        out.getBuffer().setLength(0);
        assertThat(replay(STATEFUL, folder.resolve("frames.pcap"), "--mirrored")).isZero();
        assertThat(out.toString()).isEqualTo("{\"frame\":1,\"verdict\":\"allow\",\"reason\":\"rule udp\"}\n");
    }

    private List<String> verdicts(byte[]... frames) throws IOException {
        Path capture = folder.resolve("frames.pcap");
        try (PcapWriter writer = PcapWriter.create(capture)) {
            for (byte[] frame : frames) {
                writer.write(0, frame);
            }
        }
        out.getBuffer().setLength(0);
        assertThat(replay(STATEFUL, capture)).isZero();
        return out.toString().lines().map(line -> line.split("\"")[5]).toList();
    }

    private int replay(Path policy, Path capture, String... options) {
        return Main.run(new PrintWriter(out), new PrintWriter(err), Stream.concat(
            Stream.of("firewall-replay", "--json", policy.toString(), capture.toString()), Stream.of(options))
            .toArray(String[]::new));
    }
}
