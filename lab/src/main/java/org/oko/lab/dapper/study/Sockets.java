package org.oko.lab.dapper.study;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.oko.lab.dapper.study.Scenario.Bottleneck;
import org.oko.packet.IpAddress;

/** Both ends of one scenario's connection, and the applications on them. Nothing here blocks. */
final class Sockets {
    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int SO_MAX_PACING_RATE = 47;
    private static final int TCP_NODELAY = 1;
    private static final int TCP_CONGESTION = 13;
    private static final int TCP_NOTSENT_LOWAT = 25;
    private static final int BACKLOG_BYTES = 48 << 10;
    private static final long SAMPLE_PERIOD = 37_000_000;
    private static final byte[] DATA = new byte[1 << 15];

    private final Scenario scenario;
    private final long start;
    private final int listener;
    private final int sender;
    private final KernelView kernel = new KernelView();
    private int receiver = -1;
    private boolean connecting;
    private long nextWrite;
    private long nextRead;
    private long nextSample = SAMPLE_PERIOD;

    /** The connection opens at {@code start}, on the clock that is passed to the other methods. */
    Sockets(Scenario scenario, long start) {
        this.scenario = scenario;
        this.start = start;
        listener = socket();
        sender = socket();
        if (scenario.first() == Bottleneck.SMALL_RECEIVE_BUFFER) {
            Libc.setOption(listener, Libc.SOL_SOCKET, SO_RCVBUF, scenario.smallBuffer());
        } else if (scenario.first() == Bottleneck.SLOW_READER || scenario.second() == Bottleneck.SLOW_READER) {
            // Left to itself the buffer grows, and takes much of the run to fill.
            Libc.setOption(listener, Libc.SOL_SOCKET, SO_RCVBUF, (int) Math.max(64 << 10, 3L * scenario.smallBuffer()));
        }
        byte[] address = address(StudyRelay.local(scenario.ipv6()));
        Libc.check(Libc.bind(listener, address, address.length), "bind");
        Libc.check(Libc.listen(listener, 1), "listen");

        byte[] control = scenario.congestionControl().getBytes(StandardCharsets.US_ASCII);
        Libc.check(Libc.setsockopt(sender, Libc.SOL_TCP, TCP_CONGESTION, control, control.length),
            "choose " + scenario.congestionControl());
        Libc.setOption(sender, Libc.SOL_TCP, TCP_NODELAY, scenario.chunk() % 2);
        Libc.setOption(sender, Libc.SOL_TCP, TCP_NOTSENT_LOWAT, BACKLOG_BYTES);
        if (scenario.first() == Bottleneck.SMALL_SEND_BUFFER) {
            Libc.setOption(sender, Libc.SOL_SOCKET, SO_SNDBUF, scenario.smallBuffer());
        } else if (scenario.first() == Bottleneck.PACED_SOCKET) {
            Libc.setOption(sender, Libc.SOL_SOCKET, SO_MAX_PACING_RATE, (int) scenario.rate());
        }
    }

    private int socket() {
        return Libc.check(Libc.socket(scenario.ipv6() ? 10 : 2, 1 | Libc.NONBLOCK, 0), "open a socket");
    }

    private byte[] address(IpAddress host) {
        ByteBuffer address = Libc.buffer(scenario.ipv6() ? 28 : 16).putShort((short) (scenario.ipv6() ? 10 : 2))
            .put((byte) (scenario.port() >> 8)).put((byte) scenario.port());
        return address.put(scenario.ipv6() ? 8 : 4, host.bytes()).array();
    }

    /** Does what is due by the clock. Call it about every millisecond. */
    void tick(long now) {
        long age = now - start;
        if (age < 0) {
            return;
        }
        if (!connecting) {
            byte[] address = address(StudyRelay.remote(scenario.ipv6()));
            Libc.connect(sender, address, address.length);
            connecting = true;
        }
        if (age >= nextSample) {
            kernel.sample(sender, age);
            nextSample += SAMPLE_PERIOD;
            write(now);
        }
        if (scenario.at(age) == Bottleneck.PACED_APPLICATION) {
            write(now);
        } else if (scenario.at(age) == Bottleneck.SLOW_READER || scenario.first() == Bottleneck.SLOW_READER) {
            read(now);
        }
    }

    void write(long now) {
        long age = now - start;
        if (scenario.at(age) != Bottleneck.PACED_APPLICATION) {
            // A write may overrun the buffer by its own size, so the size decides how bursty a small buffer is.
            int size = scenario.first() == Bottleneck.SMALL_SEND_BUFFER ? scenario.chunk() : DATA.length;
            boolean accepted = true;
            while (accepted && Libc.ppoll(new int[] {sender, Libc.POLLOUT}, 1, new long[2], 0) > 0) {
                accepted = Libc.write(sender, DATA, size) > 0;
            }
        } else if (age >= nextWrite) {
            Libc.write(sender, DATA, scenario.chunk());
            nextWrite = after(nextWrite, age);
        }
    }

    void read(long now) {
        long age = now - start;
        receiver = receiver < 0 ? Libc.accept4(listener, 0, 0, Libc.NONBLOCK) : receiver;
        if (receiver < 0) {
            return;
        }
        if (scenario.at(age) != Bottleneck.SLOW_READER) {
            long read = DATA.length;
            while (read == DATA.length) {
                read = Libc.read(receiver, DATA, DATA.length);
            }
        } else if (age >= nextRead) {
            Libc.read(receiver, DATA, scenario.chunk());
            nextRead = after(nextRead, age);
        }
    }

    /** When the next chunk is due. A late application does not catch up in a burst. */
    private long after(long due, long age) {
        return Math.max(due + scenario.chunk() * 1_000_000_000L / scenario.rate(), age);
    }

    Truth truth(long epochNanos) {
        return kernel.truth(sender, scenario.port(), (epochNanos + start) / 1_000_000);
    }
}
