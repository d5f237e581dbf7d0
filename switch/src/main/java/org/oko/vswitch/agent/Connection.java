package org.oko.vswitch.agent;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One OpenFlow channel, from HELLO to its end: a thread that reads and answers, and one that writes. */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int VERSION_BITMAP = 1;
    private static final int BUFFER_BYTES = 1 << 15;
    private static final Duration PROBE_AFTER = Duration.ofSeconds(10);
    private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(40);
    private static final Duration LAST_WORDS = Duration.ofSeconds(1);

    private final Socket transport;
    private final Session session;

    /** The transport is the TCP socket, which unlike a TLS socket can be closed while a write is stuck. */
    Connection(Socket transport, String name) {
        this.transport = transport;
        session = new Session(name);
    }

    /** Serves the controller until either side ends the connection. */
    void run(Socket channel, Agent agent, Runnable greeted) throws IOException, InterruptedException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(channel.getInputStream(), BUFFER_BYTES));
        Thread writer = Thread.ofVirtual().name("oko-write").start(() -> write(channel));
        Thread prober = Thread.ofVirtual().name("oko-probe").start(this::probe);
        try {
            session.send(Out.message(OpenFlow.HELLO, 1).u16(VERSION_BITMAP).u16(8).u32(1 << OpenFlow.VERSION).finish());
            greet(read(in));
            greeted.run();
            agent.attach(session);
            while (!session.outbox().isClosed()) {
                agent.handle(session, read(in));
                session.alive();
                session.outbox().awaitRoom();
            }
        } finally {
            prober.interrupt();
            agent.detach(session);
            session.outbox().close();
            writer.join(LAST_WORDS);
        }
    }

    private void write(Socket channel) {
        try {
            session.outbox().writeTo(new BufferedOutputStream(channel.getOutputStream(), BUFFER_BYTES));
        } catch (IOException e) {
            LOG.debug("Cannot write to {}", session, e);
        } finally {
            close();
        }
    }

    private Request read(DataInputStream in) throws IOException {
        byte[] header = new byte[OpenFlow.HEADER];
        in.readFully(header);
        int length = (header[2] & 0xff) << 8 | header[3] & 0xff;
        if (length < OpenFlow.HEADER) {
            // Nothing tells where the next message starts.
            session.refuse(new Request(header), ErrorCode.BAD_LENGTH.because("Shorter than a header"));
            throw new ProtocolException("a message claims to have " + length + " bytes");
        }
        byte[] message = Arrays.copyOf(header, length);
        in.readFully(message, OpenFlow.HEADER, length - OpenFlow.HEADER);
        return new Request(message);
    }

    private void greet(Request hello) throws ProtocolException {
        if (hello.type() != OpenFlow.HELLO || !offersOurVersion(hello)) {
            session.send(hello.reply(OpenFlow.ERROR).u16(ErrorCode.HELLO_INCOMPATIBLE.type())
                .u16(ErrorCode.HELLO_INCOMPATIBLE.code())
                .bytes("This switch speaks OpenFlow 1.3 only".getBytes(StandardCharsets.US_ASCII)).finish());
            throw new ProtocolException("the peer does not speak OpenFlow 1.3");
        }
    }

    private static boolean offersOurVersion(Request hello) {
        In in = hello.body();
        try {
            while (in.remaining() > 0) {
                int type = in.u16();
                int length = in.u16();
                In element = in.slice(length - 4);
                if (type == VERSION_BITMAP) {
                    return (element.u32() >> OpenFlow.VERSION & 1) != 0;
                }
                in.skip(Math.min(-length & 7, in.remaining()));
            }
        } catch (Refusal e) {
            LOG.debug("Ignoring the malformed elements of a HELLO: {}", e.getMessage());
        }
        return hello.version() >= OpenFlow.VERSION;
    }

    /** Needs no lock, so the controller hears of the switch even while the kernel verifies its programs. */
    private void probe() {
        try {
            while (true) {
                Duration left = PROBE_AFTER.minusNanos(session.silentNanos());
                if (!left.isPositive()) {
                    session.send(Out.message(OpenFlow.ECHO_REQUEST, 0).finish());
                }
                Thread.sleep(left.isPositive() ? left : PROBE_AFTER);
            }
        } catch (InterruptedException e) {
            LOG.trace("The probes of {} end", session);
        }
    }

    /** Drops a controller that stays silent or has stopped reading. */
    void dropIfSilent() {
        if (session.silentNanos() > GIVE_UP_AFTER.toNanos()) {
            LOG.warn("Controller {} has not answered for {} s", session, GIVE_UP_AFTER.toSeconds());
            close();
        }
    }

    void close() {
        session.outbox().close();
        try {
            transport.close();
        } catch (IOException e) {
            LOG.debug("Cannot close the connection to {}", session, e);
        }
    }
}
