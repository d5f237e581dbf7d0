package org.oko.systemtests.firewall;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Stands between one switch and the controller, and counts the bytes that the controller sends. */
final class CountingProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final AtomicLong sent = new AtomicLong();

    CountingProxy(InetSocketAddress controller) throws IOException {
        threads.submit(() -> {
            try (Socket device = listener.accept();
                    Socket upstream = new Socket(controller.getAddress(), controller.getPort())) {
                threads.submit(() -> copy(device, upstream, new AtomicLong()));
                return copy(upstream, device, sent);
            }
        });
    }

    InetSocketAddress address() {
        return new InetSocketAddress(listener.getInetAddress(), listener.getLocalPort());
    }

    long bytesSentDuring(Runnable work) {
        long before = sent.get();
        work.run();
        return sent.get() - before;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private static long copy(Socket from, Socket to, AtomicLong count) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[1 << 16];
        for (int read = from.getInputStream().read(buffer); read > 0; read = from.getInputStream().read(buffer)) {
            count.addAndGet(read);
            to.getOutputStream().write(buffer, 0, read);
        }
        return count.get();
    }
}
