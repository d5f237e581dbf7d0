package org.oko.lab.floods;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.oko.lab.Host;
import org.oko.tools.run.Wait;
import org.oko.vswitch.linux.Cable;

/** Sends a flood from one host of a lab to another, for five minutes at most. */
public final class Flooder implements AutoCloseable {
    private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final AtomicLong sent = new AtomicLong();
    private final Cable cable;
    private final Thread thread;
    private volatile boolean stopped;

    /** The rate counts frames. */
    public Flooder(Host from, Host to, int rate, Supplier<List<byte[]>> packets) throws IOException {
        cable = new Cable(Path.of("/run/netns", from.namespace()), "eth0", frame -> { });
        byte[] addresses = HexFormat.ofDelimiter(":").parseHex(to.mac() + ":" + from.mac());
        thread = Thread.ofPlatform().daemon().name("flooder").start(() -> {
            long start = System.nanoTime();
            for (long elapsed = 0; !stopped && elapsed < LONGEST_NANOS; elapsed = System.nanoTime() - start) {
                if (sent.get() > elapsed / 1e9 * rate) {
                    LockSupport.parkNanos(PAUSE_NANOS);
                    continue;
                }
                for (byte[] frame : packets.get()) {
                    System.arraycopy(addresses, 0, frame, 0, addresses.length);
                    cable.send(frame);
                    sent.incrementAndGet();
                }
            }
        });
    }

    public long sent() {
        return sent.get();
    }

    @Override
    public void close() {
        if (!stopped) {
            stopped = true;
            Wait.until("the flood to end", Duration.ofSeconds(30), () -> !thread.isAlive());
            cable.close();
        }
    }
}
