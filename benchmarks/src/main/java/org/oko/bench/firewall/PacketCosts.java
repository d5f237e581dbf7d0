package org.oko.bench.firewall;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.oko.bench.Run;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.lab.firewall.SamplePolicy.Entry;
import org.oko.packet.Headers;
import org.oko.vswitch.EmbeddedSwitch;

/** The CPU time of a packet through the whole pipeline of the jvm datapath, without any port's I/O. */
final class PacketCosts {
    /** The same in every case, so that reading the frames themselves costs the same. */
    private static final int FRAMES = 200_000;
    private static final int WARM_UP_ROUNDS = 12;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** Frames in random order, which must all get one verdict. */
    private record Load(EmbeddedSwitch device, byte[][] frames, boolean passes) {
        static Load of(GuardedSwitch guarded, int flows, boolean passes, IntFunction<byte[]> frame) {
            return new Load(guarded.device(), new Random(flows).ints(FRAMES, 0, flows).mapToObj(frame)
                .toArray(byte[][]::new), passes);
        }

        double nanosAPacket() {
            long start = THREADS.getCurrentThreadCpuTime();
            for (byte[] frame : frames) {
                if (device.forwards(1, frame) != passes) {
                    throw new IllegalStateException("a packet got the wrong verdict");
                }
            }
            return (double) (THREADS.getCurrentThreadCpuTime() - start) / frames.length;
        }
    }

    private PacketCosts() {
    }

    static void measure(Run run, GuardedSwitch first, GuardedSwitch second) {
        run.progress("5 and 5,000 rules");
        double[] costs = compare(run, established(first, 5_000, 1_000), established(second, 5, 1_000));
        run.atMost("packet-5000-vs-5-rules", costs[0], costs[1], "ns", 1.2);
        costs = compare(run, denied(first, 5_000), denied(second, 5));
        run.compare("denied-syn-5000-vs-5-rules", costs[0], costs[1], "ns");

        run.progress("1,000 and 100,000 connections");
        costs = compare(run, established(first, 500, 100_000), established(second, 500, 1_000));
        run.atMost("packet-100000-vs-1000-connections", costs[0], costs[1], "ns", 1.5);
    }

    private static Load established(GuardedSwitch guarded, int rules, int connections) {
        guarded.clear();
        guarded.install(guarded.json(SamplePolicy.of(rules)));
        List<Entry> open = entries(rules, true);
        for (int connection = 0; connection < connections; connection++) {
            open.get(connection % open.size()).handshake(1024 + connection / open.size())
                .forEach(frame -> guarded.device().forwards(1, frame));
        }
        return Load.of(guarded, 2 * connections, true,
            flow -> open.get(flow / 2 % open.size()).ack(1024 + flow / 2 / open.size(), flow % 2 == 0));
    }

    private static Load denied(GuardedSwitch guarded, int rules) {
        List<Entry> closed = entries(rules, false);
        return Load.of(guarded, 1_000, false,
            flow -> closed.get(flow % closed.size()).segment(1024 + flow, true).flags(Headers.SYN).build());
    }

    private static List<Entry> entries(int rules, boolean accepting) {
        return SamplePolicy.of(rules).entries().stream().filter(entry -> entry.accepts() == accepting).toList();
    }

    /** Alternates the two, and gives the median of each. */
    private static double[] compare(Run run, Load one, Load other) {
        List<double[]> rounds = IntStream.range(0, WARM_UP_ROUNDS + (run.quick() ? 5 : 15))
            .mapToObj(round -> new double[] {one.nanosAPacket(), other.nanosAPacket()}).toList();
        return IntStream.range(0, 2).mapToDouble(side ->
            Run.median(rounds.stream().skip(WARM_UP_ROUNDS).mapToDouble(round -> round[side]).toArray())).toArray();
    }
}
