package org.oko.bench.kernel;

import static org.oko.bench.kernel.Contender.CLIENT;
import static org.oko.bench.kernel.Contender.SERVER;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.bench.Run;
import org.oko.bench.vswitch.XdpFlood;
import org.oko.packet.Headers;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Wait;

/** How many connections a second the kernel datapath opens, beside a bridge with conntrack. */
public final class KernelConnections {
    private static final String FIREWALL = "oko-firewall:firewall/policy=bench";
    private static final String UNIT = "connections/s";
    /** The connections of all rounds together fit the 262,144 that either side tracks. */
    private static final int SYNS = 400 * XdpFlood.COPIES;
    private static final int ROUNDS = 15;

    private KernelConnections() {
    }

    public static void measure(Run run) throws IOException, InterruptedException {
        run.progress("New connections on the kernel datapath");
        List<byte[]> syns = IntStream.range(0, Policy.RULES).mapToObj(rule -> syn(rule, Policy.port(rule))).toList();
        try (Contender xdp = new Contender(); Contender tc = new Contender(); Contender linux = new Contender()) {
            xdp.polling().kernel(run.controller(), "--xdp");
            tc.polling().kernel(run.controller());
            linux.polling().bridge().netfilter(true).nftables(Policy.nftFirewall("tcp"));
            linux.ignoringChecksums();
            run.controller().restconf().put(FIREWALL, Policy.okoFirewall("tcp", tc.serverAddress()));
            for (Contender contender : List.of(xdp, tc, linux)) {
                contender.randomSources();
                Wait.until("the policy", Duration.ofMinutes(2),
                    () -> contender.blocks(syn(0, 9)) && !contender.blocks(syns.getLast()));
            }
            double[] rates =
                Contender.medians(ROUNDS, contender -> 1e9 / contender.forwardNanos(syns, SYNS), xdp, tc, linux);
            run.atLeast("new connections at XDP against the bridge with conntrack", rates[0], rates[2], UNIT, 2);
            run.atLeast("new connections at TC against the bridge with conntrack", rates[1], rates[2], UNIT, 2);
        } finally {
            run.controller().restconf().delete(FIREWALL);
        }
    }

    private static byte[] syn(int rule, int port) {
        return PacketBuilder.tcp("198.51.100.1", 40_000, Policy.server(rule), port).macs(CLIENT, SERVER)
            .flags(Headers.SYN).build();
    }
}
