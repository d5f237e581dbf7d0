package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.SYN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;

/** Linux's BIG TCP: an offloaded packet that is too long for its IP length field has 0 there. */
class OversizedPacketsTest {
    private static final int HOP_BY_HOP = 0;
    private static final int BIG = 180_000;

    private final Wire wire = Wire.insideOpens("'extension-headers': 'drop'");

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1, false, 65496", "10.0.0.1, 198.51.100.1, false, 500000",
        "fd00::1, 2001:db8::1, false, 65516", "fd00::1, 2001:db8::1, true, 65508",
        "fd00::1, 2001:db8::1, true, 500000"})
    void aSegmentIsTrackedAtItsTrueLength(String client, String server, boolean jumbo, int bytes) {
        Tcp tcp = wire.tcp(client, 4000, server, 80).open();
        PacketBuilder segment = tcp.segment(0, ACK).payload(bytes);
        assertThat(wire.send(jumbo ? segment.extension(HOP_BY_HOP, jumbo(bytes)) : segment))
            .isEqualTo("allow established");
        long end = new Headers().parse(segment.build()).sequence() + bytes;
        assertThat(wire.send(tcp.segment(1, ACK).ack(end + 1))).isEqualTo("deny outside-window");
        assertThat(wire.send(tcp.segment(1, ACK).ack(end))).isEqualTo("allow established");
        assertThat((long) wire.connections().getFirst().leaves().get("bytes")).isGreaterThan(bytes);
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1, 0", "10.0.0.1, 198.51.100.1, 1400", "10.0.0.1, 198.51.100.1, 65495",
        "fd00::1, 2001:db8::1, 0", "fd00::1, 2001:db8::1, 1400", "fd00::1, 2001:db8::1, 65515"})
    void aZeroIsDeniedWhereTheLengthWouldHaveFitted(String client, String server, int bytes) {
        Tcp tcp = wire.tcp(client, 4000, server, 80).open();
        assertThat(wire.send(1, withoutLength(tcp.segment(0, ACK).payload(bytes)))).startsWith("deny");
        assertThat(wire.send(1, withoutLength(PacketBuilder.tcp(client, 4001, server, 80).flags(SYN).payload(bytes))))
            .startsWith("deny");
        assertThat(wire.send(1, withoutLength(PacketBuilder.udp(client, 4000, server, 53).payload(bytes))))
            .startsWith("deny");
        assertThat(wire.send(tcp.segment(0, ACK).payload(bytes))).isEqualTo("allow established");
    }

    @Test
    void aZeroGetsNothingPastTheRulesThatNeedNoTracker() {
        PacketBuilder solicitation = PacketBuilder.icmp("fe80::9", "ff02::1:ff00:1", 135, 0).ttl(255).payload(16);
        assertThat(wire.send(solicitation)).isEqualTo("allow neighbour-discovery");
        assertThat(wire.send(1, withoutLength(solicitation))).startsWith("deny");
    }

    @Test
    void onlyTheJumboHeaderOfAnOversizedPacketIsNoExtensionHeader() {
        Tcp tcp = wire.tcp("fd00::1", 4000, "2001:db8::1", 80).open();
        PacketBuilder small = tcp.segment(0, ACK).extension(HOP_BY_HOP, jumbo(100)).payload(100);
        assertThat(wire.send(small)).isEqualTo("deny extension-header");
        assertThat(wire.send(1, withoutLength(small))).isEqualTo("deny malformed");
        assertThat(wire.send(tcp.segment(0, ACK).extension(HOP_BY_HOP, new byte[6]).payload(BIG)))
            .isEqualTo("deny extension-header");
        assertThat(wire.send(tcp.segment(0, ACK).extension(HOP_BY_HOP, jumbo(BIG)).extension(60, new byte[6])
            .payload(BIG))).isEqualTo("deny extension-header");
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1", "fd00::1, 2001:db8::1"})
    void aTunnelsDatagramHasNoUdpLengthEither(String client, String server) {
        PacketBuilder datagram = PacketBuilder.udp(client, 4000, server, 4789).payload(BIG);
        assertThat(wire.send(datagram)).startsWith("allow rule out");
        assertThat(wire.send(datagram)).isEqualTo("allow established");
        byte[] small = datagram.payload(100).build();
        Bytes.put16(small, new Headers().parse(small).transportOffset() + 4, 0);
        assertThat(wire.send(1, small)).isEqualTo("deny malformed");
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1, false, 3, 4", "fd00::1, 2001:db8::1, false, 2, 0",
        "fd00::1, 2001:db8::1, true, 2, 0"})
    void pathMtuDiscoveryMayQuoteOne(String client, String server, boolean jumbo, int type, int code) {
        PacketBuilder segment = wire.tcp(client, 4000, server, 80).open().segment(0, ACK).payload(BIG);
        byte[] quoted = Arrays.copyOf((jumbo ? segment.extension(HOP_BY_HOP, jumbo(BIG)) : segment).build(), 500);
        assertThat(wire.send(PacketBuilder.icmp(server, client, type, code).quoting(quoted)))
            .isEqualTo("allow related");
    }

    private static byte[] jumbo(int payload) {
        return ByteBuffer.allocate(6).putShort((short) 0xc204).putInt(8 + 20 + payload).array();
    }

    private static byte[] withoutLength(PacketBuilder packet) {
        byte[] frame = packet.build();
        Headers headers = new Headers().parse(frame);
        Bytes.put16(frame, headers.networkOffset() + (headers.ipVersion() == 4 ? 2 : 4), 0);
        return frame;
    }
}
