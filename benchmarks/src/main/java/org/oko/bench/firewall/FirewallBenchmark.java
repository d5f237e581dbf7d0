package org.oko.bench.firewall;

import java.io.IOException;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.bench.kernel.KernelConnections;

/** How the firewall's costs grow with rules and connections, and how fast it opens connections. */
public final class FirewallBenchmark implements Benchmark {
    @Override
    public void run(Run run) throws IOException, InterruptedException {
        try (GuardedSwitch first = new GuardedSwitch(run.controller(), 0);
                GuardedSwitch second = new GuardedSwitch(run.controller(), 1)) {
            PacketCosts.measure(run, first, second);
        }
        try (GuardedSwitch only = new GuardedSwitch(run.controller(), 2)) {
            new InstallCosts(run, only).measure();
        }
        KernelConnections.measure(run);
    }
}
