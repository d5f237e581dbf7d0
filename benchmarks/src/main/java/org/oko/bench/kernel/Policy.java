package org.oko.bench.kernel;

import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The same 500 rules and the same signature, for our apps and for nftables. */
final class Policy {
    static final int RULES = 500;
    static final int IPERF_PORT = 5201;
    static final String SIGNATURE = "4:64:0:1460:mss*44,7:mss,sok,ts,nop,ws:df,id+:0";

    /** It tests the same options, though nftables cannot test their order or the quirks. */
    static final String NFT_DROP = """
        table netdev flood {
            chain ingress {
                type filter hook ingress device p1 priority 0;
                ip daddr 192.0.2.0/24 ip ttl <= 64 tcp flags & (syn | ack) == syn tcp window 64240 \
                    tcp option maxseg size 1460 tcp option sack-perm exists tcp option timestamp exists \
                    tcp option window count 7 drop
            }
        }
        """;

    private Policy() {
    }

    static String server(int rule) {
        return "192.0." + (2 + rule / 250) + "." + (1 + rule % 250);
    }

    static int port(int rule) {
        return 1000 + 3 * rule;
    }

    static String nftFirewall(String protocol) {
        return """
            table ip firewall {
                set allowed {
                    type ipv4_addr . inet_service
                    elements = { %s }
                }
                chain forward {
                    type filter hook forward priority 0; policy drop;
                    ct state established,related accept
                    ip daddr . %s dport @allowed accept
                }
            }
            """.formatted(eachRule(rule -> server(rule) + " . " + port(rule)), protocol);
    }

    static String okoFirewall(String protocol, String iperfServer) {
        return """
            {"oko-firewall:policy": [{"name": "bench", "switch": ["*"], "default-action": "drop",
              "tracking": {"pick-up-seconds": 0}, "aces": {"ace": [%s, %s]}}]}
            """.formatted(eachRule(rule -> accept("rule" + rule, server(rule), protocol, port(rule))),
                accept("iperf3", iperfServer, "tcp", IPERF_PORT));
    }

    private static String accept(String name, String server, String protocol, int port) {
        return """
            {"name": "%s", "actions": {"forwarding": "accept"}, "matches": {
              "ipv4": {"destination-ipv4-network": "%s/32"}, "%s": {"destination-port": {"port": %d}}}}
            """.formatted(name, server, protocol, port);
    }

    private static String eachRule(IntFunction<String> text) {
        return IntStream.range(0, RULES).mapToObj(text).collect(Collectors.joining(", "));
    }
}
