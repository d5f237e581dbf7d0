package org.oko.vswitch.client;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A free port on loopback that switches connect to. */
public final class ControllerPort implements AutoCloseable {
    private final ServerSocket server;

    public ControllerPort() throws IOException {
        this(new ServerSocket());
    }

    /** Binds a socket of the caller's making, such as one for TLS. */
    public ControllerPort(ServerSocket unbound) throws IOException {
        server = unbound;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setSoTimeout(WireClient.PATIENCE_MILLISECONDS);
    }

    public InetSocketAddress address() {
        return new InetSocketAddress(server.getInetAddress().getHostAddress(), server.getLocalPort());
    }

    /** Waits for a switch, and exchanges HELLO with it. */
    public WireClient accept() throws IOException {
        return new WireClient(acceptSocket());
    }

    public Socket acceptSocket() throws IOException {
        Socket socket = server.accept();
        socket.setTcpNoDelay(true);
        return socket;
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
