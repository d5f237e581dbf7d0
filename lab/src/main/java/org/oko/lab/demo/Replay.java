package org.oko.lab.demo;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** A capture that our switch reads as its first port. Needs no privileges. */
final class Replay implements Traffic {
    private final Crossing crossing;
    private final Duration length;
    private final Child process;

    Replay(Path capture, Duration length, Path folder, InetSocketAddress controller) {
        this.length = length;
        crossing = new Crossing(capture, folder.resolve("received.pcap"));
        process = Child.start(Installation.oko("switch", "--controller",
            controller.getHostString() + ":" + controller.getPort(), "--replay", capture.toString(),
            "--out", crossing.received().toString(), "--hold")).awaitOutput("ready", Duration.ofMinutes(2));
    }

    @Override
    public Crossing run() {
        process.send("").awaitOutput("{\"", length.plusMinutes(10));
        return crossing;
    }

    @Override
    public void close() {
        process.close();
    }
}
