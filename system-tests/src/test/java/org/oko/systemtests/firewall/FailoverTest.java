package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.oko.lab.Eventually.eventually;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.oko.lab.Host;
import org.oko.lab.SwitchKind;
import org.oko.lab.SwitchPair;
import org.oko.systemtests.SharedController;

/** Two switches side by side between Linux hosts, in strict mode and without pick-up. One carries the traffic. */
@Tag("alone")
class FailoverTest extends FirewallTestBase {
    private static final int CONNECTIONS = 1000;
    private static final int PORT = 7;
    private static final int PATIENCE_MILLIS = 30_000;

    private final List<Socket> clients = new ArrayList<>();
    private final List<Socket> servers = new ArrayList<>();
    private List<String> ids;
    private SwitchPair pair;

    @AfterEach
    void uncable() throws IOException {
        for (Socket socket : clients) {
            socket.close();
        }
        for (Socket socket : servers) {
            socket.close();
        }
        if (pair != null) {
            pair.close();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"JVM", "KERNEL"})
    void noConnectionBreaksWhenTrafficMovesThereAndBack(SwitchKind kind) throws IOException {
        SharedController.assumeRoot();
        cable(kind);
        pair.moveTo(0);
        connect();
        AtomicBoolean stop = new AtomicBoolean();
        AtomicLong streamed = new AtomicLong();
        CompletableFuture<Void> stream = stream(stop, streamed);

        for (int path : List.of(1, 0)) {
            Instant oldEnough = Instant.now().plusSeconds(1);
            eventually().pollInterval(Duration.ofMillis(10)).until(() -> Instant.now().isAfter(oldEnough));
            pair.moveTo(path);
            // The servers speak first, which no rule allows: only a connection lets them through.
            exchange(servers, clients);
            exchange(clients, servers);
            long before = streamed.get();
            eventually(() -> streamed.get() > before + (8 << 20) || stream.isDone());
            assertThat(stream).isNotDone();
            assertThat(state(ids.get(path)).path("denied").asLong()).as(state(ids.get(path)).toString()).isZero();
            eventually(() -> tracked(path) == CONNECTIONS + 1 && tracked(1 - path) == 0);
        }
        stop.set(true);
        stream.join();

        rpc("kill-connections", "{'port':%d,'reset':true}", clients.getFirst().getLocalPort());
        servers.getFirst().getOutputStream().write(1);
        for (Socket end : List.of(clients.getFirst(), servers.getFirst())) {
            assertThatThrownBy(() -> end.getInputStream().read()).hasMessage("Connection reset");
        }
    }

    private void cable(SwitchKind kind) {
        pair = new SwitchPair(kind, controller.okoPort(), "client", "server");
        ids = pair.ids();
        commit(ids.getFirst(), json("{'oko-firewall:policy':[{'name':'test','switch':['%s','%s'],'tracking':{"
            + "'pick-up-seconds':0,'share-group':'pair'},'aces':{'ace':[%s,{'name':'listeners','matches':{'icmp':{}},"
            + "'actions':{'forwarding':'accept'}}]}}]}", ids.getFirst(), ids.getLast(), allow("tcp", PORT)),
            "enforcing");
        eventually(() -> state(ids.getLast()).path("status").asText().equals("enforcing"));
    }

    private void connect() throws IOException {
        Host server = pair.ends().host("server");
        try (ServerSocket listener = server.inside(() -> new ServerSocket(PORT))) {
            pair.ends().host("client").inside(() -> {
                while (clients.size() <= CONNECTIONS) {
                    Socket socket = new Socket();
                    socket.connect(new InetSocketAddress(clients.size() % 2 == 0 ? server.ipv4() : server.ipv6(), PORT),
                        PATIENCE_MILLIS);
                    clients.add(socket);
                    servers.add(listener.accept());
                    socket.setSoTimeout(PATIENCE_MILLIS);
                    servers.getLast().setSoTimeout(PATIENCE_MILLIS);
                }
                return clients;
            });
        }
    }

    /** The last connection is in the middle of a download at each move. */
    private CompletableFuture<Void> stream(AtomicBoolean stop, AtomicLong streamed) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Thread.ofPlatform().daemon().start(() -> {
            try {
                while (!stop.get()) {
                    servers.getLast().getOutputStream().write(new byte[16_384]);
                    streamed.addAndGet(clients.getLast().getInputStream().readNBytes(16_384).length);
                }
                done.complete(null);
            } catch (IOException e) {
                done.completeExceptionally(e);
            }
        });
        return done;
    }

    private static void exchange(List<Socket> senders, List<Socket> receivers) throws IOException {
        for (int each = 0; each < CONNECTIONS; each++) {
            senders.get(each).getOutputStream().write(each);
            assertThat(receivers.get(each).getInputStream().read()).isEqualTo(each & 0xff);
        }
    }

    private int tracked(int path) {
        return rpc("list-connections", "{'switch':'%s','port':%d,'limit':1}", ids.get(path), PORT)
            .path("total").asInt();
    }
}
