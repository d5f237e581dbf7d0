package org.oko.compiler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.p0f.Database;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;

/** Runs the installed p0f as the outside judge. */
final class RealP0f {
    static final Path DATABASE = Path.of("/etc/p0f/p0f.fp");
    private static final Path PROGRAM = Path.of("/usr/sbin/p0f");
    private static final int PORTS = 30_000;

    private RealP0f() {
    }

    static Database database() throws IOException {
        assumeTrue(Files.isExecutable(PROGRAM) && Files.exists(DATABASE), "p0f is not installed");
        return Database.read(DATABASE);
    }

    /** The fields of each log line about a SYN, or else about a SYN+ACK. */
    static List<Map<String, String>> log(Path capture, Path database, boolean synAck, Path work) throws Exception {
        Path log = work.resolve("p0f.log");
        Files.deleteIfExists(log);
        Process process = new ProcessBuilder(PROGRAM.toString(), "-f", database.toString(), "-r", capture.toString(),
            "-o", log.toString()).redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(work.resolve("p0f.err").toFile()).start();
        assertThat(process.waitFor()).as(Files.readString(work.resolve("p0f.err"))).isZero();
        List<Map<String, String>> lines = new ArrayList<>();
        for (String line : Files.readAllLines(log)) {
            if (line.contains(synAck ? "] mod=syn+ack|" : "] mod=syn|") || line.contains("] mod=sendsyn ")) {
                Map<String, String> fields = new HashMap<>();
                for (String field : line.split("\\|")) {
                    fields.put(field.substring(0, field.indexOf('=')), field.substring(field.indexOf('=') + 1));
                }
                lines.add(fields);
            }
        }
        return lines;
    }

    /** What p0f logs for each frame that it reads, by position. A SYN+ACK gets a bare SYN to answer. */
    static Map<Integer, Map<String, String>> judge(List<byte[]> frames, Path database, boolean synAck, Path work)
            throws Exception {
        Path capture = work.resolve("frames.pcap");
        try (PcapWriter out = PcapWriter.create(capture)) {
            for (int i = 0; i < frames.size(); i++) {
                byte[] frame = frames.get(i).clone();
                Headers headers = new Headers().parse(frame);
                int client = 1 + i % PORTS;
                int server = 1 + PORTS + i / PORTS;
                if (headers.isTcp()) {
                    Bytes.put16(frame, headers.transportOffset(), synAck ? server : client);
                    Bytes.put16(frame, headers.transportOffset() + 2, synAck ? client : server);
                    if (synAck) {
                        out.write(0, PacketBuilder.tcp(headers.destination(), client, headers.source(), server)
                            .flags(Headers.SYN).build());
                    }
                    out.write(0, frame);
                }
            }
        }
        Map<Integer, Map<String, String>> byFrame = new HashMap<>();
        for (Map<String, String> line : log(capture, database, synAck, work)) {
            byFrame.put(port(line, "cli") - 1 + (port(line, "srv") - 1 - PORTS) * PORTS, line);
        }
        return byFrame;
    }

    static int port(Map<String, String> line, String end) {
        return Integer.parseInt(line.get(end).substring(line.get(end).indexOf('/') + 1));
    }
}
