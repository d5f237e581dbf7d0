package org.oko.bench.plugin;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.jdt.annotation.Nullable;

/** The least that can read a map from a switch: one blocking socket and one buffer, with no object for an entry. */
final class BareClient implements AutoCloseable {
    private static final int HELLO = 0;
    private static final int ERROR = 1;
    private static final int ECHO_REQUEST = 2;
    private static final int ECHO_REPLY = 3;
    private static final int EXPERIMENTER = 4;
    private static final int OKO = 0x00024f4b;
    private static final int CAPABILITIES_REQUEST = 1;
    private static final int MAP_DUMP = 7;
    private static final int MAP_DATA = 10;
    private static final int TIMEOUT_MILLIS = 120_000;

    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final BlockingQueue<Integer> dumps = new LinkedBlockingQueue<>();
    private final ByteBuffer body = ByteBuffer.allocate(0x10000);
    private volatile @Nullable Socket socket;

    BareClient() throws IOException {
        listener.setSoTimeout(TIMEOUT_MILLIS);
    }

    InetSocketAddress address() {
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    void accept() throws IOException {
        Socket accepted = listener.accept();
        accepted.setTcpNoDelay(true);
        socket = accepted;
        send(HELLO, new byte[0]);
        send(EXPERIMENTER, ByteBuffer.allocate(12).putInt(OKO).putInt(CAPABILITIES_REQUEST).putInt(1 << 16).array());
        DataInputStream in = new DataInputStream(accepted.getInputStream());
        Thread.ofPlatform().daemon().start(() -> read(in));
    }

    /** Dumps the program's first map, and returns how many keys were not zero. */
    int visitKeys(int program) throws IOException {
        send(EXPERIMENTER, ByteBuffer.allocate(16).putInt(OKO).putInt(MAP_DUMP).putShort((short) program).array());
        try {
            return Objects.requireNonNullElse(dumps.poll(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS), -1);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    private void read(DataInputStream in) {
        int visited = 0;
        try {
            while (true) {
                in.readFully(body.array(), 0, 8);
                int type = body.get(1);
                in.readFully(body.array(), 0, Short.toUnsignedInt(body.getShort(2)) - 8);
                if (type == ECHO_REQUEST) {
                    send(ECHO_REPLY, new byte[0]);
                } else if (type == ERROR) {
                    dumps.add(-1);
                } else if (type == EXPERIMENTER && body.getInt(4) == MAP_DATA) {
                    visited += visitPart();
                    if (body.getShort(12) == 0) {
                        dumps.add(visited);
                        visited = 0;
                    }
                }
            }
        } catch (IOException e) {
            dumps.add(-1);
        }
    }

    private int visitPart() {
        int keySize = body.getInt(16);
        int entrySize = keySize + body.getInt(20);
        int visited = 0;
        for (int index = 0, count = body.getInt(24); index < count; index++) {
            visited += body.getInt(28 + index * entrySize + keySize - Integer.BYTES) == 0 ? 0 : 1;
        }
        return visited;
    }

    private synchronized void send(int type, byte[] content) throws IOException {
        Objects.requireNonNull(socket).getOutputStream().write(ByteBuffer.allocate(8 + content.length).put((byte) 4)
            .put((byte) type).putShort((short) (8 + content.length)).putInt(1).put(content).array());
    }

    @Override
    public void close() throws IOException {
        listener.close();
        Socket accepted = socket;
        if (accepted != null) {
            accepted.close();
        }
    }
}
