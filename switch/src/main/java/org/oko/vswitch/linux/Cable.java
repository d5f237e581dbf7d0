package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.oko.vswitch.jvm.Frame;
import org.oko.vswitch.jvm.PortGroup;

/** Sends and receives raw frames on an interface of another network namespace: the far end of a switch's port. */
public final class Cable implements AutoCloseable {
    private static final int NETWORK_NAMESPACE = 0x40000000;
    private static final int READ_ONLY_CLOEXEC = 0x80000;

    private final LinuxPorts ports;

    /** The listener gets each arriving frame, on a thread of the cable's own. */
    public Cable(Path namespace, String interfaceName, Consumer<byte[]> listener) throws IOException {
        ports = openIn(namespace, interfaceName);
        ports.start(new PortGroup.Receiver() {
            @Override
            public void beginBatch() {
                // Frames are handed over one by one.
            }

            @Override
            public void receive(Frame frame) {
                listener.accept(Arrays.copyOfRange(frame.data(), frame.offset(), frame.offset() + frame.length()));
            }

            @Override
            public void endBatch() {
                // Nothing was held back.
            }
        });
    }

    /** A socket stays in the namespace where it was made, so one short-lived thread goes there to make it. */
    private static LinuxPorts openIn(Path namespace, String interfaceName) throws IOException {
        FutureTask<LinuxPorts> opening = new FutureTask<>(() -> {
            int handle = Libc.check(Libc.open(namespace.toString(), READ_ONLY_CLOEXEC), "open " + namespace);
            try {
                Libc.check(Libc.setns(handle, NETWORK_NAMESPACE), "enter " + namespace);
            } finally {
                Libc.close(handle);
            }
            return new LinuxPorts(List.of(interfaceName));
        });
        Thread.ofPlatform().start(opening);
        try {
            return opening.get();
        } catch (ExecutionException e) {
            throw new IOException(e.getCause().getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("Interrupted while opening " + interfaceName, e);
        }
    }

    public synchronized void send(byte[] frame) {
        ports.send(1, new Frame().set(1, frame, 0, frame.length, false));
        ports.flush();
    }

    @Override
    public void close() {
        ports.close();
    }
}
