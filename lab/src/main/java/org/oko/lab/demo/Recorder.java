package org.oko.lab.demo;

import java.nio.file.Path;
import java.time.Duration;
import org.oko.cli.FailedException;
import org.oko.lab.Host;
import org.oko.tools.run.Child;

/** tcpdump on one host of the lab. */
final class Recorder {
    private final Child process;
    private final Path file;

    /** Records the frames that go in one direction, {@code in} or {@code out}, and match a pcap filter. */
    Recorder(Host host, String direction, String filter, int snapLength, Path file) {
        this.file = file;
        process = host.start("tcpdump", "-i", "eth0", "-Q", direction, "-n", "-Z", "root", "-B", "65536",
            "-s", Integer.toString(snapLength), "--immediate-mode", "-w", file.toString(), filter)
            .awaitOutput("listening on", Duration.ofMinutes(1));
    }

    Path stop() {
        process.close();
        // A frame that tcpdump missed would count as dropped by the switch.
        if (!process.output().contains("\n0 packets dropped by kernel")) {
            throw new FailedException("tcpdump did not keep up: " + process.output().strip());
        }
        return file;
    }
}
