package org.oko.bench.mitigation;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.packet.IpAddress;
import org.oko.tools.run.Wait;
import org.oko.vswitch.EmbeddedSwitch;

/** What floods cost the controller: at ten times the rate, and after a thousand of them. */
record Load(Run run, App app) {
    private static final int SLOW = 10_000;
    private static final int FAST = 10 * SLOW;
    private static final double SAME = 1.2;
    private static final int SERVICES = 50;
    private static final int CYCLES = 1000;
    /** The history of a thousand attacks is meant to stay. */
    private static final double HEAP_GROWTH = 1.05;

    void compareRates() {
        try (EmbeddedSwitch device = connect()) {
            compareRates(device, "automatic");
            // In monitor mode nothing is dropped, so the sampler faces the whole flood for the whole time.
            compareRates(device, "monitor");
        }
    }

    void cycle() {
        try (EmbeddedSwitch device = connect()) {
            cycle(device);
        }
    }

    private EmbeddedSwitch connect() {
        return EmbeddedSwitch.builder(0xdd05).controller(app.controller().okoPort()).start();
    }

    private void compareRates(EmbeddedSwitch device, String mode) {
        run.progress("floods of " + SLOW + " and " + FAST + " SYNs a second in " + mode + " mode");
        app.protect(device.id(), List.of("{'name':'load','prefix':['192.0.2.0/24'],'quiet-time':600,'mode':'" + mode
            + "'}"));
        Duration length = Duration.ofSeconds(run.quick() ? 3 : 6);
        int rounds = run.quick() ? 1 : 3;
        double[][] cpu = new double[2][rounds];
        double[][] heap = new double[2][rounds];
        flood(device, FAST, length);
        for (int round = 0; round < rounds; round++) {
            for (int fast = 0; fast < 2; fast++) {
                Duration before = cpuTime();
                flood(device, fast == 1 ? FAST : SLOW, length);
                cpu[fast][round] = (double) cpuTime().minus(before).toMillis() / length.toSeconds();
                heap[fast][round] = liveMegabytes();
            }
        }
        run.atMost("controller CPU at 10x the flood, " + mode, Run.median(cpu[1]), Run.median(cpu[0]), "ms/s", SAME);
        run.atMost("controller heap at 10x the flood, " + mode, Run.median(heap[1]), Run.median(heap[0]), "MB", SAME);
    }

    private static void flood(EmbeddedSwitch device, int rate, Duration length) {
        Random random = new Random(1);
        List<byte[]> frames = Stream.generate(() -> App.syn(random, IpAddress.parse("192.0.2.10")).build()).limit(1000)
            .toList();
        long start = System.nanoTime();
        long sent = 0;
        for (long elapsed = 0; elapsed < length.toNanos(); elapsed = System.nanoTime() - start) {
            while (sent < elapsed * rate / 1_000_000_000) {
                device.forwards(1, frames.get((int) (sent++ % frames.size())));
            }
            Wait.pause(Duration.ofMillis(1));
        }
        if (sent < 0.9 * rate * length.toSeconds()) {
            throw new FailedException("this machine sent only " + sent + " SYNs in " + length.toSeconds() + " seconds");
        }
    }

    private void cycle(EmbeddedSwitch device) {
        app.protect(device.id(), IntStream.range(0, SERVICES)
            .mapToObj(index -> "{'name':'s" + index + "','prefix':['10.1." + index + ".0/24'],'quiet-time':1}")
                .toList());
        int programs = device.status().programs().size();
        int rules = device.status().rules().size();
        round(device, 0);
        double heap = liveMegabytes();
        for (int round = 1; round <= CYCLES / SERVICES; round++) {
            run.progress("attacks " + round * SERVICES + " of " + CYCLES);
            round(device, round);
        }
        Wait.within(Duration.ofSeconds(10), () -> device.status().programs().size() <= programs);
        run.atMost("programs after 1,000 attacks / before", device.status().programs().size(), programs, "programs", 1);
        run.atMost("rules after 1,000 attacks / before", device.status().rules().size(), rules, "rules", 1);
        run.atMost("heap after 1,000 attacks / before", liveMegabytes(), heap, "MB", HEAP_GROWTH);
    }

    /** Attacks every service with a signature of its own until it is dropped, and waits for the withdrawals. */
    private void round(EmbeddedSwitch device, int round) {
        Random random = new Random(round);
        List<byte[]> frames = IntStream.range(0, SERVICES).mapToObj(index -> App.syn(random,
            IpAddress.parse("10.1." + index + ".1")).window(1 + round * SERVICES + index).build()).toList();
        Wait.until("every flood to be dropped", App.LIMIT, () -> frames.stream()
            .filter(frame -> IntStream.range(0, 300).filter(count -> device.forwards(1, frame)).count() > 0)
                .count() == 0);
        Wait.until("every mitigation to be withdrawn", App.LIMIT, () -> app.state().findValue("signature") == null
            && device.status().programs().stream().noneMatch(program -> program.label().contains("filter/")
                || program.label().contains("stand-in/")));
    }

    private ProcessHandle karaf() {
        return app.controller().karaf().process().orElseThrow(() -> new FailedException("the controller has stopped"));
    }

    private Duration cpuTime() {
        return karaf().info().totalCpuDuration().orElseThrow();
    }

    private double liveMegabytes() {
        return app.controller().karaf().liveHeapBytes() / 1e6;
    }
}
