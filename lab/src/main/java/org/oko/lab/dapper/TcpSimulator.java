package org.oko.lab.dapper;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Iterator;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;
import org.oko.packet.PacketBuilder;
import org.oko.packet.TcpOptions;

/**
 * One download by a small NewReno TCP, from handshake to close, as a switch beside the server sees it. The same seed
 * gives the same frames. They are made as they are asked for, in the order of their times.
 */
public final class TcpSimulator implements Iterator<TcpSimulator.Frame> {
    private static final int MSS = 1448;
    private static final int SCALE = 7;
    private static final long MILLISECOND = 1_000_000;
    /** From the switch to the server, and to the client. */
    private static final long NEAR = MILLISECOND / 10;
    private static final long FAR = 20 * MILLISECOND;
    private static final long PER_SEGMENT = MILLISECOND / 4;
    private static final long TIMEOUT = 250 * MILLISECOND;
    private static final long APPLICATION_PERIOD = 100 * MILLISECOND;
    private static final int WRITE_BYTES = 6000;
    private static final int READ_BYTES = 8 * MSS;
    private static final double LOSS = 0.04;

    /** What holds the download back. Each moves roughly 100 segments a second. */
    public enum Trouble {
        SLOW_SENDER, LOSSY_PATH, SLOW_READER
    }

    /** A frame, and when it passes the switch, in nanoseconds from the first one. */
    public record Frame(long timeNanos, boolean fromClient, byte[] bytes) {
    }

    private record Event(long time, long number, Runnable action) {
    }

