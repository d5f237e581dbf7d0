package org.oko.firewall.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.firewall.core.Wire.INSIDE;
import static org.oko.firewall.core.Wire.OUTSIDE;
import static org.oko.packet.PacketBuilder.icmp;
import static org.oko.packet.PacketBuilder.udp;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.firewall.core.Wire.Tcp;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;

class DatagramTrackingTest {
    private static final String NO_DNS = Policies.drop("no-dns", "'udp': {'destination-port': {'port': 53}}");
    private static final byte[] PADDING = {1, 4, 0, 0, 0, 0};

    private final Wire wire = Wire.insideOpens("");

    @Test
    void anAnswerPassesForThirtySecondsAndAStreamForTwoMinutes() {
        PacketBuilder answer = udp(OUTSIDE, 53, INSIDE, 4000);
        assertThat(wire.send(answer)).isEqualTo("deny default-action");
        wire.send(udp(INSIDE, 4000, OUTSIDE, 53));
        assertThat(wire.states()).containsExactly("unreplied");
        assertThat(wire.send(answer)).isEqualTo("allow established");
        wire.advance(31);
        assertThat(wire.send(answer)).startsWith("deny");

        wire.send(udp(INSIDE, 4000, OUTSIDE, 53));
        wire.send(answer);
        wire.advance(3);
        wire.send(answer);
        wire.advance(119);
        assertThat(wire.states()).containsExactly("replied");
        wire.advance(2);
        assertThat(wire.send(answer)).startsWith("deny");
    }

