package org.oko.bench.mitigation;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bench.Run;
import org.oko.cli.FailedException;
import org.oko.lab.AppStates;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.lab.firewall.SamplePolicy;
import org.oko.lab.floods.Flood;
import org.oko.lab.floods.Payloads;
import org.oko.packet.Bytes;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.IpPrefix;
import org.oko.packet.PacketBuilder;
import org.oko.packet.PcapWriter;
import org.oko.tools.run.Child;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Wait;

/**
 * Both watch the same floods at once: our first drop on the kernel datapath against FastNetMon's alarm. The firewall
 * and Dapper come and go in the Thue-Morse order, so that the JVMs' warming up hits both halves alike.
 */
final class Race {
    private static final int THRESHOLD = 1000;
    private static final int RATE = 10_000;
    private static final int MOST_PACKETS = 6 * RATE;
    /** So many packets in a row that do not arrive mean that the flood is stopped. */
    private static final int GAP = 200;
    /** Asking the controller any sooner would slow it down in the time that is measured. */
    private static final Duration UNDISTURBED = Duration.ofMillis(600);
    private static final int RULES = 10_000;
    private static final String FIREWALL = "oko-firewall:firewall/policy=race";
    private static final String DAPPER = "oko-dapper:dapper";
    /** The rule that lets the floods through the firewall. */
    private static final SamplePolicy.Entry OPEN = SamplePolicy.of(1).entries().getFirst();
    private static final IpPrefix NETWORK = new IpPrefix(OPEN.destination().address(), 24);

    /** One flood's events, in milliseconds from its first packet. The alarm is awaited only among all apps. */
    private record Trial(double detected, double dropped, double alarm) {
        double installing() {
            return dropped - detected;
        }
    }

    /** The floods, each with its target. All but the first need a service with all vectors. */
    private enum Vector {
        BARE_SYNS("SYN flood", 0.1), COPY_OF_LINUX("copy of Linux's SYN", 0.1), UDP("UDP flood", 0.25),
        ICMP("ICMP flood", 0.25);

        private final String title;
        private final double target;

        Vector(String title, double target) {
            this.title = title;
            this.target = target;
        }
    }

    private final Run run;
    private final App app;
    private final Restconf restconf;
    private final Random random = new Random(1);
    private int floods;

    Race(Run run, App app) {
        this.run = run;
        this.app = app;
        restconf = app.controller().restconf();
    }

    void measure() throws IOException {
        int block = run.quick() ? 1 : 3;
        List<Trial> crowded = new ArrayList<>();
        List<Trial> alone = new ArrayList<>();
        Map<Vector, List<Trial>> others = new EnumMap<>(Vector.class);
        Trial first;
        try (Lab lab = Lab.create("attacker", "server"); var fastNetMon =
                new FastNetMon(lab, lab.host("attacker").switchPort(), NETWORK.toString(), THRESHOLD)) {
            String device = lab.startSwitch(SwitchKind.KERNEL, app.controller().okoPort()).id();
            addOtherApps(device);
            first = trial(lab, device, Vector.BARE_SYNS, fastNetMon);
            boolean wasCrowded = true;
            for (int flood = 0; flood < 8 * block; flood++) {
                boolean isCrowded = Integer.bitCount(flood / block) % 2 == 0;
                if (isCrowded && !wasCrowded) {
                    addOtherApps(device);
                } else if (wasCrowded && !isCrowded) {
                    removeOtherApps(device);
                }
                wasCrowded = isCrowded;
                (isCrowded ? crowded : alone).add(trial(lab, device, Vector.BARE_SYNS, isCrowded ? fastNetMon : null));
            }
            removeOtherApps(device);
            for (Vector vector : List.of(Vector.COPY_OF_LINUX, Vector.UDP, Vector.ICMP)) {
                for (int flood = 0; flood < 2 * block - 1; flood++) {
                    others.computeIfAbsent(vector, absent -> new ArrayList<>())
                        .add(trial(lab, device, vector, fastNetMon));
                }
            }
        } finally {
            List.of(FIREWALL, DAPPER).forEach(restconf::delete);
        }
        double alarm = median(crowded, Trial::alarm);
        run.atMost("first drop / FastNetMon's alarm, median", median(crowded, Trial::dropped), alarm, "ms",
            Vector.BARE_SYNS.target);
        others.forEach((vector, trials) -> run.atMost(vector.title + " stopped / FastNetMon's alarm",
            median(trials, Trial::dropped), median(trials, Trial::alarm), "ms", vector.target));
        run.atMost("first drop after boot / FastNetMon's median", first.dropped(), alarm, "ms", 0.25);
        run.atMost("installing with 10,000 rules and Dapper / alone", median(crowded, Trial::installing),
            median(alone, Trial::installing), "ms", 1.2);
    }

    private static double median(List<Trial> trials, ToDoubleFunction<Trial> figure) {
        return Run.median(trials.stream().mapToDouble(figure).toArray());
    }

    private void addOtherApps(String device) {
        run.progress("Adding Dapper and a policy of " + RULES + " rules");
        restconf.put(FIREWALL, SamplePolicy.of(RULES).json("race", device));
        restconf.put(DAPPER, "{\"" + DAPPER + "\": {}}");
        for (String state : List.of(AppStates.FIREWALL, AppStates.DAPPER)) {
            Wait.until(state, App.LIMIT, () -> AppStates.inForce(restconf, state, device));
        }
    }

