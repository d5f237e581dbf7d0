package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.lab.Eventually.eventually;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.oko.lab.EchoTransfer;
import org.oko.lab.Host;
import org.oko.lab.PacketCounter;
import org.oko.tools.run.Child;

/** Steady allowed and denied traffic through a switch that enforces {@link #policy}. It ends with the lab. */
final class GuardedTraffic implements AutoCloseable {
    static final int ECHO_PORT = 5201;

    private static final Pattern REPLY = Pattern.compile("bytes from .* icmp_seq=(\\d+)");

    private final EchoTransfer transfer;
    private final PacketCounter leaked;
    private final Child denied;
    private final Child pings;

    GuardedTraffic(Host client, Host server) {
        transfer = new EchoTransfer(client, server, ECHO_PORT);
        leaked = PacketCounter.dropping(server, "tcp dport 22");
        denied = client.start("hping3", "-q", "-n", "-S", "-p", "22", "-i", "u5000", "-c", "600000", server.ipv4());
        pings = client.start("ping", "-n", "-i", "0.05", "-c", "60000", server.ipv4());
    }

    /** The connection goes on, no denied packet has passed and no ping was lost, from the start until now. */
    void assertUnbroken() {
        transfer.awaitProgress();
        int sofar = answered().size();
        eventually(() -> answered().size() > sofar + 5);
        assertThat(answered()).as("the first pings answered").startsWith(
            IntStream.rangeClosed(1, sofar).boxed().toArray(Integer[]::new));
        assertThat(denied.alive()).as(denied::output).isTrue();
        assertThat(leaked.packets()).as("denied packets at the server").isZero();
    }

    /** Stops the streams, which cost an emulated switch much of its time. */
    @Override
    public void close() {
        denied.kill();
        pings.kill();
    }

    private List<Integer> answered() {
        String output = pings.output();
        return REPLY.matcher(output.substring(0, output.lastIndexOf('\n') + 1)).results()
            .map(reply -> Integer.valueOf(reply.group(1))).distinct().sorted().toList();
    }
}
