package org.oko.bench.vswitch;

import static org.oko.vswitch.client.RuleRequest.rule;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.OpenVSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.Match;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.WireClient;

/** The {@code jvm} datapath beside Open vSwitch's userspace datapath on the same veth pairs, and what programs cost. */
public final class SwitchBenchmark implements Benchmark {
    private static final int PACKETS = 800 * XdpFlood.COPIES;
    private static final int WARM_UP_ROUNDS = 5;
    private static final List<Integer> PROGRAM_COUNTS = List.of(0, 1, 10);
    private static final int MOST_PROGRAMS = 10;
    private static final String UNIT = "packets/s";
    /** Differs from the packets' signature only in the window scale, the last option, so the program reads them all. */
    private static final String NEAR_MISS = "4:64:0:1460:mss*44,9:mss,sok,ts,nop,ws:df,id+:0";
    private static final byte[] OPTIONS = {2, 4, 5, (byte) 180, 4, 2, 8, 10, 0, 0, 0, 1, 0, 0, 0, 0, 1, 3, 3, 7};
    /** Addressed to nobody, so that the receiving host spends as little as it can on them. */
    private static final List<byte[]> SYNS = IntStream.range(0, 100).mapToObj(flow ->
        PacketBuilder.tcp("198.51.100." + flow, 40_000 + flow, "192.0.2.1", 80).macs(0x02aa00000001L, 0x02aa00000002L)
            .flags(0x02).seq(1 + flow).ttl(64).id(1 + flow).dontFragment(true).window(64_240).options(OPTIONS).build())
        .toList();

    @Override
    public void run(Run run) throws IOException, InterruptedException {
        int rounds = run.quick() ? 7 : 31;
        try (Lab lab = Lab.create("sender", "receiver"); XdpFlood flood = new XdpFlood(lab, lab.host("sender"))) {
            lab.disableOffloads();
            run.progress("Measuring the jvm datapath with 0, 1 and 10 programs");
            double[] ours = measureOurs(lab, flood, rounds);
            run.progress("Measuring Open vSwitch");
            double peer = measureOpenVSwitch(lab, flood, rounds);
            run.atLeast("jvm datapath against Open vSwitch userspace", ours[0], peer, UNIT, 1.2);
            run.atLeast("one signature program against none", ours[1], ours[0], UNIT, 0.95);
            run.compare("ten chained signature programs against none", ours[2], ours[0], UNIT);
        }
    }

    /** Returns the median rate for each count of programs. They take turns, so that drift hits them alike. */
    private static double[] measureOurs(Lab lab, XdpFlood flood, int rounds) throws IOException, InterruptedException {
        Path object = lab.folder().resolve("signature.o");
        Child.check(Installation.oko("compile", "--p0f", NEAR_MISS, "-o", object.toString()));
        double[][] rates = new double[PROGRAM_COUNTS.size()][rounds];
        try (ControllerPort port = new ControllerPort();
                LabSwitch ours = lab.startSwitch(SwitchKind.JVM, port.address());
                WireClient controller = port.accept()) {
            controller.require(Requests.capabilities());
            for (int program = 1; program <= MOST_PROGRAMS; program++) {
                controller.require(Requests.loadProgram(program, Files.readAllBytes(object)));
            }
            XdpFlood.shareCore(ours.pid());
            for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
                for (int kind = 0; kind < rates.length; kind++) {
                    controller.require(Requests.batch(chain(PROGRAM_COUNTS.get(kind))));
                    // A warm-up round may lose packets to the JIT compiler, and its result is not used.
                    if (round < 0) {
                        flood.send(SYNS, PACKETS);
                    } else {
                        rates[kind][round] = rate(lab, flood);
                    }
                }
            }
            long runs = controller.ask(Requests.listPrograms()).u64(28);
            if (runs < 2L * rounds * PACKETS * 0.99) {
                throw new FailedException("the first program ran only " + runs + " times");
            }
        }
        return List.of(rates).stream().mapToDouble(Run::median).toArray();
    }

    private static byte[][] chain(int programs) {
        List<byte[]> rules = new ArrayList<>(List.of(RuleRequest.deleteAll()));
        for (int program = 1; program <= programs; program++) {
            rules.add(rule(0, 100 - program, Match.ANY.inPort(1).ipv4().syn()).program(program).add());
        }
        rules.add(rule(0, 1, Match.ANY.inPort(1)).output(2).add());
        return rules.toArray(byte[][]::new);
    }

    private static double measureOpenVSwitch(Lab lab, XdpFlood flood, int rounds)
            throws IOException, InterruptedException {
        try (OpenVSwitch peer = (OpenVSwitch) lab.startSwitch(SwitchKind.OVS, List.of())) {
            peer.tool("ovs-ofctl", "-O", "OpenFlow13", "add-flow", "br0", "priority=1,in_port=1,actions=output:2");
            XdpFlood.shareCore(peer.pid());
            flood.send(SYNS, WARM_UP_ROUNDS * PACKETS);
            double[] rates = new double[rounds];
            for (int round = 0; round < rounds; round++) {
                rates[round] = rate(lab, flood);
            }
            return Run.median(rates);
        }
    }

    private static double rate(Lab lab, XdpFlood flood) throws IOException, InterruptedException {
        return 1e9 / flood.forward(SYNS, PACKETS, lab.host("receiver"));
    }
}
