package org.oko.lab;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.tools.run.Child;

/** Carries TCP connections from a namespace to one address of the machine, through a Unix socket. */
public final class Relay {
    private static final Duration START_LIMIT = Duration.ofSeconds(30);

    private final Host inside;
    private final String entrance;
    private final InetSocketAddress target;
    private final Path socket;
    private final List<Child> ends = new ArrayList<>();

    Relay(Host inside, String entrance, InetSocketAddress target, Path socket) {
        this.inside = inside;
        this.entrance = entrance;
        this.target = target;
        this.socket = socket;
    }

    /** Where the lab connects to, as HOST:PORT. */
    public String address() {
        return entrance + ":" + target.getPort();
    }

    /** Lets connections through, again after a {@link #cut}. */
    public synchronized void connect() {
        if (ends.isEmpty()) {
            String address = target.getHostString();
            ends.add(Child.start(socat("UNIX-LISTEN:" + socket + ",fork,unlink-early",
                "TCP4:" + address + ":" + target.getPort() + ",nodelay")));
            ends.add(inside.start(socat("TCP4-LISTEN:" + target.getPort() + ",bind=" + entrance
                + ",fork,reuseaddr,nodelay", "UNIX-CONNECT:" + socket)));
            ends.forEach(end -> end.awaitOutput("listening on", START_LIMIT));
        }
    }

    /** Breaks the open connections and refuses new ones. */
    public synchronized void cut() {
        ends.forEach(Child::kill);
        ends.clear();
    }

    private static List<String> socat(String from, String to) {
        return List.of("socat", "-d", "-d", "-b", "131072", from, to);
    }
}
