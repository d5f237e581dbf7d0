package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CaptureReaderTest {
    private static final byte[] FRAME = PacketBuilder.tcp("2001:db8::1", 1, "2001:db8::2", 2).macs(0, 0)
        .payload(new byte[] {1, 2, 3, 4, 5, 6}).build();
    private static final List<ByteOrder> ORDERS = List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN);

    @ParameterizedTest
    @ValueSource(strings = {"ndpi-sites.pcapng", "ppp-sll.pcap", "ppp-sll2.pcap", "zeek-tcp-retransmit-fast009.pcap",
        "zeek-vlan-collisions.pcap", "zeek-ipv6-http-atomic-frag.pcap", "tcptrace-dsack.pcap.gz"})
    void realCapturesReadAsInTshark(String name) throws Exception {
        Path file = Path.of(System.getProperty("oko.root"), "../shared/captures", name);
        assumeTrue(Files.exists(file), "../shared/captures is missing");
        List<String> ours = new ArrayList<>();
        Headers headers = new Headers();
        try (CaptureReader capture = CaptureReader.open(file)) {
            while (capture.next() && capture.number() <= 2000) {
                if (headers.parse(capture.buffer(), capture.offset(), capture.length()).isTcp()) {
                    ours.add("%d,%d.%09d,%d,%d,%d".formatted(capture.number(), capture.timeNanos() / 1_000_000_000,
                        capture.timeNanos() % 1_000_000_000, headers.sourcePort(), headers.sequence(),
                        headers.payloadLength()));
                }
            }
        }
        assertThat(ours).isNotEmpty().isEqualTo(Wireshark.fields(file,
            List.of("-c", "2000", "-Y", "tcp && !icmp && !icmpv6"), "frame.number", "frame.time_epoch", "tcp.srcport",
            "tcp.seq_raw", "tcp.len"));
    }

    @ParameterizedTest
    @CsvSource({"1, 00000000000000000000000086dd", "101, ''", "229, ''", "0, 1e000000", "108, 00000018",
        "113, 000000010006020000000001000086dd", "276, 86dd000000000002000100060200000000010000"})
    void everyLinkInEveryFormatYieldsTheSameEthernetFrame(int linkType, String linkHeader) throws IOException {
        byte[] packet = concat(HexFormat.of().parseHex(linkHeader), Arrays.copyOfRange(FRAME, 14, FRAME.length));
        for (ByteOrder order : ORDERS) {
            for (byte[] file : List.of(pcap(order, linkType, packet), pcapng(order, linkType, packet),
                    gzip(pcap(order, linkType, packet)))) {
                try (CaptureReader capture = open(file)) {
                    assertThat(capture.next()).isTrue();
                    assertThat(capture.frame()).isEqualTo(FRAME);
                    assertThat(capture.timeNanos()).isEqualTo(3_500_000_000L);
                    assertThat(capture.next()).isFalse();
                    assertThat(capture.wasCutOff()).isFalse();
                }
            }
        }
    }

    @Test
    void nflogYieldsThePacketBehindItsAttributesInEitherByteOrder() throws IOException {
        byte[] packet = Arrays.copyOfRange(FRAME, 14, FRAME.length);
        for (ByteOrder order : ORDERS) {
            byte[] record = ByteBuffer.allocate(16 + packet.length).order(order).put(new byte[] {10, 0, 0, 1})
                .putShort((short) 5).putShort((short) 10).putInt(0).putShort((short) (4 + packet.length))
                .putShort((short) 9).put(packet).array();
            assertThat(frames(pcap(order, 239, record))).containsExactly(FRAME);
            assertThat(frames(pcapng(order, 239, record))).containsExactly(FRAME);
        }
    }

    @Test
    void aSnappedFrameIsPaddedWithZerosAndNotWithTheFrameBefore() throws IOException {
        byte[] ones = new byte[3000];
        Arrays.fill(ones, (byte) 1);
        byte[] longer = written(100, ones);
        byte[] shorter = written(60, ones);
        List<byte[]> frames = frames(concat(longer, Arrays.copyOfRange(shorter, 24, shorter.length)));
        assertThat(frames.get(1)).isEqualTo(Arrays.copyOf(Arrays.copyOf(ones, 60), 3000));
    }

    @Test
    void aFileCutAnywhereYieldsItsWholeRecords() throws IOException {
        byte[] section = pcapng(ByteOrder.BIG_ENDIAN, 1, FRAME);
        for (byte[] file : List.of(written(1000, FRAME, FRAME), concat(section, section))) {
            for (int missing = 1; missing < FRAME.length + 16; missing++) {
                try (CaptureReader capture = open(Arrays.copyOf(file, file.length - missing))) {
                    assertThat(List.of(capture.next(), capture.next(), capture.wasCutOff()))
                        .containsExactly(true, false, true);
                }
            }
        }
    }

    @Test
    void gzipMembersAreJoinedAndACutOffOneKeepsItsFrames() throws IOException {
        byte[] file = concat(gzip(pcapng(ByteOrder.BIG_ENDIAN, 1, FRAME)),
            gzip(pcapng(ByteOrder.LITTLE_ENDIAN, 1, FRAME)));
        assertThat(frames(file)).hasSize(2);
        assertThat(frames(Arrays.copyOf(file, file.length - 30))).hasSize(1);
    }

    @Test
    void refusalsNameTheCause() {
        assertThatThrownBy(() -> frames(new byte[0])).hasMessageContaining("empty");
        assertThatThrownBy(() -> frames("hello".getBytes(StandardCharsets.UTF_8))).hasMessageContaining("not a pcap");
        assertThatThrownBy(() -> frames(pcap(ByteOrder.BIG_ENDIAN, 105, FRAME))).hasMessageContaining("link type 105");
        assertThatThrownBy(() -> frames(pcapng(ByteOrder.BIG_ENDIAN, 9, FRAME))).hasMessageContaining("link type 9");
        byte[] huge = pcap(ByteOrder.BIG_ENDIAN, 1, FRAME);
        Bytes.put32(huge, 32, 0xffffffffL);
        assertThatThrownBy(() -> frames(huge)).hasMessageContaining("byte 24").hasMessageContaining("4294967295");
    }

    @Test
    void damagedFilesAreReadOrRefusedButNeverCrash() throws IOException {
        List<byte[]> seeds = seeds();
        Random random = new Random(3);
        int refused = 0;
        for (int round = 0; round < 6000; round++) {
            byte[] file = seeds.get(round % seeds.size()).clone();
            file[random.nextInt(file.length)] = (byte) random.nextInt();
            refused += CaptureFuzzer.reads(file) ? 0 : 1;
        }
        assertThat(refused).isBetween(1, 5999);
    }

    @Test
    void jazzerFindsNothing(@TempDir Path corpus) throws IOException, InterruptedException {
        for (byte[] seed : seeds()) {
            Files.write(Files.createTempFile(corpus, "seed", ""), seed);
        }
        Path output = Files.createDirectories(Path.of(System.getProperty("oko.root"), "lib/packet/target/fuzz"));
        Process jazzer = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m", "-XX:+UseSerialGC", "-cp", System.getProperty("java.class.path"),
            "com.code_intelligence.jazzer.Jazzer", "--target_class=" + CaptureFuzzer.class.getName(),
            "--instrumentation_includes=org.oko.**", "-seed=1", "-timeout=120",
            Boolean.getBoolean("oko.long") ? "-max_total_time=300" : "-runs=5000", corpus.toString())
            .directory(output.toFile()).redirectErrorStream(true)
            .redirectOutput(output.resolve("log").toFile()).start();
        assertThat(jazzer.waitFor()).as("Jazzer's exit status; see %s", output).isZero();
    }

    private static List<byte[]> seeds() throws IOException {
        return List.of(pcap(ByteOrder.BIG_ENDIAN, 113, FRAME), pcapng(ByteOrder.LITTLE_ENDIAN, 1, FRAME),
            gzip(pcapng(ByteOrder.BIG_ENDIAN, 276, FRAME)), written(60, FRAME, FRAME));
    }

    private static CaptureReader open(byte[] file) throws IOException {
        return CaptureReader.open(new ByteArrayInputStream(file));
    }

    private static List<byte[]> frames(byte[] file) throws IOException {
        List<byte[]> frames = new ArrayList<>();
        try (CaptureReader capture = open(file)) {
            while (capture.next()) {
                frames.add(capture.frame());
            }
        }
        return frames;
    }

    private static byte[] written(int snapLength, byte[]... frames) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (PcapWriter writer = PcapWriter.create(file, snapLength)) {
            for (byte[] frame : frames) {
                writer.write(0, frame);
            }
        }
        return file.toByteArray();
    }

    private static byte[] pcap(ByteOrder order, int linkType, byte[] packet) {
        return ByteBuffer.allocate(40 + packet.length).order(order).putInt(0xa1b2c3d4).putShort((short) 2)
            .putShort((short) 4).putLong(0).putInt(65535).putInt(linkType).putInt(3).putInt(500_000)
            .putInt(packet.length).putInt(packet.length).put(packet).array();
    }

    /** A section, an interface that ticks in 2^-10 s, a block of an unknown type, and the packet. */
    private static byte[] pcapng(ByteOrder order, int linkType, byte[] packet) {
        byte[] padded = Arrays.copyOf(packet, packet.length + 3 & ~3);
        int block = 32 + padded.length;
        return ByteBuffer.allocate(28 + 28 + 12 + block).order(order)
            .putInt(0x0a0d0d0a).putInt(28).putInt(0x1a2b3c4d).putShort((short) 1).putShort((short) 0).putLong(-1)
            .putInt(28)
            .putInt(1).putInt(28).putShort((short) linkType).putShort((short) 0).putInt(0).putShort((short) 9)
            .putShort((short) 1).put(new byte[] {(byte) 0x8a, 0, 0, 0}).putInt(28)
            .putInt(0x777).putInt(12).putInt(12)
            .putInt(6).putInt(block).putInt(0).putInt(0).putInt(3584).putInt(packet.length).putInt(packet.length)
            .put(padded).putInt(block).array();
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(file)) {
            zip.write(plain);
        }
        return file.toByteArray();
    }

    private static byte[] concat(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
    }
}
