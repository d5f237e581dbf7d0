package org.oko.firewall.core;

import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.FIN;
import static org.oko.packet.Headers.SYN;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.oko.firewall.core.policy.Policy;
import org.oko.firewall.core.state.Connection;
import org.oko.packet.PacketBuilder;

/** A firewall with a clock that the test moves. Verdicts read "allow REASON" or "deny REASON". */
public final class Wire {
    public static final String INSIDE = "10.0.0.1";
    public static final String OUTSIDE = "198.51.100.1";

    private final OfflineFirewall firewall;
    private long now = 1_700_000_000_000_000_000L;

    /** The two ends of one TCP connection. */
    public static final class Tcp {
        private final String[] hosts;
        private final int[] ports;
        private final long[] next = {1_000_000, 3_000_000_000L};
        private final Function<PacketBuilder, String> wire;

        public Tcp(Function<PacketBuilder, String> wire, String client, int clientPort, String server, int serverPort) {
            this.wire = wire;
            hosts = new String[] {client, server};
            ports = new int[] {clientPort, serverPort};
        }

        /** The next segment of the client (0) or the server (1), not yet sent. */
        public PacketBuilder segment(int side, int flags) {
            return PacketBuilder.tcp(hosts[side], ports[side], hosts[1 - side], ports[1 - side]).flags(flags)
                .seq(next[side]).ack((flags & ACK) == 0 ? 0 : next[1 - side]).window(10_000);
        }

        public String client(int flags) {
            return send(0, flags);
        }

        public String server(int flags) {
            return send(1, flags);
        }

        public List<String> handshake() {
            return List.of(client(SYN), server(SYN | ACK), client(ACK));
        }

        public Tcp open() {
            List<String> verdicts = handshake();
            if (verdicts.stream().anyMatch(verdict -> verdict.startsWith("deny"))) {
                throw new AssertionError("The handshake got " + verdicts);
            }
            return this;
        }

        public List<String> close() {
            return List.of(client(FIN | ACK), server(FIN | ACK), client(ACK));
        }

        private String send(int side, int flags) {
            String verdict = wire.apply(segment(side, flags));
            next[side] += (flags & (SYN | FIN)) == 0 ? 0 : 1;
            return verdict;
        }
    }

    public Wire(Policy policy) {
        firewall = new OfflineFirewall(policy, () -> now);
    }

    /** Under a policy that lets only the inside open, with these members of "tracking". */
    public static Wire insideOpens(String tracking) {
        return new Wire(Policies.policy("'tracking': {" + (tracking.contains("pick-up") ? "" : "'pick-up-seconds': 0"
            + (tracking.isEmpty() ? "" : ", ")) + tracking + "}", Policies.INSIDE_OPENS));
    }

    public OfflineFirewall firewall() {
        return firewall;
    }

    public void advance(long seconds) {
        now += seconds * 1_000_000_000L;
    }

    public long millis() {
        return now / 1_000_000;
    }

    public String send(PacketBuilder packet) {
        return send(1, packet.build());
    }

    public String send(int port, byte[] frame) {
        OfflineFirewall.Verdict verdict = firewall.judge(port, frame, 0, frame.length);
        return (verdict.allowed() ? "allow " : "deny ") + verdict.reason();
    }

    public Tcp tcp(String client, int clientPort, String server, int serverPort) {
        return new Tcp(this::send, client, clientPort, server, serverPort);
    }

    public Tcp outbound(int clientPort) {
        return tcp(INSIDE, clientPort, OUTSIDE, 80);
    }

    public List<Connection> connections() {
        List<Connection> all = new ArrayList<>();
        firewall.zones().forEach(zone -> zone.forEach(all::add).join());
        return all;
    }

    public List<String> states() {
        return connections().stream().map(Connection::state).toList();
    }
}
