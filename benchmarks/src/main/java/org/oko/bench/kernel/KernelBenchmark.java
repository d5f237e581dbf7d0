package org.oko.bench.kernel;

import static org.oko.bench.kernel.Contender.CLIENT;
import static org.oko.bench.kernel.Contender.SERVER;
import static org.oko.bench.kernel.Contender.medians;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.lab.AppStates;
import org.oko.packet.PacketBuilder;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/** The apps configure our switches through a real controller. The contenders take turns, so drift hits all alike. */
public final class KernelBenchmark implements Benchmark {
    private static final String UNIT = "packets/s";
    private static final String SERVICE = "oko-anti-ddos:anti-ddos/service=bench";
    private static final String FIREWALL = "oko-firewall:firewall/policy=bench";
    private static final String DAPPER = "oko-dapper:dapper";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final byte[] OPTIONS = {2, 4, 5, (byte) 180, 4, 2, 8, 10, 0, 0, 0, 1, 0, 0, 0, 0, 1, 3, 3, 7};

    @Override
    public void run(Run run) throws IOException, InterruptedException {
        Controller controller = run.controller();
        Restconf restconf = controller.restconf();
        try (Contender xdp = new Contender(); Contender tc = new Contender(); Contender linux = new Contender()) {
            xdp.polling().kernel(controller, "--xdp");
            tc.kernel(controller);
            linux.bridge();
            throughput(run, restconf, tc, linux);
            restconf.delete(DAPPER);
            flood(run, restconf, xdp, tc.polling(), linux.polling());
            restconf.delete(SERVICE);
            firewall(run, xdp, tc, linux);
        } finally {
            List.of(SERVICE, FIREWALL, DAPPER).forEach(restconf::delete);
        }
    }

    /** It comes first, while the interfaces still have their default offloads. */
    private static void throughput(Run run, Restconf restconf, Contender tc, Contender linux)
            throws IOException, InterruptedException {
        run.progress("Measuring iperf3 through all three apps");
        restconf.put(SERVICE, """
            {"service": [{"name": "bench", "prefix": ["192.0.2.0/24", "%s/32"], "mode": "monitor"}]}
            """.formatted(tc.serverAddress()));
        restconf.put(FIREWALL, Policy.okoFirewall("udp", tc.serverAddress()));
        restconf.put(DAPPER, "{\"oko-dapper:dapper\": {}}");
        for (String state : AppStates.ALL) {
            Wait.until("the switch to be active in " + state, PATIENCE,
                () -> AppStates.inForce(restconf, state, tc.switchId()));
        }
        double[] rates = medians(run.quick() ? 3 : 11, Contender::iperf3, tc, linux);
        run.atLeast("iperf3 through three apps at TC against the bridge", rates[0], rates[1], "Gbit/s", 0.9);
    }

    private static void flood(Run run, Restconf restconf, Contender xdp, Contender tc, Contender linux)
            throws IOException, InterruptedException {
        run.progress("Measuring drops by signature");
        List<byte[]> syns = IntStream.range(0, Policy.RULES).mapToObj(flow -> PacketBuilder
            .tcp(client(flow), 40_000 + flow, "192.0.2.1", 80).macs(CLIENT, SERVER).flags(0x02).seq(1 + flow).ttl(64)
            .id(1 + flow).dontFragment(true).window(64_240).options(OPTIONS).build()).toList();
        // Without the firewall, nothing but the signature stops these.
        restconf.delete(FIREWALL);
        for (Contender contender : List.of(xdp, tc, linux)) {
            Wait.until("the flood to pass", PATIENCE, () -> !contender.blocks(syns.getFirst()));
        }
        linux.nftables(Policy.NFT_DROP);
        restconf.rpc("oko-anti-ddos:add-mitigation",
            "{\"service\": \"bench\", \"signature\": \"" + Policy.SIGNATURE + "\"}");
        for (Contender contender : List.of(xdp, tc)) {
            Wait.until("the mitigation", PATIENCE, () -> contender.blocks(syns.getFirst()));
        }
        double[] rates = medians(rounds(run), contender -> contender.dropRate(syns), xdp, tc, linux);
        run.atLeast("signature drop at XDP against nftables", rates[0], rates[2], UNIT, 2);
        run.compare("signature drop at TC against nftables", rates[1], rates[2], UNIT);
    }

    private static void firewall(Run run, Contender xdp, Contender tc, Contender linux)
            throws IOException, InterruptedException {
        run.progress("Measuring the firewall with " + Policy.RULES + " rules");
        List<byte[]> requests = datagrams(flow -> PacketBuilder
            .udp(client(flow), 40_000, Policy.server(flow), Policy.port(flow)).macs(CLIENT, SERVER));
        List<byte[]> replies = datagrams(flow -> PacketBuilder
            .udp(Policy.server(flow), Policy.port(flow), client(flow), 40_000).macs(SERVER, CLIENT));
        byte[] denied = PacketBuilder.udp(client(0), 40_000, Policy.server(0), 9).macs(CLIENT, SERVER).build();
        run.controller().restconf().put(FIREWALL, Policy.okoFirewall("udp", tc.serverAddress()));
        linux.netfilter(true).nftables(Policy.nftFirewall("udp"));
        for (Contender contender : List.of(xdp, tc, linux)) {
            Wait.until("the policy", PATIENCE, () -> contender.blocks(denied) && !contender.blocks(requests.getLast()));
            contender.establish(requests, replies);
        }
        try (Contender ovs = new Contender()) {
            double[] rates = medians(rounds(run), contender -> contender.forwardRate(requests), xdp, tc, linux,
                ovs.polling().openVSwitch());
            run.atLeast("firewall at XDP against the bridge with conntrack", rates[0], rates[2], UNIT, 2.5);
            run.atLeast("firewall at TC against the bridge with conntrack", rates[1], rates[2], UNIT, 2);
            run.compare("firewall at XDP against Open vSwitch userspace", rates[0], rates[3], UNIT);
        }
    }

    private static String client(int flow) {
        return "198.51." + (100 + flow / 250) + "." + (1 + flow % 250);
    }

    private static List<byte[]> datagrams(IntFunction<PacketBuilder> flow) {
        return IntStream.range(0, Policy.RULES).mapToObj(flow).map(packet -> packet.payload(18).build()).toList();
    }

    private static int rounds(Run run) {
        return run.quick() ? 7 : 21;
    }
}