    private final Trouble trouble;
    private final PacketBuilder up;
    private final PacketBuilder down;
    private final long end;
    private final RandomGenerator random;
    private final long clientStart;
    private final long serverStart;
    private final int receiveBuffer;
    private final Queue<Event> events =
        new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::number));
    private final Queue<Frame> ready = new ArrayDeque<>();
    private long now;
    private long eventCount;
    private long linkFreeAt;

    // The server. Positions count payload bytes from 0.
    private long written;
    private long sent;
    private long acked;
    private long recover;
    private long window;
    private double congestionWindow = 10 * MSS;
    private double threshold = Double.MAX_VALUE;
    private int duplicates;
    private long lastProgress;
    private long clientStamp;
    private boolean closed;

    // The client.
    private final NavigableSet<Long> outOfOrder = new TreeSet<>();
    private long received;
    private long read;
    private long serverStamp;

    public TcpSimulator(Trouble trouble, IpAddress client, int clientPort, IpAddress server, int serverPort,
            Duration duration, long seed) {
        this.trouble = trouble;
        up = PacketBuilder.tcp(client, clientPort, server, serverPort);
        down = PacketBuilder.tcp(server, serverPort, client, clientPort).macs(0x020000000002L, 0x020000000001L);
        end = duration.toNanos();
        random = new Random(seed);
        clientStart = random.nextInt();
        serverStart = random.nextInt();
        receiveBuffer = trouble == Trouble.SLOW_READER ? 32 * MSS : 1 << 20;
        window = receiveBuffer;
        written = trouble == Trouble.SLOW_SENDER ? 0 : Long.MAX_VALUE;
        shakeHands();
    }

    /** Sets the Ethernet addresses. Call it before the first frame is taken. */
    public TcpSimulator macs(long client, long server) {
        up.macs(client, server);
        down.macs(server, client);
        return this;
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && !events.isEmpty()) {
            Event event = events.remove();
            now = event.time;
            event.action.run();
        }
        return !ready.isEmpty();
    }

    @Override
    public Frame next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }

    private void after(long delay, Runnable action) {
        events.add(new Event(now + delay, eventCount++, action));
    }

    private void pass(long delay, boolean fromClient, PacketBuilder packet) {
        byte[] bytes = packet.id((int) eventCount).build();
        after(delay, () -> ready.add(new Frame(now, fromClient, bytes)));
    }

    private long stamp() {
        return 1 + now / MILLISECOND;
    }

    private TcpOptions synOptions(long echo) {
        return new TcpOptions().mss(MSS + 12).sackPermitted().timestamps(stamp(), echo).nop().windowScale(SCALE);
    }

    private TcpOptions stamps(long echo) {
        return new TcpOptions().nop().nop().timestamps(stamp(), echo);
    }

    private void shakeHands() {
        after(0, () -> pass(0, true, up.flags(Headers.SYN).seq(clientStart).window(64240).options(synOptions(0))));
        after(NEAR, () -> pass(NEAR, false, down.flags(Headers.SYN | Headers.ACK).seq(serverStart).ack(clientStart + 1)
            .window(65160).options(synOptions(1))));
        after(2 * NEAR + FAR, () -> {
            serverStamp = 1;
            acknowledge();
        });
        after(3 * NEAR + 2 * FAR, this::runApplications);
    }

    /** Also the server's retransmission timer. */
    private void runApplications() {
        if (now >= end) {
            written = sent;
        } else if (trouble == Trouble.SLOW_SENDER) {
            written += WRITE_BYTES + random.nextInt(WRITE_BYTES);
        }
        if (trouble == Trouble.SLOW_READER && read < received) {
            read = Math.min(received, read + READ_BYTES);
            acknowledge();
        }
        if (acked < sent && now - lastProgress > TIMEOUT) {
            startRecovery();
            congestionWindow = MSS;
        }
        send();
        if (now >= end && acked == sent) {
            close();
        } else {
            after(APPLICATION_PERIOD, this::runApplications);
        }
    }

    private void send() {
        // Each duplicate ACK stands for a segment that has left the network.
        long allowed = acked + Math.min(window, (long) congestionWindow + (long) duplicates * MSS);
        while (sent < written && sent + Math.min(MSS, written - sent) <= allowed) {
            int length = (int) Math.min(MSS, written - sent);
            lastProgress = sent == acked ? now : lastProgress;
            transmit(sent, length);
            sent += length;
        }
    }

    private void transmit(long position, int length) {
        long stamp = stamp();
        pass(NEAR, false, down.flags(Headers.ACK).seq(serverStart + 1 + position).window(510)
            .options(stamps(clientStamp)).payload(length));
        linkFreeAt = Math.max(linkFreeAt, now) + PER_SEGMENT;
        if (trouble != Trouble.LOSSY_PATH || random.nextDouble() >= LOSS) {
            after(linkFreeAt - now + NEAR + FAR, () -> receive(position, length, stamp));
        }
    }

    private void receive(long position, int length, long stamp) {
        if (position > received) {
            outOfOrder.add(position);
        } else if (position == received) {
            serverStamp = stamp;
            received += length;
            while (outOfOrder.remove(received)) {
                received += MSS;
            }
        }
        read = trouble == Trouble.SLOW_READER ? read : received;
        acknowledge();
    }

    private void acknowledge() {
        long ack = received;
        long free = receiveBuffer - (received - read);
        long units = free < MSS ? 0 : Math.ceilDiv(free, 1 << SCALE);
        long stamp = stamp();
        pass(FAR, true, up.flags(Headers.ACK).seq(clientStart + 1).ack(serverStart + 1 + ack).window((int) units)
            .options(stamps(serverStamp)));
        after(FAR + NEAR, () -> takeAck(ack, free, stamp));
    }

    private void takeAck(long ack, long free, long stamp) {
        if (closed) {
            return;
        }
        clientStamp = stamp;
        if (ack > acked) {
            acked = ack;
            duplicates = 0;
            lastProgress = now;
            if (ack < recover) {
                transmit(acked, MSS);
            } else {
                congestionWindow += congestionWindow < threshold ? MSS : MSS * MSS / congestionWindow;
            }
        } else if (acked < sent && free == window && ++duplicates == 3 && acked >= recover) {
            startRecovery();
        }
        window = free;
        send();
    }

    private void startRecovery() {
        threshold = Math.max(2 * MSS, congestionWindow / 2);
        congestionWindow = threshold;
        recover = sent;
        lastProgress = now;
        transmit(acked, MSS);
    }

    private void close() {
        closed = true;
        long fin = serverStart + 1 + sent;
        pass(NEAR, false, down.flags(Headers.FIN | Headers.ACK).seq(fin).options(stamps(clientStamp)).payload(0));
        after(NEAR + FAR, () -> pass(FAR, true,
            up.flags(Headers.FIN | Headers.ACK).ack(fin + 1).options(stamps(serverStamp))));
        after(2 * (NEAR + FAR), () -> pass(NEAR, false,
            down.flags(Headers.ACK).seq(fin + 1).ack(clientStart + 2).options(stamps(clientStamp))));
    }
}
