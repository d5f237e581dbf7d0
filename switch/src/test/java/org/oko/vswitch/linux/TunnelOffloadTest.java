package org.oko.vswitch.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.CWR;
import static org.oko.packet.Headers.FIN;
import static org.oko.packet.Headers.PSH;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.vswitch.jvm.Frame;

/** The segments must be the frames that a sender without offloads would have built. */
class TunnelOffloadTest {
    private static final int SEGMENT = 1001;

    enum Tunnel {
        IP_IN_IP, GRE_WITH_CHECKSUM, GENEVE_OVER_IPV6, TAGGED_VXLAN, MPLS;

        byte[] wrap(byte[] frame, int id) {
            byte[] packet = Arrays.copyOfRange(frame, Headers.ETHERNET_LENGTH, frame.length);
            return switch (this) {
                case IP_IN_IP -> outer(packet[0] >> 4 == 4 ? 4 : 41, id).payload(packet).build();
                case GRE_WITH_CHECKSUM -> {
                    byte[] gre = join("8000655800000000", frame);
                    Bytes.put16(gre, 4, ~sum(gre, 0, gre.length, 0));
                    yield outer(47, id).ipOptions(new byte[4]).payload(gre).build();
                }
                case GENEVE_OVER_IPV6 -> PacketBuilder.udp("2001:db8::1", 7, "2001:db8::2", 6081)
                    .payload(join("020065580000010001020301aabbccdd", frame)).build();
                case TAGGED_VXLAN -> PacketBuilder.udp("192.0.2.1", 7, "192.0.2.2", 4789).id(id).vlan(5)
                    .payload(join("0800000000000100", frame)).build();
                case MPLS -> join("0200000000020200000000018847000641ff", packet);
            };
        }

        private static PacketBuilder outer(int protocol, int id) {
            return PacketBuilder.ip(IpAddress.parse("192.0.2.1"), IpAddress.parse("192.0.2.2"), protocol).id(id);
        }
    }

    private final TunnelOffload offload = new TunnelOffload();
    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource
    void aPacketIsCutAsItsSenderWouldHaveCutIt(Tunnel tunnel) {
        for (PacketBuilder inner : List.of(PacketBuilder.tcp("10.0.0.1", 1, "10.0.0.2", 2).ipOptions(new byte[8]),
                PacketBuilder.tcp("fd00::1", 1, "fd00::2", 2).extension(60, new byte[6]).options(new byte[12]),
                PacketBuilder.udp("10.0.0.1", 1, "10.0.0.2", 2), PacketBuilder.udp("fd00::1", 1, "fd00::2", 2))) {
            for (int size : new int[] {0, SEGMENT, 3 * SEGMENT, 100_000}) {
                byte[] data = new byte[size];
                random.nextBytes(data);
                List<byte[]> expected = new ArrayList<>();
                for (int at = 0; at == 0 || at < size; at += SEGMENT) {
                    int end = Math.min(size, at + SEGMENT);
                    expected.add(tunnel.wrap(inner.id(at / SEGMENT).seq(0xffff_ff00L + at)
                        .flags(ACK | (at == 0 ? CWR : 0) | (end == size ? FIN | PSH : 0))
                        .payload(Arrays.copyOfRange(data, at, end)).build(), 9 + at / SEGMENT));
                }
                byte[] whole = inner.id(0).seq(0xffff_ff00L).flags(ACK | CWR | FIN | PSH).payload(data).build();
                List<byte[]> wire = new ArrayList<>();
                assertThat(offload.finish(offloaded(whole, tunnel.wrap(whole, 9), size > SEGMENT),
                    piece -> wire.add(Arrays.copyOf(piece.data(), piece.length())))).isTrue();
                assertThat(wire).containsExactlyElementsOf(expected);
            }
        }
    }

    @Test
    void aPacketOutsideATunnelIsLeftToLinux() {
        byte[] plain = PacketBuilder.tcp("fd00::1", 1, "fd00::2", 2).vlan(3).payload(5000).build();
        assertThat(offload.finish(offloaded(plain, plain, true), piece -> { })).isFalse();
    }

    @Test
    void damagedHeadersNeverMakeASegmentLongerThanItsPacket() {
        byte[] inner = PacketBuilder.tcp("10.0.0.1", 1, "10.0.0.2", 2).payload(1500).build();
        for (int round = 0; round < 20_000; round++) {
            Tunnel tunnel = Tunnel.values()[round % Tunnel.values().length];
            Frame frame = offloaded(inner, tunnel.wrap(inner, 0), true);
            for (int damage = random.nextInt(4); damage >= 0; damage--) {
                frame.data()[random.nextInt(150)] = (byte) random.nextInt();
            }
            offload.finish(frame, piece -> assertThat(piece.length()).isLessThanOrEqualTo(frame.length()));
        }
    }

    /** As a packet socket gives it: after an offload header, with the sum of the pseudo-header for a checksum. */
    private static Frame offloaded(byte[] inner, byte[] frame, boolean segmented) {
        Headers headers = new Headers().parse(inner);
        int rest = inner.length - headers.transportOffset();
        int field = headers.isTcp() ? 16 : 6;
        byte[] bytes = ByteBuffer.allocate(Frame.OFFLOAD_HEADER + frame.length).order(ByteOrder.nativeOrder())
            .put((byte) 1).put((byte) (segmented ? 1 : 0)).putShort((short) 0).putShort((short) SEGMENT)
            .putShort((short) (frame.length - rest)).putShort((short) field).put(frame).array();
        Bytes.put16(bytes, bytes.length - rest + field, sum(inner, headers.sourceOffset(),
            headers.destinationOffset() + headers.addressLength(), headers.protocol() + rest));
        return new Frame().set(1, bytes, Frame.OFFLOAD_HEADER, frame.length, true);
    }

    private static int sum(byte[] bytes, int from, int to, long initial) {
        long sum = initial;
        for (int at = from; at < to; at++) {
            sum += (bytes[at] & 0xff) * ((at - from) % 2 == 0 ? 256L : 1L);
        }
        return (int) ((sum - 1) % 0xffff + 1);
    }

    private static byte[] join(String hex, byte[] rest) {
        return ByteBuffer.allocate(hex.length() / 2 + rest.length).put(HexFormat.of().parseHex(hex)).put(rest).array();
    }
}
