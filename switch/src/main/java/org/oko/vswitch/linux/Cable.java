package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.oko.vswitch.jvm.Frame;
import org.oko.vswitch.jvm.PortGroup;
import org.oko.vswitch.kernel.sys.Posix;

/** Sends and receives raw frames on an interface of another network namespace: the far end of a switch's port. */
public final class Cable implements AutoCloseable {
    private final PacketPorts ports = new PacketPorts();

    /** The listener gets each arriving frame, on a thread of the cable's own. */
    public Cable(Path namespace, String interfaceName, Consumer<byte[]> listener) throws IOException {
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
        try {
            Posix.inNamespace(namespace, () -> {
                ports.open(1, NetworkDevice.named(interfaceName), PacketPorts.MANY_SLOTS);
                return ports;
            });
        } catch (IOException e) {
            ports.close();
            throw e;
        }
        ports.listen(1);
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
