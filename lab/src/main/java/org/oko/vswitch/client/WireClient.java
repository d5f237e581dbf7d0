package org.oko.vswitch.client;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;

/** A controller's end of one connection, for one thread at a time. It answers echo requests by itself. */
public final class WireClient implements AutoCloseable {
    static final int PATIENCE_MILLISECONDS = 300_000;

    private static final int BARRIER_XID = 0x7fba11e7;
    private static final Reply END = new Reply(new byte[0]);

    private final Socket socket;
    private final Lock writing = new ReentrantLock();
    private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();
    private final BlockingQueue<Reply> events = new LinkedBlockingQueue<>();

    WireClient(Socket socket) throws IOException {
        this.socket = socket;
        DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
        try {
            socket.getOutputStream().write(Out.message(OpenFlow.HELLO, 1).finish());
            read(in);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
        Thread.ofVirtual().start(() -> receive(in));
    }

    /** Reads one message from a socket that has no client. */
    public static Reply read(DataInputStream in) throws IOException {
        byte[] header = new byte[OpenFlow.HEADER];
        in.readFully(header);
        byte[] message = Arrays.copyOf(header, new Reply(header).u16(2));
        in.readFully(message, header.length, message.length - header.length);
        return new Reply(message);
    }

    private void receive(DataInputStream in) {
        try {
            while (true) {
                Reply message = read(in);
                int type = message.type();
                if (type == OpenFlow.ECHO_REQUEST) {
                    send(Out.message(OpenFlow.ECHO_REPLY, message.xid()).finish());
                } else if (type >= OpenFlow.PACKET_IN && type <= OpenFlow.PORT_STATUS
                        || type == OpenFlow.EXPERIMENTER && message.u32(12) == Requests.SEND_MAPS) {
                    events.add(message);
                } else {
                    replies.add(message);
                }
            }
        } catch (IOException | UncheckedIOException e) {
            replies.add(END);
            events.add(END);
        }
    }

    public void send(byte[] bytes) {
        writing.lock();
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            writing.unlock();
        }
    }

    /** Sends the requests and a barrier, and returns all that the switch answers before the barrier. */
    public List<Reply> exchange(byte[]... requests) {
        Out all = new Out();
        List.of(requests).forEach(all::bytes);
        send(all.bytes(Out.message(OpenFlow.BARRIER_REQUEST, BARRIER_XID).finish()).toBytes());
        List<Reply> answers = new ArrayList<>();
        for (Reply next = take(replies); next.xid() != BARRIER_XID; next = take(replies)) {
            answers.add(next);
        }
        return answers;
    }

    /** As {@link #exchange}, but an error is thrown. */
    public List<Reply> require(byte[]... requests) {
        List<Reply> answers = exchange(requests);
        for (Reply answer : answers) {
            if (answer.type() == OpenFlow.ERROR) {
                throw new IllegalStateException("The switch answered " + answer.error() + " " + answer.reason());
            }
        }
        return answers;
    }

    /** Returns the one reply to a request. */
    public Reply ask(byte[] request) {
        return only(require(request));
    }

    /** Returns the one error that the requests cause. */
    public Reply refused(byte[]... requests) {
        return only(exchange(requests).stream().filter(answer -> answer.type() == OpenFlow.ERROR).toList());
    }

    private static Reply only(List<Reply> answers) {
        if (answers.size() != 1) {
            throw new IllegalStateException("Expected one answer, but got " + answers);
        }
        return answers.getFirst();
    }

    /** Waits for an asynchronous message of this type, skipping the others. */
    public Reply awaitEvent(int type) {
        Reply event = take(events);
        return event.type() == type ? event : awaitEvent(type);
    }

    /** Returns the asynchronous messages that the switch has sent so far and nobody has taken. */
    public List<Reply> takeEvents() {
        exchange();
        List<Reply> taken = new ArrayList<>();
        events.drainTo(taken);
        return taken;
    }

    private static Reply take(BlockingQueue<Reply> queue) {
        try {
            Reply next = queue.poll(PATIENCE_MILLISECONDS, TimeUnit.MILLISECONDS);
            if (next == END) {
                queue.add(END);
            }
            if (next == null || next == END) {
                throw new UncheckedIOException(
                    new IOException("The switch " + (next == null ? "is silent" : "hung up")));
            }
            return next;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for the switch", e);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
