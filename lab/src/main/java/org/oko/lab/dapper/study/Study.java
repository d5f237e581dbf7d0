package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.offline.CaptureDiagnosis;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.packet.CaptureReader;

/** One batch of scenarios, run at once and kept in a folder. */
public record Study(long seed, int count, Path folder) {
    /** Runs the connections, which takes about 15 seconds. */
    public Study run() throws IOException {
        Files.createDirectories(folder);
        try (Lab lab = Lab.create("study")) {
            Host host = lab.host("study");
            host.check("sysctl", "-qw", "net.ipv4.tcp_no_metrics_save=1");
            host.check("ip", "tuntap", "add", StudyRelay.DEVICE, "mode", "tun");
            host.check("ip", "address", "add", StudyRelay.local(false) + "/24", "dev", StudyRelay.DEVICE);
            host.check("ip", "address", "add", StudyRelay.local(true) + "/64", "dev", StudyRelay.DEVICE, "nodad");
            host.check("ip", "link", "set", StudyRelay.DEVICE, "txqueuelen", "10000", "up");
            // A pause of the relay would pass for a queue, so its young generation holds all that a run allocates.
            host.check(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1", "-Xmn600m", "-Xms700m", "-cp", System.getProperty("java.class.path"),
                StudyRelay.class.getName(), Long.toString(seed), Integer.toString(count), folder.toString());
        }
        return this;
    }

    public List<Outcome> outcomes(Vantage vantage) throws IOException {
        Map<Integer, Truth> truths = Files.readAllLines(folder.resolve(StudyRelay.TRUTH)).stream().map(Truth::parse)
            .collect(Collectors.toMap(Truth::port, Function.identity()));
        Map<Integer, Detail> flows = new HashMap<>();
        CaptureDiagnosis diagnosis =
            new CaptureDiagnosis(100, 0, flow -> flows.put(flow.summary().ends().dport(), flow));
        try (CaptureReader capture = CaptureReader.open(vantage.capture(folder))) {
            diagnosis.read(capture, Long.MAX_VALUE);
        }
        diagnosis.finish();
        return Scenario.draw(seed, count).stream()
            .map(scenario -> new Outcome(scenario, truths.get(scenario.port()), flows.get(scenario.port()))).toList();
    }
}
