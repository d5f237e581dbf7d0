package org.oko.firewall.core.conntrack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.firewall.core.OfflineFirewall;
import org.oko.firewall.core.Policies;
import org.oko.firewall.core.Replay;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;

/** Linux reassembles a datagram and judges it once. Here each of its fragments must get that verdict. */
class ReassemblyTest {
    private static final int DATAGRAMS = 1000;
    private static final int PIECE = 1232;

    private final Random random = new Random(15);

    @ParameterizedTest
    @CsvSource({"10.0.0.1, 198.51.100.1", "fd00::1, 2001:db8::1"})
    void fragmentsInAnyOrderGetTheVerdictThatConntrackGivesTheirDatagram(String inside, String outside) {
        assumeTrue(new UnixSystem().getUid() == 0, "a network namespace needs root");
        List<Boolean> ours = new ArrayList<>();
        Replay replay = new Replay(new OfflineFirewall(Policies.policy("", Policies.INSIDE_OPENS), () -> 1), () -> 1,
            (verdict, number) -> ours.add(verdict.allowed()));
        int passed = 0;
        try (Namespace router = new Namespace(1500, 64)) {
            router.run("""
                nft -f -
                cd /proc/sys/net
                echo 1 | tee ipv4/ip_forward ipv6/conf/all/forwarding
                echo 0 | tee ipv4/conf/*/rp_filter netfilter/nf_conntrack_checksum
                """, """
                table inet peer {
                    chain out { type filter hook output priority -400; policy drop; }
                    chain through {
                        type filter hook forward priority 0; policy drop;
                        ct state established accept
                        ip saddr 10.0.0.0/8 accept
                        ip6 saddr fd00::/16 accept
                    }
                }
                """);
            for (int number = 0; number < DATAGRAMS; number++) {
                int port = 1000 + random.nextInt(DATAGRAMS / 2);
                // Few ids, so that denied datagrams reuse those of allowed ones.
                List<byte[]> fragments = shuffled(random.nextBoolean() ? PacketBuilder.udp(inside, port, outside, 53)
                    : PacketBuilder.udp(outside, 53, inside, port), random.nextInt(4));
                ours.clear();
                for (int at = 0; at < fragments.size(); at++) {
                    byte[] frame = fragments.get(at);
                    replay.judge(at, 1, frame, 0, frame.length);
                    router.send(Arrays.copyOfRange(frame, Headers.ETHERNET_LENGTH, frame.length));
                }
                boolean linux = false;
                while (router.receive() != null) {
                    linux = true;
                }
                assertThat(ours).as("datagram %d", number).hasSameSizeAs(fragments).containsOnly(linux);
                passed += linux ? 1 : 0;
            }
        }
        assertThat(passed).isBetween(DATAGRAMS * 55 / 100, DATAGRAMS * 85 / 100);
    }

    private List<byte[]> shuffled(PacketBuilder datagram, int id) {
        int length = PIECE + 1 + random.nextInt(5 * PIECE);
        byte[] first = datagram.id(id).fragment(0, true).payload(PIECE - 8).build();
        Bytes.put16(first, first.length - PIECE + 4, length);
        List<byte[]> fragments = new ArrayList<>(List.of(first));
        for (int at = PIECE; at < length; at += PIECE) {
            fragments.add(datagram.fragment(at, at + PIECE < length).payload(Math.min(PIECE, length - at)).build());
        }
        Collections.shuffle(fragments, random);
        return fragments;
    }
}
