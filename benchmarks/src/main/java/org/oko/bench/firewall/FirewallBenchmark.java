package org.oko.bench.firewall;

import org.oko.bench.Benchmark;
import org.oko.bench.Run;

/** How the firewall's costs grow with rules and connections. */
public final class FirewallBenchmark implements Benchmark {
    @Override
    public void run(Run run) {
        try (GuardedSwitch first = new GuardedSwitch(run.controller(), 0);
                GuardedSwitch second = new GuardedSwitch(run.controller(), 1)) {
            PacketCosts.measure(run, first, second);
        }
        try (GuardedSwitch only = new GuardedSwitch(run.controller(), 2)) {
            new InstallCosts(run, only).measure();
        }
    }
}
