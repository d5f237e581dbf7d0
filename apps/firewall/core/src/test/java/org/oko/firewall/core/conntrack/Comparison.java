package org.oko.firewall.core.conntrack;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.oko.firewall.core.OfflineFirewall;
import org.oko.firewall.core.Policies;
import org.oko.firewall.core.policy.Policy;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;

/** Gives each frame to a Linux router with conntrack and to our firewall, under one policy, and keeps the score. */
final class Comparison implements AutoCloseable {
    private static final int SHOWN = 3;
    private static final int HISTORY = 48;
    private static final int ETHERNET = 14;
    private static final byte[] NOTHING = {};

    /** A policy, written for both. */
    enum Rules {
        ANY_SIDE(Policies.example("stateful.json"), false, """
            meta l4proto { tcp, udp } ct state new accept
            icmp type echo-request ct state new accept
            icmpv6 type echo-request ct state new accept"""),
        INSIDE(Policies.policy(Policies.NO_PICK_UP, Policies.INSIDE_OPENS), false, """
            ip saddr 10.0.0.0/8 ct state new accept
            ip6 saddr fd00::/16 ct state new accept"""),
        /** Linux has no budget for pick-up, and ours grows with the table. */
        INSIDE_WITH_PICK_UP(Policies.policy("'tracking': {'pick-up-seconds': 3600, 'max-connections': 4000000}",
            Policies.INSIDE_OPENS), true, INSIDE.nftables),
        SETS(SetsPolicy.ours(), false, SetsPolicy.nftables()),
        TRAITS(OptionsPolicy.traits(), false, OptionsPolicy.NFT_TRAITS),
        LIMITS(OptionsPolicy.limits(), false, OptionsPolicy.NFT_LIMITS);

        private final Policy policy;
        private final boolean pickUp;
        private final String nftables;

        Rules(Policy policy, boolean pickUp, String nftables) {
            this.policy = policy;
            this.pickUp = pickUp;
            this.nftables = nftables;
        }
    }

    private record Judged(byte[] frame, String reason) {
    }

    private final Namespace router = new Namespace(65_535, 1500);
    private final OfflineFirewall firewall;
    private final Headers headers = new Headers();
    private final List<Judged> history = new ArrayList<>();
    private final Map<String, Integer> reasons = new TreeMap<>();
    private final StringBuilder examples = new StringBuilder();
    private int packets;
    private int shown;
    private int lastDifference = -2 * HISTORY;
    private int denied;
    private int onlyOurs;
    private int onlyLinux;
    private boolean answers;

    Comparison(Rules rules) {
        this(rules, rules.policy);
    }

    /** With a policy that has the same rules, and other settings. */
    Comparison(Rules rules, Policy policy) {
        firewall = new OfflineFirewall(policy, System::nanoTime);
        router.run("""
            nft -f -
            cd /proc/sys/net
            echo 1 > ipv4/ip_forward
            echo 1 > ipv6/conf/all/forwarding
            for name in all wire; do
                echo 0 > ipv4/conf/$name/rp_filter
                echo 0 > ipv4/conf/$name/send_redirects
                echo 1 > ipv4/conf/$name/route_localnet
            done
            echo 0 > netfilter/nf_conntrack_checksum
            echo PICK_UP > netfilter/nf_conntrack_tcp_loose
            """.replace("PICK_UP", rules.pickUp ? "1" : "0"), """
            table inet peer {
                chain out { type filter hook output priority -400; policy drop; }
                chain through {
                    type filter hook forward priority 0; policy drop;
                    ct state established,related accept
                    RULES
                }
            }
            """.replace("RULES", rules.nftables));
    }

    /** Returns Linux's verdict. */
    boolean offer(byte[] frame) {
        OfflineFirewall.Verdict ours = firewall.judge(frame);
        router.send(routable(frame));
        boolean linux = router.receive() != null;
        packets++;
        denied += linux ? 0 : 1;
        reasons.merge(ours.reason(), 1, Integer::sum);
        history.add(new Judged(frame, ours.reason()));
        if (history.size() > HISTORY) {
            history.removeFirst();
        }
        if (linux != ours.allowed()) {
            onlyLinux += linux ? 1 : 0;
            onlyOurs += linux ? 0 : 1;
            // One difference drags the rest of its conversation along, so only the first says anything.
            if (packets - lastDifference > 2 * HISTORY && shown++ < SHOWN) {
                history.forEach(old -> examples.append(describe(old.frame)).append(" " + old.reason + "\n"));
                examples.append("  ^ Linux ").append(linux ? "passed" : "dropped").append(", ").append(ours)
                    .append("\n\n");
            }
            lastDifference = packets;
        }
        return linux;
    }

