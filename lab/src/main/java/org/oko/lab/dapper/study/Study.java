package org.oko.lab.dapper.study;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.app.Json;
import org.oko.dapper.core.diagnosis.Detail;
import org.oko.dapper.core.diagnosis.Ends;
import org.oko.lab.Host;
import org.oko.lab.Lab;

/** One batch of scenarios, run at once and kept in a folder. */
public record Study(long seed, Scenario.Batch batch, Path folder) {
    /** Runs the connections, which takes two seconds longer than they do. */
    public Study run() throws IOException {
        Files.createDirectories(folder);
        try (Lab lab = Lab.create("study")) {
            Host host = lab.host("study");
            host.check("sysctl", "-qw", "net.ipv4.tcp_no_metrics_save=1");
            host.check("ip", "tuntap", "add", StudyRelay.DEVICE, "mode", "tun");
            host.check("ip", "address", "add", StudyRelay.local(false) + "/24", "dev", StudyRelay.DEVICE);
            host.check("ip", "address", "add", StudyRelay.local(true) + "/64", "dev", StudyRelay.DEVICE, "nodad");
            host.check("ip", "link", "set", StudyRelay.DEVICE, "txqueuelen", "10000", "up");
            // A pause of the relay would pass for a queue, so it goes first and need collect no garbage.
            host.check("nice", "-n", "-15", Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1", "-Xmn600m", "-Xms700m", "-cp", System.getProperty("java.class.path"),
                StudyRelay.class.getName(), Long.toString(seed), batch.name(), folder.toString());
        }
        return this;
    }

    /** The longest that the machine held the relay up, which is a fault of the path that no scenario asked for. */
    public Duration longestPause() throws IOException {
        return Duration.ofNanos(Long.parseLong(Files.readString(folder.resolve(StudyRelay.PAUSE))));
    }

    /** What Dapper makes of each connection with a switch at each of these places. */
    public List<Outcome> outcomes(Tap tap, Vantage... vantages) throws IOException {
        Truth[] truths = Json.FIELDS.read(Files.readAllBytes(folder.resolve(StudyRelay.TRUTH)), Truth[].class);
        List<Detail> flows = LiveRun.watch(folder, truths[0].startMillis(), tap, List.of(vantages));
        List<Scenario> scenarios = Scenario.draw(seed, batch);
        return IntStream.range(0, truths.length).mapToObj(at -> new Outcome(seed, scenarios.get(at), truths[at],
            flows.stream().filter(flow -> isOf(scenarios.get(at), flow.summary().ends())).toList())).toList();
    }

    private static boolean isOf(Scenario scenario, Ends ends) {
        boolean fromListener = !scenario.first().isDownload() && scenario.first().opens();
        return (fromListener ? ends.sport() : ends.dport()) == scenario.port();
    }
}
