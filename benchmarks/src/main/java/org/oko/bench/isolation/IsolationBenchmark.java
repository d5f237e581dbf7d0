package org.oko.bench.isolation;

import static org.oko.bench.isolation.TenantConfig.addressOf;
import static org.oko.bench.isolation.TenantConfig.tenant;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.bench.Benchmark;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.packet.IpAddress;

/** Each figure is also taken with isolation off, where that says something. */
public final class IsolationBenchmark implements Benchmark {
    private static final int QUIET = 0;
    private static final int NOISY = 1;
    private static final int GREEDY = 2;
    private static final double QUIET_GUARANTEE = 10;
    private static final int FEW = 5;
    private static final int MANY = 500;
    /** Linux stops a real-time thread that runs for longer. */
    private static final Duration ROUND = Duration.ofMillis(800);

    private interface Figure {
        double take() throws IOException, InterruptedException;
    }

    @Override
    public void run(Run run) throws IOException, InterruptedException {
        try (Rig rig = new Rig(run.controller()); TenantConfig config = new TenantConfig(run.controller().restconf())) {
            try (Rig other = new Rig(run.controller())) {
                accounting(run, rig, config);
                manyTenants(run, rig, other, config);
            }
            rig.giveTheSwitchItsOwnCore();
            neighbours(run, rig, config);
            shares(run, rig, config);
        }
    }

    private static void accounting(Run run, Rig rig, TenantConfig config) throws IOException, InterruptedException {
        run.progress("Measuring a bare drop");
        config.start(List.of(tenant(QUIET, rig.switchId(), 1, 100)));
        config.load(QUIET, TenantConfig.DROP);
        double[][] nanos = new double[2][rounds(run)];
        for (int turn = 0; turn < 2 * rounds(run); turn++) {
            config.isolate(turn % 2 == 0);
            nanos[turn % 2][turn / 2] = median(5, () -> rig.nanosEach(List.of(addressOf(QUIET))));
        }
        run.atMost("a bare drop with accounting / without", Run.median(nanos[0]), Run.median(nanos[1]), "ns", 1.1);
    }

    private static void manyTenants(Run run, Rig few, Rig many, TenantConfig config) throws InterruptedException {
        run.progress("Measuring " + MANY + " tenants, each with a program");
        config.start(IntStream.range(0, FEW + MANY)
            .mapToObj(number -> tenant(number, (number < FEW ? few : many).switchId(), 0.1, 100)).toList());
        config.load(0, TenantConfig.DROP);
        config.copyProgram(0, IntStream.range(1, FEW + MANY));
        List<IpAddress> ofFew = IntStream.range(0, FEW).mapToObj(TenantConfig::addressOf).toList();
        List<IpAddress> ofMany = IntStream.range(0, MANY).mapToObj(turn -> addressOf(FEW + turn * 197 % MANY)).toList();
        double[][] nanos = new double[2][3 * rounds(run)];
        for (int round = 0; round < nanos[0].length; round++) {
            nanos[0][round] = many.nanosEach(ofMany);
            nanos[1][round] = few.nanosEach(ofFew);
        }
        if (IntStream.of(0, FEW, FEW + MANY - 1).anyMatch(number -> config.filtered(number) == 0)) {
            throw new FailedException("a tenant's program met no packet");
        }
        run.atMost("a packet among 500 tenants / among 5", Run.median(nanos[0]), Run.median(nanos[1]), "ns", 1.2);
    }

    private static void neighbours(Run run, Rig rig, TenantConfig config) throws IOException, InterruptedException {
        run.progress("Measuring a quiet tenant beside a noisy one");
        config.start(List.of(tenant(QUIET, rig.switchId(), QUIET_GUARANTEE, 100),
            tenant(NOISY, rig.switchId(), 10, 100)));
        rig.offer(ROUND, new Rig.Offer(addressOf(QUIET), 300_000));
        Rig.Offer quiet = new Rig.Offer(addressOf(QUIET),
            0.8 * QUIET_GUARANTEE / 100 * 1e9 / config.chargedEach(QUIET));
        config.loadCostliest(NOISY);
        beside(run, rig, config, quiet, "the costliest program");
        config.start(List.of(tenant(QUIET, rig.switchId(), QUIET_GUARANTEE, 100),
            tenant(NOISY, rig.switchId(), 10, 100)));
        config.explodeRules(NOISY);
        beside(run, rig, config, quiet, "500 masks");
    }

