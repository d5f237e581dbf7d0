package org.oko.lab;

import java.time.Duration;
import org.oko.cli.FailedException;
import org.oko.tools.run.Child;
import org.oko.tools.run.Wait;

/** One long TCP connection that sends numbered lines and checks their echo. It ends with the lab. */
public final class EchoTransfer {
    private static final Duration LIMIT = Duration.ofMinutes(3);
    private static final String CLIENT = """
        import socket, sys, time
        peer = socket.create_connection((sys.argv[1], int(sys.argv[2]))).makefile("rwb")
        for number in range(1, 100000):
            line = b"%d %s\\n" % (number, b"x" * 4000)
            peer.write(line); peer.flush()
            assert peer.readline() == line
            if number % 10 == 0: print("echoed", flush=True)
            time.sleep(0.05)
        """;

    private final Child client;

    /** Returns once data flows. */
    public EchoTransfer(Host from, Host to, int port) {
        to.start("socat", "TCP4-LISTEN:" + port + ",reuseaddr", "PIPE");
        Wait.until("the echo server", LIMIT, () -> to.listens(port));
        client = from.start("python3", "-c", CLIENT, to.ipv4(), Integer.toString(port));
        awaitProgress();
    }

    /** Fails if the connection has broken or stalls. */
    public void awaitProgress() {
        int before = client.output().length();
        Wait.until("the transfer to go on", LIMIT, () -> client.output().length() > before || !client.alive());
        if (!client.alive() || client.output().contains("Traceback")) {
            throw new FailedException("the transfer broke: " + client.output().replace("echoed\n", ""));
        }
    }
}
