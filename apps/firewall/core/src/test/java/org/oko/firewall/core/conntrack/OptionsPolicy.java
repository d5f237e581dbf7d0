package org.oko.firewall.core.conntrack;

import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.drop;
import static org.oko.firewall.core.Policies.rule;

import org.oko.firewall.core.Policies;
import org.oko.firewall.core.policy.Policy;

/** Policies with traits and lists of ports, and with limits and rejects, for us and for nftables. */
final class OptionsPolicy {
    /** Only a SYN is TCP's opening packet. A router lowers the TTL before its rules see it. */
    static final String NFT_TRAITS = """
        ct state new tcp flags & syn == 0 accept
        ip ttl < 39 drop
        ip6 hoplimit 249-255 drop
        ip dscp 5 drop
        ip6 dscp 5 drop
        tcp flags & (syn | ecn | cwr) == syn tcp dport { 80, 443, 1000-15000 } ct state new accept
        ip length <= 70 ip protocol { udp, icmp } ct state new accept
        ip6 length 20-90 meta l4proto udp ct state new accept""";

    /** Nothing refills within a test. */
    static final String NFT_LIMITS = """
        udp dport 1 limit rate 1/hour burst 40 packets accept
        udp dport 2 meter each4 { ip saddr limit rate 1/hour burst 5 packets } accept
        tcp dport 3 ct state new ct count 25 accept
        tcp dport 4 ct state new meter held4 { ip saddr ct count 3 } accept
        udp dport 5 ct state new meter flows4 { ip saddr ct count 3 } accept
        tcp dport 6 ct state new reject with tcp reset
        udp dport 6 reject""";

    private OptionsPolicy() {
    }

    static Policy traits() {
        return Policies.policy(Policies.NO_PICK_UP
                + ", 'port-set': [{'name': 'web', 'ports': [80, 443, '1000-15000']}]",
            drop("near", "'ipv4': {'max-ttl': 39}"), drop("far", "'ipv6': {'min-ttl': 250}"),
            drop("class4", "'ipv4': {'dscp': 5}"), drop("class6", "'ipv6': {'dscp': 5}"),
            accept("web", "'tcp': {'flags': 'syn', 'flags-clear': 'ece cwr', 'destination-port': {'port-set': 'web'}}"),
            accept("udp4", "'ipv4': {'max-length': 70}, 'udp': {}"),
            accept("icmp4", "'ipv4': {'max-length': 70}, 'icmp': {}"),
            accept("udp6", "'ipv6': {'min-length': 20, 'max-length': 90}, 'udp': {}"));
    }

    static Policy limits() {
        return Policies.policy(Policies.NO_PICK_UP,
            rule("1", to("udp", 1), "'accept', 'limit': {'rate': 1, 'per': 'hour', 'burst': 40}"),
            rule("2", to("udp", 2), "'accept', 'limit-per-source': {'rate': 1, 'per': 'hour', 'burst': 5}"),
            rule("3", to("tcp", 3), "'accept', 'limit': {'connections': 25}"),
            rule("4", to("tcp", 4), "'accept', 'limit-per-source': {'connections': 3}"),
            rule("5", to("udp", 5), "'accept', 'limit-per-source': {'connections': 3}"),
            rule("6t", to("tcp", 6), "'reject'"), rule("6u", to("udp", 6), "'reject'"));
    }

    private static String to(String protocol, int port) {
        return "'" + protocol + "': {'destination-port': {'port': " + port + "}}";
    }
}