    private static void beside(Run run, Rig rig, TenantConfig config, Rig.Offer quiet, String what)
            throws IOException, InterruptedException {
        rig.offer(ROUND, new Rig.Offer(addressOf(NOISY), 200_000));
        Rig.Offer noisy = new Rig.Offer(addressOf(NOISY), 1.25e9 / config.chargedEach(NOISY));
        run.progress("The quiet tenant offers %.0f packets a second, and the one with %s %.0f"
            .formatted(quiet.rate(), what, noisy.rate()));
        double alone = median(rounds(run), () -> delivered(rig, quiet));
        run.atLeast("quiet beside " + what + " / alone", median(rounds(run), () -> delivered(rig, quiet, noisy)), alone,
            "% delivered", 0.95);
        config.isolate(false);
        run.compare("the same with isolation off", median(rounds(run), () -> delivered(rig, quiet, noisy)), alone,
            "% delivered");
    }

    /** Shares are counted in finished packets, against those of a tenant alone with isolation off. */
    private static void shares(Run run, Rig rig, TenantConfig config) throws IOException, InterruptedException {
        run.progress("Measuring shares");
        config.start(List.of(tenant(NOISY, rig.switchId(), 30, 100), tenant(GREEDY, rig.switchId(), 60, 100)));
        IntStream.of(NOISY, GREEDY).forEach(config::loadCostliest);
        rig.offer(ROUND, new Rig.Offer(addressOf(NOISY), 10_000));
        double rate = 1.25e9 / config.chargedEach(NOISY);
        Rig.Offer[] both = {new Rig.Offer(addressOf(NOISY), rate), new Rig.Offer(addressOf(GREEDY), rate)};
        config.isolate(false);
        double core = finished(run, rig, config, NOISY, both[0]);
        run.compare("share of the tenant with 60%, isolation off",
            100 * finished(run, rig, config, GREEDY, both) / core,
            60, "%");
        config.isolate(true);
        run.atLeast("a tenant alone / with isolation off", finished(run, rig, config, NOISY, both[0]), core, "packets",
            0.95);
        near(run, "share of the tenant with 30%", 100 * finished(run, rig, config, NOISY, both) / core, 30);
        near(run, "share of the tenant with 60%", 100 * finished(run, rig, config, GREEDY, both) / core, 60);
        config.change(tenant(NOISY, rig.switchId(), 10, 25));
        near(run, "share of a tenant alone with at most 25%", 100 * finished(run, rig, config, NOISY, both[0]) / core,
            25);
    }

    private static void near(Run run, String name, double percent, double configured) {
        if (percent < configured) {
            run.atLeast(name, percent, configured, "%", 0.95);
        } else {
            run.atMost(name, percent, configured, "%", 1.05);
        }
    }

    private static double finished(Run run, Rig rig, TenantConfig config, int tenant, Rig.Offer... offers)
            throws IOException, InterruptedException {
        return median(rounds(run), () -> {
            long before = config.filtered(tenant);
            rig.offer(ROUND, offers);
            return config.filtered(tenant) - before;
        });
    }

    /** Of the first offer. The others' packets end in the switch. */
    private static double delivered(Rig rig, Rig.Offer... offers) throws IOException {
        Rig.Result result = rig.offer(ROUND, offers);
        return 100.0 * result.received() / result.sent();
    }

    private static double median(int rounds, Figure figure) throws IOException, InterruptedException {
        double[] samples = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            samples[round] = figure.take();
        }
        return Run.median(samples);
    }

    private static int rounds(Run run) {
        return run.quick() ? 3 : 7;
    }
}
