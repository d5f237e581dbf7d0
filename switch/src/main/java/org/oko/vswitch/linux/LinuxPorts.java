package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.jvm.Frame;
import org.oko.vswitch.jvm.PortGroup;

/** Linux interfaces, all served by one thread that takes a batch from each in turn. */
public final class LinuxPorts implements PortGroup {
    private static final int BATCH = 64;
    /** Only bounds how long closing takes: a frame ends the wait at once. */
    private static final int POLL_MILLISECONDS = 100;
    // The size of struct pollfd, offsets in it, and its bits.
    private static final int POLL_ENTRY = 8;
    private static final int POLL_EVENTS = 4;
    private static final int POLL_RESULT = 6;
    private static final short READABLE = 1;
    private static final short FAILED = 8;

    private record Link(NetworkDevice device, PacketSocket socket, ReceiveRing ring, SendBatch batch) {
        static Link open(NetworkDevice device) throws IOException {
            PacketSocket socket = new PacketSocket(device, ReceiveRing.SLOT_BYTES, ReceiveRing.SLOTS);
            try {
                return new Link(device, socket, new ReceiveRing(socket), new SendBatch(socket, device));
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

    private final Link[] links;
    private final long[] ringDrops;
    private final Thread thread = Thread.ofPlatform().name("oko-packets").daemon().unstarted(this::run);
    private volatile Receiver receiver;
    private volatile boolean closed;

    public LinuxPorts(List<String> names) throws IOException {
        List<Link> opened = new ArrayList<>();
        try {
            for (String name : names) {
                opened.add(Link.open(NetworkDevice.named(name)));
            }
        } catch (IOException e) {
            opened.forEach(Link::close);
            throw e;
        }
        links = opened.toArray(Link[]::new);
        ringDrops = new long[links.length];
    }

    @Override
    public List<Port> describe() {
        return IntStream.range(0, links.length).mapToObj(index -> links[index].device().asPort(index + 1)).toList();
    }

    @Override
    public void start(Receiver target) {
        receiver = target;
        thread.start();
    }

    private void run() {
        ByteBuffer polled = Libc.allocate(links.length * POLL_ENTRY);
        long polledAddress = Libc.address(polled);
        for (int index = 0; index < links.length; index++) {
            polled.putInt(index * POLL_ENTRY, links[index].socket().descriptor());
            polled.putShort(index * POLL_ENTRY + POLL_EVENTS, READABLE);
        }
        Frame frame = new Frame();
        while (!closed) {
            boolean busy = false;
            for (int index = 0; index < links.length; index++) {
                busy |= serve(index + 1, links[index].ring(), frame);
            }
            if (!busy && Libc.poll(polledAddress, links.length, POLL_MILLISECONDS) > 0) {
                for (int index = 0; index < links.length; index++) {
                    if ((polled.getShort(index * POLL_ENTRY + POLL_RESULT) & FAILED) != 0) {
                        links[index].socket().clearError();
                    }
                }
            }
        }
    }

    private boolean serve(int port, ReceiveRing ring, Frame frame) {
        if (!ring.hasFrame()) {
            return false;
        }
        Receiver target = receiver;
        target.beginBatch();
        try {
            for (int count = 0; count < BATCH && ring.next(port, frame); count++) {
                target.receive(frame);
            }
        } finally {
            target.endBatch();
        }
        return true;
    }

    @Override
    public void send(int port, Frame frame) {
        links[port - 1].batch().add(frame);
    }

    @Override
    public void flush() {
        for (Link link : links) {
            link.batch().flush();
        }
    }

    @Override
    public long receiveDrops(int port) {
        ringDrops[port - 1] += links[port - 1].socket().takeDrops();
        return ringDrops[port - 1] + links[port - 1].ring().cutShort();
    }

    @Override
    public long sendDrops(int port) {
        return links[port - 1].batch().lost();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            thread.join();
            List.of(links).forEach(Link::close);
        } catch (InterruptedException e) {
            // The thread may still read a ring, so leaking it is safer than unmapping it.
            Thread.currentThread().interrupt();
        }
    }
}
