package org.oko.vswitch.kernel;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.vm.Printf;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.kernel.sys.Ring;
import org.oko.vswitch.kernel.sys.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that passes the ring buffer's records to the agent, and does the datapath's chores in between. */
final class Reporter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
    private static final int CHORE_MILLIS = 100;
    private static final int PRINTS_A_CHORE = 2;
    private static final int HEADER = Scratch.FRAME - Scratch.EVENT;

    private final Ring ring;
    private final Datapath.Listener listener;
    private final LongFunction<@Nullable Flow> flows;
    private final Holding holding;
    private final Injector injector;
    private final Runnable chores;
    private final Thread thread = Thread.ofPlatform().name("kernel-events").daemon().unstarted(this::run);
    private final byte[] frame = new byte[Scratch.MAX_FRAME];
    private final AtomicLong orphans = new AtomicLong();
    private volatile boolean running = true;
    private int prints;

    Reporter(Ring ring, Datapath.Listener listener, LongFunction<@Nullable Flow> flows, Holding holding,
            Injector injector, Runnable chores) {
        this.ring = ring;
        this.listener = listener;
        this.flows = flows;
        this.holding = holding;
        this.injector = injector;
        this.chores = chores;
    }

    void start() {
        thread.start();
    }

    /** The packet-ins whose rules were long gone when they were read. */
    long orphans() {
        return orphans.get();
    }

    @Override
    public void close() {
        running = false;
        Threads.join(thread);
    }

    private void run() {
        long nextChores = System.nanoTime();
        while (running) {
            try {
                ring.poll(CHORE_MILLIS, this::read);
                if (System.nanoTime() - nextChores >= 0) {
                    nextChores = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(CHORE_MILLIS);
                    prints = 0;
                    holding.tick();
                    chores.run();
                }
            } catch (RuntimeException e) {
                LOG.warn("Cannot handle an event from the kernel", e);
            }
        }
    }

    private void read(ByteBuffer record) {
        long subject = record.getLong(Scratch.EVENT_SUBJECT - Scratch.EVENT);
        int kind = record.getInt(0);
        if (kind == Scratch.PACKET_IN) {
            packetIn(flows.apply(subject), record);
        } else if (kind == Scratch.MAPS_MARKED) {
            listener.mapsMarked((int) subject);
        } else if (kind == Scratch.TO_HOLD) {
            record.get(HEADER, frame, 0, record.limit() - HEADER);
            holding.offer(record.getInt(Scratch.IN_PORT - Scratch.EVENT), frame, record.limit() - HEADER);
        } else if (kind == Scratch.TO_SEND) {
            injector.send((int) subject, Ports.IN_PORT, frameOf(record));
        } else if (kind == Scratch.TO_JUDGE) {
            injector.judge(record.getInt(Scratch.IN_PORT - Scratch.EVENT), (int) subject, frameOf(record));
        } else {
            print(record);
        }
    }

    private static byte[] frameOf(ByteBuffer record) {
        byte[] written = new byte[record.limit() - HEADER];
        record.get(HEADER, written);
        return written;
    }

    private void packetIn(@Nullable Flow flow, ByteBuffer record) {
        if (flow == null) {
            orphans.incrementAndGet();
            return;
        }
        int captured = record.limit() - HEADER;
        record.get(HEADER, frame, 0, captured);
        listener.packetIn(flow, record.getInt(Scratch.IN_PORT - Scratch.EVENT),
            record.getLong(Scratch.EVENT_METADATA - Scratch.EVENT), frame, 0, captured,
            record.getInt(Scratch.LENGTH - Scratch.EVENT));
    }

    private void print(ByteBuffer record) {
        if (prints++ < PRINTS_A_CHORE) {
            long[] arguments = new long[HelperCode.PRINTED_ARGUMENTS];
            Arrays.setAll(arguments, i -> record.getLong((i + 1) * Long.BYTES));
            byte[] format = new byte[record.limit() - (arguments.length + 1) * Long.BYTES];
            record.get(record.limit() - format.length, format);
            LOG.info("A program prints: {}", Printf.format(format, 0, arguments));
        }
    }
}
