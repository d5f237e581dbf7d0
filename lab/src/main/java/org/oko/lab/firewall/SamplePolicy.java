package org.oko.lab.firewall;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;

/**
 * A made-up policy of any size, for tests and benchmarks. Its rules pair 100 client and 70 server prefixes of four
 * lengths each with a port of their own; every tenth has a range of ports, and every fifth drops.
 */
public record SamplePolicy(List<Entry> entries) {
    private static final int CLIENTS = 100;
    private static final int SERVERS = 70;
    private static final int[] LENGTHS = {16, 24, 28, 32};
    private static final int FIRST_PORT = 1000;
    private static final int PORTS_A_RULE = 6;

    /** One rule. No two of a policy overlap. */
    public record Entry(int number, boolean accepts) {
        public IpPrefix source() {
            return new IpPrefix(IpAddress.v4(0x0a000101 + (number % CLIENTS << 16)), LENGTHS[number % CLIENTS % 4]);
        }

        public IpPrefix destination() {
            int server = number / 3 % SERVERS;
            return new IpPrefix(IpAddress.v4(0x64400101 + (server << 16)), LENGTHS[server % 4]);
        }

        public int port() {
            return FIRST_PORT + PORTS_A_RULE * number;
        }

        public Entry flipped() {
            return new Entry(number, !accepts);
        }

        /** A segment of a connection that this rule decides, from the client or from the server. */
        public PacketBuilder segment(int clientPort, boolean fromClient) {
            IpAddress client = source().last();
            IpAddress server = destination().last();
            return fromClient ? PacketBuilder.tcp(client, clientPort, server, port())
                : PacketBuilder.tcp(server, port(), client, clientPort);
        }

        /** The three segments that open such a connection. Both sides then go on from sequence number 1. */
        public List<byte[]> handshake(int clientPort) {
            return List.of(segment(clientPort, true).flags(Headers.SYN).seq(0).build(),
                segment(clientPort, false).flags(Headers.SYN | Headers.ACK).seq(0).ack(1).build(),
                ack(clientPort, true));
        }

        public byte[] ack(int clientPort, boolean fromClient) {
            return segment(clientPort, fromClient).seq(1).ack(1).build();
        }

        private String json() {
            String ports = number % 10 == 3
                ? "\"lower-port\":" + port() + ",\"upper-port\":" + (port() + PORTS_A_RULE - 1) : "\"port\":" + port();
            return """
                {"name":"r%d","matches":{"ipv4":{"source-ipv4-network":"%s","destination-ipv4-network":"%s"},\
                "tcp":{"destination-port":{%s}}},"actions":{"forwarding":"%s"}}"""
                .formatted(number, source(), destination(), ports, accepts ? "accept" : "drop");
        }
    }

    public SamplePolicy {
        entries = List.copyOf(entries);
    }

    public static SamplePolicy of(int rules) {
        return new SamplePolicy(IntStream.range(0, rules).mapToObj(rule -> new Entry(rule, rule % 5 != 4)).toList());
    }

    /** As RESTCONF takes it, without pick-up. */
    public String json(String name, String switchId) {
        return """
            {"oko-firewall:policy":[{"name":"%s","switch":["%s"],"tracking":{"pick-up-seconds":0},\
            "aces":{"ace":[%s]}}]}"""
            .formatted(name, switchId, entries.stream().map(Entry::json).collect(Collectors.joining(",")));
    }
}