    /** The IP packets that we and Linux send back for a frame that neither passes. */
    List<byte[]> answersTo(byte[] frame) {
        if (!answers) {
            answers = true;
            router.run("""
                ip address add 203.0.113.1/32 dev wire
                ip address add 2001:db8:ffff::1/128 dev wire nodad
                echo 0 | tee /proc/sys/net/ipv4/icmp_ratemask /proc/sys/net/ipv6/icmp/ratelimit
                nft chain inet peer out '{ policy accept; }'
                """, "");
        }
        firewall.judge(frame);
        router.send(routable(frame));
        return List.of(firewall.answer().map(ours -> Arrays.copyOfRange(ours, ETHERNET, ours.length))
            .orElse(NOTHING), Objects.requireNonNullElse(router.receive(), NOTHING));
    }

    /** Whether a router would forward the frame at all. */
    static boolean isRoutable(Headers frame) {
        if (!frame.isIp()) {
            return false;
        }
        int from = frame.source().bytes()[0] & 0xff;
        int to = frame.destination().bytes()[0] & 0xff;
        return from != 0 && to != 0 && Math.max(from, to) < (frame.ipVersion() == 4 ? 224 : 0xfe);
    }

    OfflineFirewall firewall() {
        return firewall;
    }

    String conntrackTable() {
        return router.run("conntrack -L -f ipv4 2>/dev/null", "");
    }

    long evictedByLinux() {
        return Pattern.compile("early_drop=(\\d+)").matcher(router.run("conntrack -S", "")).results()
            .mapToLong(cpu -> Long.parseLong(cpu.group(1))).sum();
    }

    int packets() {
        return packets;
    }

    int deniedByLinux() {
        return denied;
    }

    int passedOnlyByUs() {
        return onlyOurs;
    }

    int differences() {
        return onlyOurs + onlyLinux;
    }

    Map<String, Integer> reasons() {
        return reasons;
    }

    @Override
    public String toString() {
        return packets + " packets, " + denied + " denied by Linux, " + onlyOurs + " passed only by us, " + onlyLinux
            + " only by Linux; " + reasons + "\n" + examples;
    }

    @Override
    public void close() {
        router.close();
    }

    /** The IP packet, with a TTL and a header checksum that give the router no reason of its own to drop it. */
    private byte[] routable(byte[] frame) {
        byte[] packet = Arrays.copyOfRange(frame, headers.parse(frame).networkOffset(), frame.length);
        if (headers.ipVersion() == 6) {
            packet[7] = packet[7] >> 1 == 0 ? 64 : packet[7];
            return packet;
        }
        packet[8] = packet[8] >> 1 == 0 ? 64 : packet[8];
        Bytes.put16(packet, 10, 0);
        int sum = 0;
        for (int at = 0; at < (packet[0] & 15) * 4; at += 2) {
            sum += Bytes.u16(packet, at);
        }
        Bytes.put16(packet, 10, ~(sum % 0xffff));
        return packet;
    }

    private String describe(byte[] frame) {
        headers.parse(frame);
        if (!headers.isTcp()) {
            return headers.source() + " > " + headers.destination() + " protocol " + headers.protocol()
                + (headers.isIcmp() ? " type " + headers.icmpType() : "");
        }
        StringBuilder flags = new StringBuilder();
        for (int bit = 0; bit < 8; bit++) {
            flags.append((headers.tcpFlags() >> bit & 1) == 0 ? "" : "FSRPAUEC".charAt(bit));
        }
        return headers.sourcePort() + " " + flags + " seq " + headers.sequence() + " ack "
            + headers.acknowledgement() + " win " + headers.window() + " len " + headers.payloadLength() + " options "
            + HexFormat.of().formatHex(frame, headers.transportOffset() + 20, headers.payloadOffset());
    }
}
