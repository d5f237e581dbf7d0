package org.oko.lab.dapper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.lab.dapper.TcpSimulator.Trouble;
import org.oko.packet.Bytes;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.tools.cli.Main;
import org.oko.tools.run.Child;

class DiagnoseCommandTest {
    private static final Path CAPTURES = Path.of(System.getProperty("oko.root"), "../shared/captures");

    @TempDir
    Path folder;

    private record Result(int status, String out, String err) {
        List<JsonNode> json() throws IOException {
            return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(out).readAll();
        }
    }

    private record Counts(long bytes, long repeats) {
        Counts plus(Counts other) {
            return new Counts(bytes + other.bytes, repeats + other.repeats);
        }
    }

    private static Result diagnose(Path file, String... options) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(new PrintWriter(out), new PrintWriter(err),
            Stream.concat(Stream.of("diagnose", file.toString()), Stream.of(options)).toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }

    private Path simulate(Trouble trouble, String client, long seed) throws IOException {
        Path file = folder.resolve("simulated.pcap");
        TcpSimulator simulator = new TcpSimulator(trouble, IpAddress.parse(client), 40_000,
            IpAddress.parse(client).plus(1), 80, Duration.ofSeconds(10), seed);
        try (PcapWriter out = PcapWriter.create(file)) {
            while (simulator.hasNext()) {
                TcpSimulator.Frame frame = simulator.next();
                out.write(1_000_000_000L + frame.timeNanos(), frame.bytes());
            }
        }
        return file;
    }

    @ParameterizedTest
    @CsvSource({"SLOW_SENDER, sender", "LOSSY_PATH, network", "SLOW_READER, receiver"})
    void eachSimulatedTroubleGetsItsVerdict(Trouble trouble, String limit) throws IOException {
        for (int seed = 0; seed < 4; seed++) {
            String client = seed % 2 == 0 ? "192.0.2.1" : "2001:db8::1";
            assertThat(diagnose(simulate(trouble, client, seed), "--json").json()).singleElement().satisfies(flow -> {
                assertThat(flow.get("limit").asText()).isEqualTo(limit);
                assertThat(flow.get(limit + "_percent").asInt()).isGreaterThan(80);
                assertThat(flow.get("dst").asText()).isEqualTo(client);
                assertThat(flow.get("mss").asInt()).isEqualTo(1460);
                assertThat(flow.get("rtt_ms").asDouble()).isCloseTo(41, within(3.0));
            });
        }
    }

