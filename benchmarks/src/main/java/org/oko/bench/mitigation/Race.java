package org.oko.bench.mitigation;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.LabSwitch;
import org.oko.lab.SwitchKind;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/** Both watch the same floods at once: our first drop against FastNetMon's alarm. */
record Race(Run run, App app) {
    private static final int THRESHOLD = 1000;
    private static final int RATE = 10_000;
    private static final int PACKETS = 3 * RATE;
    private static final double TARGET = 0.25;
    private static final String NETWORK = "10.0.0.0/24";

    void measure() throws IOException {
        int trials = run.quick() ? 3 : 7;
        double[] ours = new double[trials];
        double[] peer = new double[trials];
        Random random = new Random(1);
        try (Lab lab = Lab.create("attacker", "server");
                var fastNetMon = new FastNetMon(lab, lab.host("attacker").switchPort(), NETWORK, THRESHOLD)) {
            LabSwitch device = lab.startSwitch(SwitchKind.JVM, app.controller().okoPort());
            for (int trial = 0; trial < trials; trial++) {
                // FastNetMon alarms once for an address, and we would remember a signature.
                String victim = "10.0.0." + (100 + trial);
                Path flood = flood(lab, victim, 512 + trial, random);
                app.protect(device.id(), List.of("{'name':'race','prefix':['" + NETWORK + "'],'cold-start-threshold':"
                    + THRESHOLD + "}"));
                Child sender = record(lab, lab.host("attacker"));
                Child receiver = record(lab, lab.host("server"));
                // FastNetMon looks once a second, so the flood starts at a random point of that second.
                Wait.pause(Duration.ofMillis(random.nextInt(1000)));
                lab.host("attacker").check("tcpreplay", "-q", "-T", "nano", "-i", "eth0", flood.toString());
                NavigableMap<Long, Long> sent = times(lab, lab.host("attacker"), sender);
                NavigableMap<Long, Long> arrived = times(lab, lab.host("server"), receiver);
                if (arrived.isEmpty() || sent.higherEntry(arrived.lastKey()) == null) {
                    throw new FailedException(arrived.isEmpty() ? "nothing crossed the switch"
                        : "the flood was not stopped");
                }
                long start = sent.firstEntry().getValue();
                ours[trial] = (sent.higherEntry(arrived.lastKey()).getValue() - start) / 1e6;
                peer[trial] = (fastNetMon.alarm(victim) - start) / 1e6;
                run.progress(String.format(Locale.ROOT,
                    "flood %d: detected at %d ms, dropped from %.0f ms, FastNetMon's alarm at %.0f ms", trial + 1,
                    Instant.parse(app.state().findPath("detected").asText()).toEpochMilli() - start / 1_000_000,
                    ours[trial], peer[trial]));
            }
        }
        run.atMost("first drop / FastNetMon's alarm, median", Run.median(ours), Run.median(peer), "ms", TARGET);
        run.atMost("first drop after boot / FastNetMon's median", ours[0], Run.median(peer), "ms", TARGET);
    }

    /** The sequence number counts the packets. */
    private static Path flood(Lab lab, String victim, int window, Random random) throws IOException {
        Path file = lab.folder().resolve("flood.pcap");
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (long number = 1; number <= PACKETS; number++) {
                writer.write(number * 1_000_000_000 / RATE, App.syn(random, IpAddress.parse(victim)).seq(number)
                    .window(window).macs(App.mac(lab.host("attacker")), App.mac(lab.host("server"))).build());
            }
        }
        return file;
    }

    private static Child record(Lab lab, Host host) {
        return host.start("tcpdump", "-i", "eth0", "-n", "-Z", "root", "-B", "65536", "-s", "64", "-w",
            capture(lab, host).toString(), "tcp[tcpflags] == tcp-syn").awaitOutput("listening on", App.LIMIT);
    }

    private static Path capture(Lab lab, Host host) {
        return lab.folder().resolve(host.name() + ".pcap");
    }

    /** When each packet passed the host, by its number. */
    private static NavigableMap<Long, Long> times(Lab lab, Host host, Child recorder) throws IOException {
        recorder.close();
        if (!recorder.output().contains("\n0 packets dropped by kernel")) {
            throw new FailedException("tcpdump did not keep up: " + recorder.output().strip());
        }
        NavigableMap<Long, Long> times = new TreeMap<>();
        try (CaptureReader reader = CaptureReader.open(capture(lab, host))) {
            while (reader.next()) {
                times.put(new Headers().parse(reader.frame()).sequence(), reader.timeNanos());
            }
        }
        return times;
    }
}
