package org.oko.vswitch.cli;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.vswitch.Switch;
import org.oko.vswitch.agent.Status;
import org.oko.vswitch.datapath.DatapathException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Both ends of the socket in a switch's state directory: one JSON order and one JSON answer a connection. */
final class LocalControl implements AutoCloseable {
    enum Verb {
        SHOW, BYPASS, RESUME, DETACH, ADD_PORT, REMOVE_PORT, CONFIRM, STOP
    }

    /** The subject is a stage or an interface. Its name on the wire is the one that an earlier agent reads. */
    record Order(Verb verb, @JsonProperty("stage") @Nullable String subject, int firstTable) { }

    record Answer(@Nullable String error, @Nullable Status status) { }

    /** Loaded on first use, so that it does not delay the start of a switch. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private static final Logger LOG = LoggerFactory.getLogger(LocalControl.class);
    private static final int MAX_ORDER_BYTES = 1024;

    private final Path socket;
    private final Switch running;
    private final Optional<HostTrial> trial;
    private final CountDownLatch detached;
    private final ServerSocketChannel server;

    /** Listens for the directory's owner alone, and counts the latch down once the switch has been ended. */
    LocalControl(Path state, Switch running, Optional<HostTrial> trial, CountDownLatch detached) throws IOException {
        this.trial = trial;
        this.running = running;
        this.detached = detached;
        socket = socketIn(state);
        Files.deleteIfExists(socket);
        server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
        Thread.ofVirtual().start(this::accept);
    }

    private static Path socketIn(Path state) {
        return state.resolve("control");
    }

    /** Returns nothing if no switch runs with this directory. */
    static Optional<Answer> ask(Path state, Order order) throws IOException {
        try (SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX)) {
            try {
                channel.connect(UnixDomainSocketAddress.of(socketIn(state)));
            } catch (SocketException e) {
                if (!Files.isReadable(state)) {
                    throw new IOException("cannot read " + state + "; run as the switch's user", e);
                }
                return Optional.empty();
            }
            Channels.newOutputStream(channel).write(Json.MAPPER.writeValueAsBytes(order));
            channel.shutdownOutput();
            return Optional.of(Json.MAPPER.readValue(Channels.newInputStream(channel).readAllBytes(), Answer.class));
        }
    }

    private void accept() {
        try {
            while (server.isOpen()) {
                SocketChannel client = server.accept();
                Thread.ofVirtual().start(() -> serve(client));
            }
        } catch (IOException e) {
            LOG.debug("The control socket is closed", e);
        }
    }

    private void serve(SocketChannel client) {
        boolean stop = false;
        try (client) {
            Order order =
                Json.MAPPER.readValue(Channels.newInputStream(client).readNBytes(MAX_ORDER_BYTES), Order.class);
            stop = order.verb() == Verb.DETACH || order.verb() == Verb.STOP;
            Channels.newOutputStream(client).write(Json.MAPPER.writeValueAsBytes(obey(order)));
        } catch (IOException e) {
            LOG.warn("A local command failed: {}", e.getMessage());
        } finally {
            if (stop) {
                detached.countDown();
            }
        }
    }

    private Answer obey(Order order) {
        String subject = Objects.requireNonNullElse(order.subject(), "");
        try {
            switch (order.verb()) {
                case BYPASS -> running.agent().bypass(new StageName().convert(subject), order.firstTable());
                case RESUME -> running.agent().resume(new StageName().convert(subject));
                case ADD_PORT -> running.portSet().orElseThrow().add(subject);
                case REMOVE_PORT -> running.portSet().orElseThrow().remove(subject);
                case CONFIRM -> trial.orElseThrow(() -> new IllegalStateException("the switch is not in host mode"))
                    .confirm(running);
                case DETACH -> running.detach();
                case STOP -> running.close();
                default -> {
                    return new Answer(null, withTrial(running.agent().status()));
                }
            }
            return new Answer(null, null);
        } catch (IOException e) {
            return new Answer("cannot save the options: " + e.getMessage(), null);
        } catch (DatapathException | IllegalArgumentException | IllegalStateException e) {
            return new Answer(e.getMessage(), null);
        }
    }

    private Status withTrial(Status status) {
        return trial.flatMap(HostTrial::left).map(left ->
            status.with("Host mode is on trial, and rolls back in " + left.toSeconds() + " s without --confirm"))
            .orElse(status);
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