    @Test
    void aCutOffCaptureIsDiagnosedWithAWarning() throws IOException {
        Path file = simulate(Trouble.SLOW_READER, "192.0.2.1", 1);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 10));
        Result result = diagnose(file, "--csv");
        assertThat(result.status).isZero();
        assertThat(result.out.lines()).hasSize(2).last().asString()
            .startsWith("192.0.2.2,80,192.0.2.1,40000,receiver,");
        assertThat(result.err).contains("ends inside a record");
    }

    /** What a mirror in a cloud makes of a capture: each frame twice, in VXLAN, and only one direction tagged. */
    private Path mirror(Path capture) throws IOException {
        Path file = folder.resolve("mirrored.pcap");
        try (CaptureReader in = CaptureReader.open(capture); PcapWriter out = PcapWriter.create(file)) {
            while (in.next()) {
                String frame = HexFormat.of().formatHex(in.frame());
                String tag = new Headers().parse(in.frame()).sourcePort() == 80 ? "8100000a" : "";
                PacketBuilder wrapped = PacketBuilder.udp("198.51.100.1", 50_000, "198.51.100.2", 4789).payload(
                    HexFormat.of().parseHex("0800000000000100" + frame.substring(0, 24) + tag + frame.substring(24)));
                out.write(in.timeNanos(), wrapped.id(1).build());
                out.write(in.timeNanos(), wrapped.id(2).build());
            }
        }
        return file;
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1", "2001:db8::1"})
    void aMirroredLossyDownloadHasEveryFigureOfThePlainOneAndSaysWhatWasMended(String client) throws IOException {
        Path plain = simulate(Trouble.LOSSY_PATH, client, 1);
        Result clean = diagnose(plain, "--json");
        Result mirrored = diagnose(mirror(plain), "--json");
        assertThat(clean.json().getFirst().get("retransmissions").asInt()).isPositive();
        assertThat(clean.err).isEmpty();
        assertThat(mirrored.out).isEqualTo(clean.out);
        JsonNode notes = new ObjectMapper().readTree(mirrored.err);
        assertThat(notes.findValuesAsText("reason")).containsExactly("copy", "vxlan", "one-way-tag");
        assertThat(notes.get("frames").asLong()).isEqualTo(2 * notes.get("skipped").asLong())
            .isEqualTo(2 * notes.get("mended").asLong());
    }

    @Test
    void theReportSaysTheVerdictInWordsAndNeedsNothingOutsideItself() throws IOException {
        Path capture = Files.move(mirror(simulate(Trouble.SLOW_READER, "192.0.2.1", 1)),
            folder.resolve("<script>.pcap"));
        Path page = folder.resolve("report.html");
        assertThat(diagnose(capture, "--html", page.toString()).out).contains(": receiver");
        assertThat(Files.readString(page)).contains("&lt;script&gt;.pcap", "1 connection was recorded, and 1 was slow",
            "The receiver held it back", "<rect class=\"receiver\"", "taken out of VXLAN")
            .doesNotContain("<script", "href", "src=", "url(", "http:", "https:");

        long size = Files.size(capture);
        assertThat(diagnose(folder.resolve("simulated.pcap"), "--html", capture.toString()).err)
            .contains("is a capture");
        assertThat(capture).hasSize(size);
    }

    @Test
    void aReportListsRefusedConnectionsApartFromSlowOnes() throws IOException {
        Path capture = folder.resolve("refused.pcap");
        try (PcapWriter out = PcapWriter.create(capture)) {
            out.write(1000, PacketBuilder.tcp("192.0.2.1", 4000, "192.0.2.2", 80).flags(Headers.SYN).seq(7).build());
            out.write(9000, PacketBuilder.tcp("192.0.2.2", 80, "192.0.2.1", 4000).flags(Headers.RST | Headers.ACK)
                .ack(8)
                .build());
        }
        assertThat(diagnose(capture, "--html", folder.resolve("report.html").toString()).status).isZero();
        assertThat(folder.resolve("report.html")).content()
            .contains("none was found to be slow. 1 never opened.", "refused with a reset").doesNotContain("<svg");
    }

    @Test
    void aSegmentOfBigTcpCountsWholeThoughOnlyItsStartWasCaptured() throws IOException {
        Path capture = folder.resolve("big.pcap");
        byte[] frame = Arrays.copyOf(PacketBuilder.tcp("192.0.2.2", 80, "192.0.2.1", 4000).flags(Headers.ACK).build(),
            54 + 180_000);
        Bytes.put16(frame, 16, 0);
        try (PcapWriter out = PcapWriter.create(Files.newOutputStream(capture), 128)) {
            out.write(1000, frame);
        }
        assertThat(diagnose(capture, "--json").json().getFirst().get("bytes").asLong()).isEqualTo(180_000);
    }

    @Test
    void whatIsNoCaptureIsBadInput() throws IOException {
        assertThat(diagnose(Files.writeString(folder.resolve("notes.txt"), "some notes"))).satisfies(result -> {
            assertThat(result.status).isEqualTo(2);
            assertThat(result.err).contains("notes.txt", "not a pcap");
        });
        assertThat(diagnose(folder.resolve("missing")).status).isEqualTo(2);
        assertThat(diagnose(folder).status).isEqualTo(2);
    }

    /** The differences are explained in docs/benchmarks/dapper.md. */
    @Test
    void bytesAndRetransmissionsOfPublicCapturesAgreeWithTsharkButForKnownDifferences() throws IOException {
        assumeTrue(Files.isDirectory(CAPTURES), "../shared/captures is missing");
        Map<String, Counts> differences = new TreeMap<>();
        try (Stream<Path> files = Files.list(CAPTURES)) {
            for (Path file : files.filter(each -> each.toString().contains(".pcap")).toList()) {
                differences.putAll(differences(file));
            }
        }
        assertThat(differences).containsOnly(
            Map.entry("tcptrace-dsack.pcap.gz 1024>5001", new Counts(-5792, 4)),
            Map.entry("zeek-tcp-ssh-dups.pcap 22>53206", new Counts(0, -92)),
            Map.entry("zeek-tcp-ssh-dups.pcap 53206>22", new Counts(0, -74)),
            Map.entry("zeek-smtp.pcap 1470>25", new Counts(-32, 1)),
            Map.entry("zeek-ipv6-http-atomic-frag.pcap 36951>80", new Counts(15, -1)),
            Map.entry("zeek-vlan-collisions.pcap 59856>80", new Counts(2 * 136, -6)),
            Map.entry("zeek-vlan-collisions.pcap 80>59856", new Counts(2 * 5007, -12)));
    }

    /** Ours less tshark's, for each pair of ports that carries data. */
    private static Map<String, Counts> differences(Path file) throws IOException {
        String prefix = file.toFile().getName() + " ";
        Map<String, Counts> sums = new TreeMap<>();
        for (JsonNode flow : diagnose(file, "--json").json()) {
            sums.merge(prefix + flow.get("sport") + ">" + flow.get("dport"),
                new Counts(flow.get("bytes").asLong(), flow.get("retransmissions").asLong()), Counts::plus);
        }
        List<String[]> packets = Child.check("tshark", "-n", "-r", file.toString(), "-Y", "tcp && !icmp && !icmpv6",
            "-T", "fields", "-E", "occurrence=f", "-e", "tcp.srcport", "-e", "tcp.dstport", "-e", "tcp.len", "-e",
            "tcp.analysis.retransmission", "-e", "tcp.analysis.keep_alive", "-e", "tcp.analysis.zero_window_probe")
            .lines().map(line -> line.split("\t", -1)).filter(fields -> fields.length == 6).toList();
        for (String[] fields : packets) {
            String ports = prefix + fields[0] + ">" + fields[1];
            long length = Long.parseLong(fields[2]);
            if (length > 0 || sums.containsKey(ports)) {
                boolean fresh = (fields[3] + fields[4] + fields[5]).isEmpty();
                sums.merge(ports, new Counts(fresh ? -length : 0, fields[3].isEmpty() ? 0 : -1), Counts::plus);
            }
        }
        sums.values().removeIf(new Counts(0, 0)::equals);
        return sums;
    }
}
