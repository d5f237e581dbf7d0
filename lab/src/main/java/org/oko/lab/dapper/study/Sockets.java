package org.oko.lab.dapper.study;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;
import org.oko.packet.IpAddress;

/** The sockets of a scenario. */
final class Sockets {
    static final int TCP_NODELAY = 1;
    /** All payload is zeros, so the relay need keep only headers. */
    static final byte[] DATA = new byte[1 << 15];

    private static final int TCP_CONGESTION = 13;

    private Sockets() {
    }

    static int open(Scenario scenario) {
        int socket = Libc.check(Libc.socket(scenario.ipv6() ? 10 : 2, 1 | Libc.NONBLOCK, 0), "open a socket");
        byte[] control = scenario.congestionControl().getBytes(StandardCharsets.US_ASCII);
        Libc.check(Libc.setsockopt(socket, Libc.SOL_TCP, TCP_CONGESTION, control, control.length),
            "choose " + scenario.congestionControl());
        return socket;
    }

    static void listen(int socket, Scenario scenario) {
        byte[] address = address(scenario, StudyRelay.local(scenario.ipv6()));
        Libc.check(Libc.bind(socket, address, address.length), "bind");
        Libc.check(Libc.listen(socket, 1), "listen");
    }

    static void connect(int socket, Scenario scenario) {
        byte[] address = address(scenario, StudyRelay.remote(scenario.ipv6()));
        Libc.connect(socket, address, address.length);
    }

    private static byte[] address(Scenario scenario, IpAddress host) {
        ByteBuffer address = Libc.buffer(scenario.ipv6() ? 28 : 16).putShort((short) (scenario.ipv6() ? 10 : 2))
            .put((byte) (scenario.port() >> 8)).put((byte) scenario.port());
        return address.put(scenario.ipv6() ? 8 : 4, host.bytes()).array();
    }

    static boolean isWritable(int socket) {
        return Libc.ppoll(new int[] {socket, Libc.POLLOUT}, 1, new long[2], 0) > 0;
    }

    /** Returns how much of it the socket took. */
    static long write(int socket, long bytes) {
        return repeat(bytes, most -> Libc.write(socket, DATA, most));
    }

    static long read(int socket, long bytes) {
        return repeat(bytes, most -> Libc.read(socket, DATA, most));
    }

    private static long repeat(long bytes, LongUnaryOperator call) {
        long done = 0;
        for (long step = DATA.length; step == DATA.length && done < bytes; done += Math.max(0, step)) {
            step = call.applyAsLong(Math.min(DATA.length, bytes - done));
        }
        return done;
    }
}
