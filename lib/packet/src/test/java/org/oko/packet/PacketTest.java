package org.oko.packet;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PacketTest {
    private static final List<byte[]> FRAMES = List.of(
        PacketBuilder.tcp("192.0.2.1", 40000, "192.0.2.2", 50000).vlan(7).flags(Headers.SYN).ipOptions(new byte[] {1})
            .options(new TcpOptions().mss(1400).nop().windowScale(7)).payload(new byte[] {1, 2, 3}).build(),
        PacketBuilder.tcp("2001:db8::1", 40000, "2001:db8::2", 50000).extension(0, new byte[6]).fragment(0, false)
            .payload(10).build(),
        PacketBuilder.udp("2001:db8::1", 40000, "2001:db8::2", 50000).payload(5).build(),
        PacketBuilder.icmp("192.0.2.1", "192.0.2.2", 8, 0).echo(1, 2).build(),
        PacketBuilder.icmp("2001:db8::1", "2001:db8::2", 128, 0).echo(1, 2).build());

    @Test
    void tsharkFindsTheFieldsAndGoodChecksumsInBuiltFrames(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("built.pcap");
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (byte[] frame : FRAMES) {
                writer.write(1_500_000_001L, frame);
            }
        }
        assertThat(Wireshark.fields(file, List.of("-o", "ip.check_checksum:TRUE", "-o", "tcp.check_checksum:TRUE",
            "-o", "udp.check_checksum:TRUE"), "frame.time_epoch", "vlan.id", "ip.checksum.status",
            "tcp.checksum.status", "udp.checksum.status", "icmp.checksum.status", "icmpv6.checksum.status", "tcp.len",
            "tcp.options.mss_val")).containsExactly("1.500000001,7,1,1,,,,3,1400", "1.500000001,,,1,,,,10,",
                "1.500000001,,,,1,,,,", "1.500000001,,1,,,1,,,", "1.500000001,,,,,,1,,");
    }

    @Test
    void ethernetPaddingIsNoPayload() {
        byte[] padded = Arrays.copyOf(PacketBuilder.tcp("192.0.2.1", 1, "192.0.2.2", 2).build(), 60);
        assertThat(new Headers().parse(padded).payloadLength()).isZero();
    }

    @Test
    void laterFragmentsHaveNoTransportHeader() {
        for (String address : List.of("192.0.2.1", "2001:db8::1")) {
            Headers headers = new Headers().parse(
                PacketBuilder.udp(address, 1, address, 2).fragment(1480, false).payload(40).build());
            assertThat(headers.isLaterFragment()).isTrue();
            assertThat(headers.protocol()).isEqualTo(Headers.UDP);
            assertThat(headers.isUdp()).isFalse();
        }
    }

    @Test
    void offsetsStayInsideDamagedFrames() {
        Random random = new Random(2);
        Headers headers = new Headers();
        for (int round = 0; round < 100_000; round++) {
            byte[] whole = FRAMES.get(round % FRAMES.size());
            byte[] frame = Arrays.copyOf(whole, 1 + random.nextInt(whole.length + 8));
            frame[random.nextInt(frame.length)] = (byte) random.nextInt();
            headers.parse(frame);
            assertThat(headers.payloadOffset() + headers.payloadLength()).isLessThanOrEqualTo(frame.length);
            assertThat(headers.payloadLength()).isNotNegative();
        }
    }
}
