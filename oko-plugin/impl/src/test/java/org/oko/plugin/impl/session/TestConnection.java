package org.oko.plugin.impl.session;

import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.oko.pipeline.Capabilities;
import org.oko.plugin.openflow.SwitchConnection;
import org.oko.plugin.openflow.wire.Replies;
import org.oko.plugin.openflow.wire.Wire;

/** What openflowplugin does for one connection, on a bare socket, with hooks for faults. */
final class TestConnection implements SwitchConnection {
    private static final int HELLO = 0;
    private static final int ECHO_REQUEST = 2;
    private static final int ECHO_REPLY = 3;
    private static final int FEATURES_REQUEST = 5;
    private static final int FEATURES_REPLY = 6;
    private static final int CAPABILITIES_REPLY = 2;
    private static final int FEATURES_OFFSET = 12;

    private final Socket socket;
    private final TestController controller;
    private final Fleet fleet;
    private final Semaphore barriers = new Semaphore(0);
    private volatile Receiver receiver = (type, xid, body) -> { };

    TestConnection(Socket socket, TestController controller, Fleet fleet) {
        this.socket = socket;
        this.controller = controller;
        this.fleet = fleet;
    }

    void serve() {
        try (socket) {
            socket.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            write(message(HELLO, 1, new byte[0]));
            write(message(FEATURES_REQUEST, 2, new byte[0]));
            while (true) {
                int type = in.readUnsignedShort() & 0xff;
                byte[] body = new byte[in.readUnsignedShort() - Wire.HEADER];
                int xid = in.readInt();
                in.readFully(body);
                handle(type, xid, body);
            }
        } catch (IOException e) {
            controller.ended(this, fleet);
        }
    }

    private void handle(int type, int xid, byte[] body) throws IOException {
        if (type == FEATURES_REPLY) {
            controller.began(this, fleet);
        } else if (type == ECHO_REQUEST) {
            write(message(ECHO_REPLY, xid, body));
        } else if (Replies.isForPlugin(type, xid, Unpooled.wrappedBuffer(body))) {
            if (controller.kind == SwitchKind.TABLES && type == Wire.EXPERIMENTER && body[7] == CAPABILITIES_REPLY) {
                ByteBuffer.wrap(body).putInt(FEATURES_OFFSET, (1 << Capabilities.Feature.STAGES.ordinal()) - 1);
            }
            receiver.receive(type, xid, controller.tamper.apply(body));
        } else if (type == Wire.BARRIER_REPLY) {
            barriers.release();
        }
    }

    @Override
    public String address() {
        return socket.getRemoteSocketAddress().toString();
    }

    @Override
    public void setReceiver(Receiver value) {
        receiver = value;
    }

    @Override
    public boolean send(byte[] messages) {
        try {
            for (int at = 0; at < messages.length;) {
                int end = at + (ByteBuffer.wrap(messages).getShort(at + 2) & 0xffff);
                byte[] message = Arrays.copyOfRange(messages, at, end);
                controller.beforeSending(message);
                write(message);
                Runnable observer = controller.afterEachMessage;
                if (observer != null && sync()) {
                    observer.run();
                }
                at = end;
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** Waits until the switch has done all that was sent. */
    boolean sync() throws IOException {
        write(message(Wire.BARRIER_REQUEST, 3, new byte[0]));
        try {
            return barriers.tryAcquire(30, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    @Override
    public void disconnect() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] message(int type, int xid, byte[] body) {
        return ByteBuffer.allocate(Wire.HEADER + body.length).put((byte) Wire.VERSION).put((byte) type)
            .putShort((short) (Wire.HEADER + body.length)).putInt(xid).put(body).array();
    }
}
