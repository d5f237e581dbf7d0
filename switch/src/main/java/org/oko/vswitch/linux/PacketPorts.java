package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.jvm.Frame;
import org.oko.vswitch.jvm.PortGroup;
import org.oko.vswitch.kernel.sys.Threads;
import org.oko.vswitch.ports.PortUse;

/**
 * Packet sockets, all served by one thread that takes a batch from each in turn. Another thread adds and removes them.
 */
final class PacketPorts implements AutoCloseable {
    static final int CAPACITY = PortUse.SOCKETS.maxPorts();
    /** A ring of 16 MiB for a port that is named, and of 1 MiB for each of the many that a pattern may match. */
    static final int MANY_SLOTS = 8192;
    static final int FEW_SLOTS = 512;

    private static final int BATCH = 64;
    /** While others are busy, a port that can wait gets one round in this many. */
    private static final int WAITING_ROUNDS = 4;
    private static final int CLOSE_ON_EXEC = 0x80000;
    // The size of struct pollfd, offsets in it, and its bits.
    private static final int POLL_ENTRY = 8;
    private static final int POLL_EVENTS = 4;
    private static final int POLL_RESULT = 6;
    private static final short READABLE = 1;
    private static final short FAILED = 8;

    private record Open(int number, PacketSocket socket, ReceiveRing ring, SendBatch batch) {
        static Open on(int number, NetworkDevice device, int slots) throws IOException {
            PacketSocket socket = new PacketSocket(device, ReceiveRing.SLOT_BYTES, slots);
            try {
                return new Open(number, socket, new ReceiveRing(socket, slots), new SendBatch(socket, device));
            } catch (IOException e) {
                socket.close();
                throw e;
            }
        }

        void close() {
            ring.close();
            batch.close();
            socket.close();
        }
    }

    private final int wakeUp;
    private final Thread thread = Thread.ofPlatform().name("oko-packets").daemon().unstarted(this::run);
    private final long[] receiveDrops = new long[CAPACITY + 1];
    private final long[] sendDrops = new long[CAPACITY + 1];
    private volatile PortGroup.Receiver receiver;
    // These two change inside a batch, so that no sender sees them change.
    private final @Nullable Open[] byNumber = new Open[CAPACITY + 1];
    private int[] numbers = {};
    private volatile Open[] all = {};
    /** What the thread last saw of {@link #all}. It touches no other socket. */
    private volatile Open[] served = all;
    private volatile boolean closed;

    PacketPorts() throws IOException {
        wakeUp = Libc.check(Libc.eventfd(0, CLOSE_ON_EXEC), "make an event descriptor");
    }

    /** Comes before the first port. */
    void start(PortGroup.Receiver target) {
        receiver = target;
        thread.start();
    }

    /** The port's frames wait in its ring until {@link #listen}. */
    void open(int number, NetworkDevice device, int slots) throws IOException {
        set(number, Open.on(number, device, slots));
        receiver.beginBatch();
        try {
            receiver.name(number, device.name());
        } finally {
            receiver.endBatch();
        }
    }

    void listen(int number) {
        Open port = byNumber[number];
        if (!List.of(all).contains(port)) {
            serve(Stream.concat(Stream.of(all), Stream.of(port)));
        }
    }

    void release(int number) {
        Open port = byNumber[number];
        if (port != null) {
            serve(Stream.of(all).filter(other -> other != port));
            while (served != all && thread.isAlive()) {
                LockSupport.parkNanos(100_000);
            }
            set(number, null);
            port.close();
        }
    }

    synchronized void forget(int number) {
        receiveDrops[number] = 0;
        sendDrops[number] = 0;
        receiver.forget(number);
    }

    int[] numbers() {
        return numbers;
    }

    boolean has(int number) {
        return number >= 1 && number <= CAPACITY && byNumber[number] != null;
    }

    void send(int number, Frame frame) {
        byNumber[number].batch().add(frame);
    }

    void flush() {
        for (int number : numbers) {
            byNumber[number].batch().flush();
        }
    }

    synchronized long receiveDrops(int number) {
        Open port = byNumber[number];
        receiveDrops[number] += port == null ? 0 : port.socket().takeDrops();
        return receiveDrops[number] + (port == null ? 0 : port.ring().cutShort());
    }

    synchronized long sendDrops(int number) {
        Open port = byNumber[number];
        return sendDrops[number] + (port == null ? 0 : port.batch().lost());
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            wake();
            Threads.join(thread);
            IntStream.of(numbers).forEach(this::release);
            Libc.close(wakeUp);
        }
    }

    private void set(int number, @Nullable Open port) {
        receiver.beginBatch();
        try {
            synchronized (this) {
                receiveDrops[number] = receiveDrops(number);
                sendDrops[number] = sendDrops(number);
                byNumber[number] = port;
            }
            numbers = IntStream.rangeClosed(1, CAPACITY).filter(this::has).toArray();
        } finally {
            receiver.endBatch();
        }
    }

    private void serve(Stream<Open> ports) {
        all = ports.toArray(Open[]::new);
        wake();
    }

    private void wake() {
        Libc.write(wakeUp, new long[] {1}, Long.BYTES);
    }

    private void run() {
        ByteBuffer polled = Libc.allocate((CAPACITY + 1) * POLL_ENTRY);
        long polledAddress = Libc.address(polled);
        Frame frame = new Frame();
        while (!closed) {
            Open[] ports = all;
            served = ports;
            for (int index = 0; index <= ports.length; index++) {
                polled.putInt(index * POLL_ENTRY, index < ports.length ? ports[index].socket().descriptor() : wakeUp)
                    .putShort(index * POLL_ENTRY + POLL_EVENTS, READABLE);
            }
            for (long round = 0; !closed && ports == all; round++) {
                boolean busy = serve(ports, false, frame);
                if (!busy || round % WAITING_ROUNDS == 0) {
                    busy |= serve(ports, true, frame);
                }
                if (!busy && Libc.poll(polledAddress, ports.length + 1, -1) > 0) {
                    clearEvents(ports, polled);
                }
            }
        }
    }

    private void clearEvents(Open[] ports, ByteBuffer polled) {
        for (int index = 0; index < ports.length; index++) {
            if ((polled.getShort(index * POLL_ENTRY + POLL_RESULT) & FAILED) != 0) {
                ports[index].socket().clearError();
            }
        }
        if (polled.getShort(ports.length * POLL_ENTRY + POLL_RESULT) != 0) {
            Libc.read(wakeUp, new long[1], Long.BYTES);
        }
    }

    private boolean serve(Open[] ports, boolean evenThoseThatCanWait, Frame frame) {
        boolean busy = false;
        for (Open port : ports) {
            if (port.ring().hasFrame() && (evenThoseThatCanWait || !receiver.canWait(port.number()))) {
                serve(port, frame);
                busy = true;
            }
        }
        return busy;
    }

    private void serve(Open port, Frame frame) {
        receiver.beginBatch();
        try {
            for (int count = 0; count < BATCH && port.ring().next(port.number(), frame); count++) {
                receiver.receive(frame);
            }
        } finally {
            receiver.endBatch();
        }
    }
}
