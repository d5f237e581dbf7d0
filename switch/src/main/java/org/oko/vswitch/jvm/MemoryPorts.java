package org.oko.vswitch.jvm;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import org.oko.vswitch.datapath.Port;

/** Ports that are method calls: a frame is switched on the thread that injects it. */
public final class MemoryPorts implements PortGroup {
    /** Gets the frames that leave the switch, one call at a time. It may inject. */
    public interface Sink {
        void accept(int port, byte[] frame);
    }

    private record Sent(int port, byte[] frame) { }

    private static final long LOCAL_ADDRESS = 0x024f4b000000L;

    private final int count;
    private final int[] numbers;
    private final Frame view = new Frame();
    private final Queue<Sent> waiting = new ArrayDeque<>();
    private volatile Receiver receiver;
    private volatile Sink sink;

    public MemoryPorts(int count) {
        this.count = count;
        numbers = IntStream.rangeClosed(1, count).toArray();
    }

    /** Without a sink, frames that leave are only counted. */
    public void onOutput(Sink target) {
        sink = target;
    }

    public void inject(int port, byte[] frame, int offset, int length) {
        if (!has(port)) {
            throw new IllegalArgumentException("There is no port " + port + ", only 1 to " + count);
        }
        Receiver target = receiver;
        target.beginBatch();
        try {
            target.receive(view.set(port, frame, offset, length, false));
        } finally {
            target.endBatch();
        }
    }

    @Override
    public List<Port> describe() {
        return IntStream.rangeClosed(1, count).mapToObj(port -> new Port(port, "p" + port, LOCAL_ADDRESS + port, true))
            .toList();
    }

    @Override
    public int capacity() {
        return count;
    }

    @Override
    public int[] numbers() {
        return numbers;
    }

    @Override
    public boolean has(int port) {
        return port >= 1 && port <= count;
    }

    @Override
    public void start(Receiver target) {
        target.beginBatch();
        describe().forEach(port -> target.name(port.number(), port.name()));
        target.endBatch();
        receiver = target;
    }

    @Override
    public void send(int port, Frame frame) {
        if (sink != null) {
            waiting.add(
                new Sent(port, Arrays.copyOfRange(frame.data(), frame.offset(), frame.offset() + frame.length())));
        }
    }

    @Override
    public void flush() {
        for (Sent sent = waiting.poll(); sent != null; sent = waiting.poll()) {
            sink.accept(sent.port(), sent.frame());
        }
    }

    @Override
    public long receiveDrops(int port) {
        return 0;
    }

    @Override
    public long sendDrops(int port) {
        return 0;
    }

    @Override
    public void close() {
        // Nothing is held open.
    }
}