    private void removeOtherApps(String device) {
        run.progress("Removing them");
        List.of(FIREWALL, DAPPER).forEach(restconf::delete);
        for (String state : List.of(AppStates.FIREWALL, AppStates.DAPPER)) {
            Wait.until(state, App.LIMIT, () -> !AppStates.inForce(restconf, state, device));
        }
    }

    private Trial trial(Lab lab, String device, Vector vector, @Nullable FastNetMon peer) throws IOException {
        // FastNetMon alarms once for an address, and we would remember a signature.
        IpAddress victim = NETWORK.address().plus(++floods);
        Path flood = flood(lab, vector, victim);
        Host server = lab.host("server");
        if (vector == Vector.COPY_OF_LINUX) {
            listen(server, victim, lab.host("attacker"));
        }
        app.protect(device, List.of("{'name':'race','prefix':['" + NETWORK + "'],'cold-start-threshold':" + THRESHOLD
            + (vector == Vector.BARE_SYNS ? "" : ",'vectors':'all','flood-threshold':" + THRESHOLD) + "}"));
        Child sender = record(lab, lab.host("attacker"));
        Child receiver = record(lab, lab.host("server"));
        // FastNetMon looks once a second, so the flood starts at a random point of that second.
        Wait.pause(Duration.ofMillis(random.nextInt(1000)));
        try (Child attacker = lab.host("attacker").start("tcpreplay", "-q", "-T", "nano", "-i", "eth0",
                flood.toString())) {
            do {
                Wait.pause(UNDISTURBED);
            } while (attacker.alive() && (peer != null && peer.alarm(victim).isEmpty()
                || app.state().findValue("mitigated") == null));
        }
        // A recorder loses what the kernel has not handed over, which it does once a second.
        Wait.pause(Duration.ofMillis(1100));
        NavigableMap<Long, Long> sent = times(lab, lab.host("attacker"), sender);
        NavigableMap<Long, Long> arrived = times(lab, lab.host("server"), receiver);
        long last = arrived.keySet().stream().filter(number -> sent.containsKey(number + GAP)
            && arrived.subMap(number, false, number + GAP, true).isEmpty()).findFirst().orElseThrow(() ->
                new FailedException(arrived.isEmpty() ? "nothing crossed the switch" : "the flood was not stopped"));
        if (arrived.tailMap(last).size() > 1 + sent.tailMap(last).size() / 100) {
            throw new FailedException("more than 1% of the flood crossed the switch after its first drops");
        }
        long start = sent.firstEntry().getValue();
        Trial trial = new Trial(
            (Instant.parse(app.state().findPath("detected").asText()).toEpochMilli() * 1_000_000 - start) / 1e6,
            (sent.higherEntry(last).getValue() - start) / 1e6,
            peer == null ? Double.NaN : (peer.alarm(victim).orElseThrow(() -> peer.silence(victim)) - start) / 1e6);
        run.progress(String.format(Locale.ROOT, "flood %d: detected at %.0f ms, dropped from %.0f ms%s", floods,
            trial.detected(), trial.dropped(),
            peer == null ? "" : ", FastNetMon's alarm at " + Math.round(trial.alarm()) + " ms"));
        return trial;
    }

    /** Only a port that has answered through the switch gets cookies. */
    private static void listen(Host server, IpAddress victim, Host gateway) {
        server.check("sh", "-ec", "ip address add " + victim + " dev lo; ip route replace " + OPEN.source() + " via "
            + gateway.ipv4());
        server.start("socat", "TCP4-LISTEN:" + OPEN.port() + ",bind=" + victim, "PIPE");
        Wait.until("the victim's server", App.LIMIT, () -> server.check("ss", "-Hltn").contains(victim + ":"));
    }

    /** The IP header's id counts the packets. */
    private Path flood(Lab lab, Vector vector, IpAddress victim) throws IOException {
        Path file = lab.folder().resolve("flood.pcap");
        try (PcapWriter writer = PcapWriter.create(file)) {
            for (long number = 1; number <= MOST_PACKETS; number++) {
                IpAddress source = OPEN.source().address().plus(random.nextInt(1 << 16));
                int port = 1024 + random.nextInt(60_000);
                PacketBuilder packet = switch (vector) {
                    case BARE_SYNS -> App.syn(random, victim).source(source).ports(port, OPEN.port())
                        .window(512 + floods);
                    case COPY_OF_LINUX -> Flood.linuxSyn(random, source, victim).ports(port, OPEN.port());
                    case UDP -> PacketBuilder.udp(source, port, victim, OPEN.port())
                        .payload(Payloads.random(random, 512));
                    case ICMP -> PacketBuilder.icmp(source, victim, 8, 0).payload(Payloads.random(random, 512));
                };
                writer.write(number * 1_000_000_000 / RATE, packet.id((int) number)
                    .macs(App.mac(lab.host("attacker")), App.mac(lab.host("server"))).build());
            }
        }
        return file;
    }

    private static Child record(Lab lab, Host host) {
        return host.start("tcpdump", "-i", "eth0", "-n", "-Z", "root", "-B", "65536", "-s", "64", "-w",
            capture(lab, host).toString(), "ip and dst net " + NETWORK).awaitOutput("listening on", App.LIMIT);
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
                times.put((long) Bytes.u16(reader.frame(), Headers.ETHERNET_LENGTH + 4), reader.timeNanos());
            }
        }
        return times;
    }
}
