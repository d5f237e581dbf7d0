package org.oko.vswitch.agent;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.eclipse.jdt.annotation.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one controller connected: it tries again, ever more slowly, until it is closed. */
final class Connector {
    private static final Logger LOG = LoggerFactory.getLogger(Connector.class);
    private static final int CONNECT_MILLISECONDS = 5000;
    private static final long FIRST_PAUSE_MILLISECONDS = 100;
    private static final long LONGEST_PAUSE_MILLISECONDS = 2000;
    /** A connection that lasts this long was a good one, so the next try may come at once. */
    private static final long STABLE_NANOS = 5_000_000_000L;

    /** Readies a socket, and says where it is to connect. */
    interface Route {
        InetSocketAddress prepare(Socket socket) throws IOException;
    }

    private final Agent agent;
    private final Route route;
    private final InetSocketAddress address;
    private final @Nullable SSLContext tls;
    private final String name;
    private final Thread thread = Thread.ofVirtual().name("oko-read").unstarted(this::run);
    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private String lastProblem = "";

    Connector(Agent agent, InetSocketAddress address, Route route, @Nullable SSLContext tls) {
        this.route = route;
        this.agent = agent;
        this.address = address;
        this.tls = tls;
        name = address.getHostString() + ":" + address.getPort();
    }

    void start() {
        thread.start();
    }

    private void run() {
        long pause = FIRST_PAUSE_MILLISECONDS;
        try {
            while (!closed) {
                long started = System.nanoTime();
                connectOnce();
                pause = System.nanoTime() - started > STABLE_NANOS ? FIRST_PAUSE_MILLISECONDS
                    : Math.min(pause * 2, LONGEST_PAUSE_MILLISECONDS);
                // The jitter keeps a fleet from coming back to a restarted controller in step.
                Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause));
            }
        } catch (InterruptedException e) {
            LOG.debug("No longer connecting to {}", name);
        }
    }

    private void connectOnce() throws InterruptedException {
        try (Socket socket = new Socket()) {
            socket.setTcpNoDelay(true);
            socket.connect(route.prepare(socket), CONNECT_MILLISECONDS);
            Connection current = new Connection(socket, name);
            connection = current;
            current.run(secure(socket), agent, () -> lastProblem = "");
        } catch (IOException e) {
            String problem = e instanceof EOFException ? "it closed the connection" : e.toString();
            if (!closed && !problem.equals(lastProblem)) {
                LOG.warn("No connection to controller {}, trying again: {}", name, problem);
            }
            lastProblem = problem;
        } catch (RuntimeException e) {
            LOG.error("Dropping the connection to controller {} after a fault in the switch", name, e);
        } finally {
            connection = null;
        }
    }

    private Socket secure(Socket socket) throws IOException {
        if (tls == null) {
            return socket;
        }
        SSLSocket channel = (SSLSocket) tls.getSocketFactory()
            .createSocket(socket, address.getHostString(), address.getPort(), true);
        // Where one authority signs for switches too, only the name tells a controller from another switch.
        SSLParameters parameters = channel.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        channel.setSSLParameters(parameters);
        channel.startHandshake();
        return channel;
    }

    void dropIfSilent() {
        Connection current = connection;
        if (current != null) {
            current.dropIfSilent();
        }
    }

    void disconnect() {
        Connection current = connection;
        if (current != null) {
            current.close();
        }
    }

    void close() {
        closed = true;
        thread.interrupt();
        disconnect();
    }
}
