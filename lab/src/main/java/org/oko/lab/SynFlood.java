package org.oko.lab;

import static org.oko.lab.Eventually.eventually;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.oko.tools.run.Child;

/** Some 300 forged SYNs a second from hping3, for 20 minutes at most. The port is part of their signature. */
public final class SynFlood {
    private final PacketCounter arrivals;
    private final Child sender;

    public SynFlood(Host from, Host to, int port) {
        arrivals = PacketCounter.dropping(to, "tcp dport " + port);
        sender = from.start("hping3", "-q", "-n", "-S", "--rand-source", "-I", "eth0", "-M", "7", "-L", "0",
            "-w", Integer.toString(port), "-p", Integer.toString(port), "-i", "u2500", "-c", "480000", to.ipv4());
        eventually(() -> arrived() > 0);
    }

    public long arrived() {
        return arrivals.packets();
    }

    public boolean goesOn() {
        return sender.alive();
    }

    /** Waits until the condition holds and nothing has arrived for a second, and returns what had. */
    public long awaitStopped(BooleanSupplier mitigated) {
        AtomicLong seen = new AtomicLong(-1);
        eventually().pollInterval(Duration.ofSeconds(1))
            .until(() -> seen.getAndSet(arrived()) == seen.get() && goesOn() && mitigated.getAsBoolean());
        return seen.get();
    }
}
