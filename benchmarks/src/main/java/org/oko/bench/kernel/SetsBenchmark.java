package org.oko.bench.kernel;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.bench.vswitch.XdpFlood;
import org.oko.packet.IpPrefix;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Wait;

/** A million prefixes, from their upload to the kernel datapath's firewall, beside an interval set of nftables. */
public final class SetsBenchmark implements Benchmark {
    private static final int LARGE = 1_000_000;
    private static final int MEDIUM = 100_000;
    private static final int SMALL = 10;
    private static final double GROWTH = 11;
    /** The flows of all rounds together fit the 262,144 that either side tracks. */
    private static final int FLOWS = 400 * XdpFlood.COPIES;
    private static final int FLOW_ROUNDS = 15;

    private record Load(double seconds, double megabytes) { }

    @Override
    public void run(Run run) throws IOException, InterruptedException {
        Controller controller = run.controller();
        try (Contender large = new Contender(); Contender small = new Contender(); Contender linux = new Contender()) {
            large.polling().kernel(controller);
            try (BlockedSet set = guard(controller, "bench-large", large)) {
                double peer = nftables(run, linux.polling().bridge().netfilter(true));
                changes(run, set, large, peer);
                try (BlockedSet few = guard(controller, "bench-small", small.polling().kernel(controller))) {
                    try (Probe probe = small.probe()) {
                        few.awaitPolicy(probe);
                    }
                    flows(run, large, small, linux);
                }
            }
        }
    }

    private static BlockedSet guard(Controller controller, String name, Contender contender) {
        return new BlockedSet(controller.restconf(), name, contender.switchId(), new Blocklist(-1).next(SMALL));
    }

    private static double nftables(Run run, Contender linux) throws IOException {
        double[] seconds = new double[rounds(run)];
        for (int round = 0; round < seconds.length; round++) {
            List<IpPrefix> prefixes = new Blocklist(round).next(LARGE);
            seconds[round] = linux.nftables(BlockedSet.nftables(prefixes));
            run.progress("nft -f loaded %,d prefixes in %.2f s".formatted(LARGE, seconds[round]));
            try (Probe probe = linux.probe()) {
                BlockedSet.requireBlocked(prefixes, probe);
            }
        }
        return Run.median(seconds);
    }

    private static void changes(Run run, BlockedSet set, Contender large, double peer) throws IOException {
        try (Probe probe = large.probe()) {
            set.awaitPolicy(probe);
            // The smaller size would otherwise be measured on cold code, which flatters the growth.
            run.compare("the first million after a start, against nft -f",
                set.replace(new Blocklist(-2).next(LARGE), probe), peer, "s");
            Load medium = load(run, set, MEDIUM, probe);
            Load whole = load(run, set, LARGE, probe);
            run.atMost("a million prefixes in force, against nft -f", whole.seconds(), peer, "s", 1);
            run.atMost("time for a million against 100,000", whole.seconds(), medium.seconds(), "s", GROWTH);
            run.atMost("heap for a million against 100,000", whole.megabytes(), medium.megabytes(), "MB", GROWTH);
            Blocklist list = new Blocklist(-3);
            set.replace(list.next(LARGE), probe);
            for (boolean wholeList : List.of(true, false)) {
                double[] seconds = new double[2 * rounds(run) - 1];
                for (int round = 0; round < seconds.length; round++) {
                    seconds[round] = set.refresh(list.next(LARGE / 100), wholeList, probe);
                }
                String name = "1% changed, sent as " + (wholeList ? "the whole list" : "a difference");
                run.atMost(name + ", against nft -f", Run.median(seconds), peer, "s", 0.1);
                run.compare(name + ", against our load", Run.median(seconds), whole.seconds(), "s");
            }
        }
    }

    /** Each round has a list that the controller has not seen, and starts from a small set. */
    private static Load load(Run run, BlockedSet set, int size, Probe probe) {
        double[] seconds = new double[rounds(run)];
        double[] megabytes = new double[seconds.length];
        for (int round = 0; round < seconds.length; round++) {
            set.replace(new Blocklist(2L * size + round).next(SMALL), probe);
            List<IpPrefix> prefixes = new Blocklist(size == LARGE ? round : size + round).next(size);
            long before = settledHeap(run);
            seconds[round] = set.replace(prefixes, probe);
            megabytes[round] = (settledHeap(run) - before) / 1e6;
            run.progress("%,d prefixes were in force after %.2f s, and took %.1f MB of the controller's heap"
                .formatted(size, seconds[round], megabytes[round]));
        }
        return new Load(Run.median(seconds), Run.median(megabytes));
    }

    private static void flows(Run run, Contender... contenders) throws IOException, InterruptedException {
        run.progress("Measuring new flows from random sources");
        for (Contender contender : contenders) {
            contender.randomSources();
        }
        List<byte[]> request = List.of(Probe.request(Blocklist.UNLISTED, 40_000));
        double[] nanos =
            Contender.medians(FLOW_ROUNDS, contender -> contender.forwardNanos(request, FLOWS), contenders);
        run.atMost("a new flow with a million prefixes against 10", nanos[0], nanos[1], "ns", 2);
        run.atMost("a new flow with a million prefixes, against nftables", nanos[0], nanos[2], "ns", 1);
    }

    private static long settledHeap(Run run) {
        Wait.pause(Duration.ofSeconds(2));
        return run.controller().karaf().liveHeapBytes();
    }

    private static int rounds(Run run) {
        return run.quick() ? 1 : 3;
    }
}
