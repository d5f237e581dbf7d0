package org.oko.firewall.core.conntrack;

import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.eclipse.jdt.annotation.Nullable;

/**
 * A nameless network namespace whose only way in or out is a TUN device that this object holds. One thread lives in
 * it, and the sockets and processes which that thread makes belong to it.
 */
final class Namespace implements AutoCloseable {
    private static final int CLONE_NEWNET = 0x40000000;
    private static final int READ_WRITE_NONBLOCKING_CLOEXEC = 0x80802;
    private static final long TUNSETIFF = 0x400454caL;
    private static final int IFREQ_BYTES = 40;

    interface Libc extends Library {
        Libc C = Native.load("c", Libc.class);

        int unshare(int flags);

        int open(String path, int flags);

        int ioctl(int fd, long request, byte[] argument);

        long read(int fd, byte[] buffer, long size);

        long write(int fd, byte[] buffer, long size);

        int close(int fd);
    }

    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final byte[] buffer;
    private final int tun;

    /** Packets that are longer than {@code readBytes} are read cut short. */
    Namespace(int mtu, int readBytes) {
        buffer = new byte[readBytes];
        tun = inside(() -> {
            check(Libc.C.unshare(CLONE_NEWNET), "unshare");
            int fd = check(Libc.C.open("/dev/net/tun", READ_WRITE_NONBLOCKING_CLOEXEC), "open /dev/net/tun");
            byte[] request = Arrays.copyOf("wire".getBytes(StandardCharsets.US_ASCII), IFREQ_BYTES);
            request[16] = 0x01; // IFF_TUN
            request[17] = 0x10; // IFF_NO_PI
            check(Libc.C.ioctl(fd, TUNSETIFF, request), "TUNSETIFF");
            return fd;
        });
        // Without an address of its own, the device sends nothing by itself.
        run("ip link set wire addrgenmode none multicast off mtu " + mtu + " txqueuelen 10000 && ip link set wire up"
            + " && ip route add default dev wire && ip -6 route add default dev wire", "");
    }

    <T> T inside(Callable<T> work) {
        try {
            return thread.submit(work).get();
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    String run(String command, String input) {
        return inside(() -> {
            Process process = new ProcessBuilder("sh", "-ec", command).redirectErrorStream(true).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(StandardCharsets.UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.waitFor() != 0) {
                throw new IOException(command + " failed: " + output);
            }
            return output;
        });
    }

    /** The kernel has dealt with the packet when this returns. */
    void send(byte[] packet) {
        Libc.C.write(tun, packet, packet.length);
    }

    byte @Nullable [] receive() {
        int length = (int) Libc.C.read(tun, buffer, buffer.length);
        return length <= 0 ? null : Arrays.copyOf(buffer, Math.min(length, buffer.length));
    }

    @Override
    public void close() {
        Libc.C.close(tun);
        thread.shutdown();
    }

    private static int check(int result, String call) throws IOException {
        if (result < 0) {
            throw new IOException(call + " failed with errno " + Native.getLastError());
        }
        return result;
    }
}
