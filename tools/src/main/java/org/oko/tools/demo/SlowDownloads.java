package org.oko.tools.demo;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.tools.lab.Host;
import org.oko.tools.lab.Lab;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/** Three real downloads from the lab's server, each held back by a different party. */
final class SlowDownloads {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    private final Lab lab;
    private final List<Child> clients = new ArrayList<>();

    SlowDownloads(Lab lab) {
        this.lab = lab;
    }

    void start() {
        Host client = lab.host("client");
        Host server = lab.host("server");
        // Linux hands over many segments as one frame, and the path should lose them one by one.
        server.check("ethtool", "-K", "eth0", "tso", "off", "gso", "off");
        client.check("nft", "add table ip path; add chain ip path in { type filter hook input priority 0; }; "
            + "add rule ip path in tcp sport " + Scene.LOSSY_PATH + " meta length > 1000 numgen random mod 100 < 12 drop");

        serve(server, Scene.SLOW_SENDER, "SYSTEM:while head -c 8000 /dev/zero; do sleep 0.1; done");
        serve(server, Scene.LOSSY_PATH, "OPEN:/dev/zero");
        serve(server, Scene.SLOW_READER, "OPEN:/dev/zero");
        clients.add(download(client, Scene.SLOW_SENDER, "1G"));
        clients.add(download(client, Scene.LOSSY_PATH, "1G"));
        clients.add(download(client, Scene.SLOW_READER, "200K"));
    }

    void finish() {
        clients.forEach(client -> client.finish(LIMIT));
    }

    private static void serve(Host server, int port, String source) {
        server.start("socat", "-U", "TCP4-LISTEN:" + port + ",bind=" + Scene.SERVER, source);
        Wait.until("the download server on port " + port, LIMIT, () -> server.listens(port));
    }

    private static Child download(Host client, int port, String rate) {
        return client.start("curl", "--silent", "--noproxy", "*", "--http0.9", "--limit-rate", rate,
            "--max-time", Integer.toString(Scene.SECONDS), "-o", "/dev/null", "http://" + Scene.SERVER + ":" + port);
    }
}