    @Test
    void aPingLetsInOnlyItsOwnReplies() {
        wire.send(icmp(INSIDE, OUTSIDE, 8, 0).echo(2048, 1));
        assertThat(wire.send(icmp(OUTSIDE, INSIDE, 0, 0).echo(2048, 1))).isEqualTo("allow established");
        assertThat(wire.send(icmp(OUTSIDE, INSIDE, 0, 0).echo(2049, 1))).startsWith("deny");
        assertThat(wire.send(icmp(OUTSIDE, INSIDE, 8, 0).echo(2048, 1))).startsWith("deny");
        assertThat(wire.connections().getFirst().flow()).hasToString("icmp 10.0.0.1 > 198.51.100.1 type 8");
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1, 203.0.113.9, 3, 4", "fd00::1, 2001:db8::1, 2001:db8:9::9, 2, 0"})
    void fragmentationNeededFromARouterIsRelated(String client, String server, String router, int type, int code) {
        Tcp tcp = wire.tcp(client, 4000, server, 80);
        byte[] big = tcp.segment(0, Headers.ACK).payload(1400).build();
        PacketBuilder error = icmp(router, client, type, code).icmpRest(1280).quoting(Arrays.copyOf(big, 100));
        assertThat(wire.send(error)).isEqualTo("deny unrelated");
        tcp.open();
        assertThat(wire.send(error)).isEqualTo("allow related");
        assertThat(wire.send(icmp(router, server, type, code).quoting(big))).isEqualTo("deny unrelated");
    }

    @Test
    void arpAndNeighbourDiscoveryPassUnlessThePolicySaysOtherwise() {
        Wire closed = new Wire(Policies.policy("", Policies.drop("all", "")));
        Wire sealed = new Wire(Policies.policy("'link': {'arp': 'drop', 'neighbour-discovery': 'drop', "
            + "'ethertype': [35020]}"));
        assertThat(closed.send(1, ethernet(0x0806))).isEqualTo("allow arp");
        assertThat(sealed.send(1, ethernet(0x0806))).isEqualTo("deny not-ip");
        assertThat(closed.send(1, ethernet(0x88cc))).isEqualTo("deny not-ip");
        assertThat(sealed.send(1, ethernet(0x88cc))).isEqualTo("allow ethertype");
        for (int type = 132; type <= 137; type++) {
            PacketBuilder packet = icmp("fe80::1", "ff02::1", type, 0);
            assertThat(closed.send(packet))
                .isEqualTo(type == 132 || type == 137 ? "deny rule all" : "allow neighbour-discovery");
            assertThat(sealed.send(packet)).startsWith("deny");
        }
    }

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1", "fd00::1, 2001:db8::1"})
    void fragmentsFollowTheirFirstAndAreNoWayAroundARule(String from, String to) {
        Wire open = new Wire(Policies.policy("'default-action': 'accept'", NO_DNS));
        PacketBuilder rest = udp(from, 0, to, 0).id(7).fragment(32, false).payload(16);
        assertThat(open.send(udp(from, 4000, to, 53).id(7).fragment(0, true).payload(24)))
            .isEqualTo("deny rule no-dns");
        assertThat(open.send(rest)).isEqualTo("deny fragment");
        assertThat(open.send(udp(from, 4000, to, 54).id(7).fragment(0, true).payload(24))).startsWith("allow");
        assertThat(open.send(rest.fragment(32, true))).isEqualTo("allow later-fragment");
        assertThat(open.send(rest.fragment(8, false))).as("overlapping").isEqualTo("deny fragment");
        assertThat(open.send(rest.fragment(32, false).id(8))).isEqualTo("deny held");
        open.advance(31);
        assertThat(open.send(rest.id(7))).isEqualTo("deny held");

        Wire none = new Wire(Policies.policy("'default-action': 'accept', 'tracking': {'fragments': 'drop'}"));
        assertThat(none.send(udp(from, 4000, to, 54).fragment(0, true).payload(24))).isEqualTo("deny fragment");
    }

    @Test
    void aFirstFragmentMustHoldTheWholeTcpHeader() {
        byte[] frame = Arrays.copyOf(wire.outbound(4000).segment(0, Headers.SYN).fragment(0, true).build(), 42);
        Bytes.put16(frame, 16, 28);
        assertThat(wire.send(1, frame)).isEqualTo("deny malformed");
    }

    @Test
    void extensionHeadersAndTagsAreNoWayAroundARule() {
        Wire open = new Wire(Policies.policy("'default-action': 'accept'", NO_DNS));
        for (int layers = 0; layers < 12; layers++) {
            for (int port = 53; port <= 54; port++) {
                PacketBuilder extended = udp("fd00::1", 4000, "2001:db8::1", port);
                PacketBuilder tagged = udp(INSIDE, 4000, OUTSIDE, port);
                for (int layer = 0; layer < layers; layer++) {
                    extended.extension(layer == 0 ? 0 : 60, PADDING);
                    tagged.vlan(5);
                }
                assertThat(open.send(extended)).startsWith(port == 54 && layers <= 4 ? "allow" : "deny");
                assertThat(open.send(tagged)).startsWith(port == 54 && layers <= 2 ? "allow" : "deny");
            }
        }
        assertThat(Wire.insideOpens("'extension-headers': 'drop'")
            .send(udp("fd00::1", 4000, "2001:db8::1", 54).extension(60, PADDING))).isEqualTo("deny extension-header");
    }

    @Test
    void anIpv6PacketWithMappedAddressesCannotRideAnIpv4Connection() {
        wire.send(udp(INSIDE, 4000, OUTSIDE, 53));
        byte[] frame = udp("2001:db8::1", 53, "fd00::1", 4000).build();
        System.arraycopy(IpAddress.parse(OUTSIDE).mappedBytes(), 0, frame, 22, 16);
        System.arraycopy(IpAddress.parse(INSIDE).mappedBytes(), 0, frame, 38, 16);
        assertThat(wire.send(1, frame)).isEqualTo("deny malformed");
    }

    @Test
    void noDamagedFrameReachesADeniedPort() {
        Wire open = new Wire(Policies.policy("'default-action': 'accept'", NO_DNS));
        Random random = new Random(53);
        byte[][] samples = {
            udp(INSIDE, 4000, OUTSIDE, 53).ipOptions(new byte[] {1, 1, 1, 1}).vlan(3).payload(20).build(),
            udp("fd00::1", 4000, "2001:db8::1", 53).extension(0, PADDING).extension(60, PADDING).payload(20).build(),
            udp("fd00::1", 4000, "2001:db8::1", 53).fragment(0, true).payload(24).build(),
        };
        int passed = 0;
        for (int round = 0; round < 30_000; round++) {
            byte[] sample = samples[round % samples.length];
            byte[] frame = Arrays.copyOf(sample, round % 5 == 0 ? random.nextInt(1, sample.length) : sample.length);
            for (int flips = random.nextInt(4); flips > 0; flips--) {
                frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(8));
            }
            if (open.send(1, frame).startsWith("allow")) {
                Headers seen = new Headers().parse(frame);
                assertThat(seen.isUdp() && seen.destinationPort() == 53).as(Arrays.toString(frame)).isFalse();
                passed++;
            }
        }
        assertThat(passed).isGreaterThan(300);
    }

    private static byte[] ethernet(int type) {
        byte[] frame = new byte[60];
        Bytes.put16(frame, 12, type);
        return frame;
    }
}
