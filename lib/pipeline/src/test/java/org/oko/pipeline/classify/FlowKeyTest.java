package org.oko.pipeline.classify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Field;
import org.oko.pipeline.Match;

class FlowKeyTest {
    private static final byte[] TCP = PacketBuilder.tcp("10.1.2.3", 40_000, "192.0.2.200", 443)
        .macs(0x82aabbccddeeL, 0xf2aabbccdd01L).vlan(0xa007).trafficClass(0xb9).ipOptions(new byte[] {1, 1, 1, 0})
        .flags(0x92).build();
    private static final byte[] UDP6 = PacketBuilder.udp("2001:db8::1", 5, "fd00::ffff:2", 65_535).trafficClass(0xb9)
        .extension(0, new byte[6]).extension(60, new byte[14]).payload(8).build();

    private static long[] key(byte[] frame) {
        long[] key = FlowKey.create();
        FlowKey.extract(key, 3, frame, 0, frame.length);
        return key;
    }

    @Test
    void everyBitOfATaggedTcpFrameLandsWhereItsFieldSays() {
        Match all =
            Match.ANY.inPort(3).with(Field.ETH_SRC, 0x82aabbccddeeL).with(Field.ETH_DST, 0xf2aabbccdd01L).vlan(7)
            .with(Field.VLAN_PCP, 5).source(IpPrefix.parse("10.1.2.3/32")).destination(IpPrefix.parse("192.0.2.200/32"))
            .with(Field.IP_DSCP, 0x2e).with(Field.IP_ECN, 1).tcpFlags(0x92, 0xfff).sourcePort(40_000)
            .destinationPort(443).with(Field.IP_TTL, 64).with(Field.IP_LENGTH, 44);
        long[] expected = FlowKey.create();
        Arrays.setAll(expected, all::valueWord);
        assertThat(key(TCP)).isEqualTo(expected);
    }

    @Test
    void ipv6IsReadPastItsExtensionHeaders() {
        assertThat(Match.ANY.source(IpPrefix.parse("2001:db8::1/128")).destination(IpPrefix.parse("fd00::ffff:2/128"))
            .with(Field.IP_DSCP, 0x2e).fragment(false).udp().sourcePort(5).destinationPort(65_535).matches(key(UDP6)))
            .isTrue();
    }

    @Test
    void onlyTheFirstFragmentHasPorts() {
        for (String address : List.of("10.0.0.1", "fd00::1")) {
            PacketBuilder packet = PacketBuilder.udp(address, 5, address, 53).payload(16);
            long[] first = key(packet.fragment(0, true).build());
            long[] later = key(packet.fragment(64, false).build());
            assertThat(List.of(FlowKey.get(first, Field.IP_FRAG), FlowKey.get(first, Field.UDP_DST),
                FlowKey.get(later, Field.IP_FRAG), FlowKey.get(later, Field.UDP_DST))).containsExactly(1L, 53L, 3L, 0L);
        }
    }

    @Test
    void aCutOrMutatedFrameNeverDependsOnTheBytesAroundIt() {
        Random random = new Random(7);
        for (int round = 0; round < 50_000; round++) {
            byte[] whole = random.nextBoolean() ? TCP : UDP6;
            byte[] frame = Arrays.copyOf(whole, random.nextBoolean() ? whole.length : random.nextInt(1, whole.length));
            frame[random.nextInt(frame.length)] = (byte) random.nextInt();
            byte[] buffer = new byte[300];
            random.nextBytes(buffer);
            System.arraycopy(frame, 0, buffer, 9, frame.length);
            long[] embedded = FlowKey.create();
            FlowKey.extract(embedded, 3, buffer, 9, frame.length);
            assertThat(embedded).isEqualTo(key(frame));
        }
    }
}
