package org.oko.systemtests.plugin;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** A proxy between one switch and the controller that can change, or act upon, each OpenFlow message. */
final class FaultyWire implements AutoCloseable {
    static final UnaryOperator<byte[]> INTACT = message -> message;
    /** Returned in place of a message, it breaks the connection. */
    static final byte[] CUT = {};

    final AtomicInteger connections = new AtomicInteger();
    volatile UnaryOperator<byte[]> toSwitch = INTACT;
    volatile UnaryOperator<byte[]> toController = INTACT;

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

    FaultyWire(InetSocketAddress controller) throws IOException {
        Thread.ofPlatform().daemon().start(() -> {
            while (!server.isClosed()) {
                connect(controller);
            }
        });
    }

    InetSocketAddress address() {
        return (InetSocketAddress) server.getLocalSocketAddress();
    }

    /** Whether the plugin, rather than openflowplugin, sent or awaits this message. */
    static boolean isPlugins(byte[] message) {
        return (message[4] & 0xf0) == 0xf0;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    private void connect(InetSocketAddress controller) {
        try (Socket fromSwitch = server.accept(); Socket onward = new Socket()) {
            onward.connect(controller);
            connections.incrementAndGet();
            Thread.ofPlatform().daemon().start(() -> pump(onward, fromSwitch, true));
            pump(fromSwitch, onward, false);
        } catch (IOException controllerIsDown) {
            // The switch tries again by itself.
        }
    }

    private void pump(Socket from, Socket to, boolean towardsSwitch) {
        try (from; to) {
            to.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(from.getInputStream());
            while (true) {
                int head = in.readInt();
                byte[] message = ByteBuffer.allocate(head & 0xffff).putInt(head).array();
                in.readFully(message, Integer.BYTES, message.length - Integer.BYTES);
                byte[] passed = (towardsSwitch ? toSwitch : toController).apply(message);
                if (passed.length == 0) {
                    return;
                }
                to.getOutputStream().write(passed);
            }
        } catch (IOException eitherEndClosed) {
            // Both sockets close with it.
        }
    }
}
