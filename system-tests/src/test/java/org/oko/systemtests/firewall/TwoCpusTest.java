package org.oko.systemtests.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.oko.packet.Headers.ACK;
import static org.oko.packet.Headers.FIN;
import static org.oko.packet.Headers.RST;
import static org.oko.packet.Headers.SYN;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.bpf.Layout;
import org.oko.firewall.core.stage.PacketClass;
import org.oko.firewall.core.stage.Programs;
import org.oko.firewall.core.state.Connection;
import org.oko.lab.Host;
import org.oko.lab.Lab;
import org.oko.lab.SwitchKind;
import org.oko.packet.PacketBuilder;
import org.oko.pipeline.MapEntry;
import org.oko.systemtests.DirectStages;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Child;
import org.oko.vswitch.client.ControllerPort;
import org.oko.vswitch.linux.Cable;

/** A veth runs the kernel datapath on its sender's CPU, so two pinned threads are a connection's two directions. */
class TwoCpusTest {
    private static final int CONNECTIONS = 20_000;
    private static final int CLOSING_SECONDS = 200;
    private static final String POLICY = """
        {"name": "races", "default-action": "accept", "tracking": {"max-percent-per-address": 100,
          "timeouts": {"tcp-closed": %1$d, "tcp-fin-wait": %1$d, "tcp-close-wait": %1$d}}}
        """.formatted(CLOSING_SECONDS);
    private static final String TRACKER = PacketClass.OPENS.instance("default");
    private static final Layout CONNECTION = Programs.map(Programs.CONNECTIONS).value();
    private static final Layout LOAD = Programs.map(Programs.LOADS).value();
    private static final int CELLS = 32;

    private final CountDownLatch pinned = new CountDownLatch(2);
    private final AtomicInteger current = new AtomicInteger();

    @Test
    void aCloseKeepsItsShortDeadlineAndEachConnectionIsChargedOnce() throws Exception {
        SharedController.assumeRoot();
        List<Integer> cpus = cpus();
        assumeTrue(cpus.size() > 1, "a race needs two CPUs");
        try (Lab lab = Lab.create("client", "server"); ControllerPort port = new ControllerPort();
                Cable client = cable(lab.host("client")); Cable server = cable(lab.host("server"))) {
            lab.startSwitch(SwitchKind.KERNEL, port.address());
            DirectStages stages = new DirectStages(port.accept()).then(DirectStages.firewall(POLICY));
            for (int id = 0; id < CONNECTIONS; id++) {
                client.send(fromClient(id, SYN).seq(0).ack(0).build());
                server.send(fromServer(id, SYN | ACK).seq(0).build());
                client.send(fromClient(id, ACK).build());
            }
            // A window that closes and opens changes the timeout, so that every packet moves the charge.
            byte[][][] clients = frames(id -> List.of(fromClient(id, ACK).window(0), fromClient(id, ACK)));
            byte[][][] servers = frames(id -> List.of(fromServer(id, ACK), fromServer(id, ACK).window(0),
                fromServer(id, ACK), fromServer(id, id % 4 == 0 ? FIN | ACK : RST)));
            FutureTask<Void> acknowledging = on(cpus.get(0), () -> {
                for (int id = 0, sent = 0; id < CONNECTIONS; id = current.get()) {
                    client.send(clients[id][sent++ & 1]);
                }
            });
            FutureTask<Void> closing = on(cpus.get(1), () -> {
                try {
                    for (int id = 0; id < CONNECTIONS; id = current.incrementAndGet()) {
                        List.of(servers[id]).forEach(server::send);
                    }
                } finally {
                    current.set(CONNECTIONS);
                }
            });
            closing.get(2, TimeUnit.MINUTES);
            acknowledging.get(2, TimeUnit.MINUTES);

            List<MapEntry> connections = stages.dump(TRACKER, Programs.CONNECTIONS);
            assertThat(connections.size()).isEqualTo(CONNECTIONS);
            assertAll(() -> assertThat(connections.stream().map(entry -> new Connection("", entry).state()).distinct())
                    .isSubsetOf("closed", "fin-wait", "close-wait"),
                () -> assertThat(connections.stream().filter(TwoCpusTest::outlivesItsClose).count())
                    .as("closed connections with an open one's timeout").isZero(),
                () -> assertThat(counted(stages.dump(TRACKER, Programs.LOADS))).isEqualTo(charged(connections)));
        }
    }

    private static boolean outlivesItsClose(MapEntry connection) {
        int millis = (int) ((field(connection, "deadline") >> 20) - field(connection, "opened"));
        return millis > 280_000 || field(connection, "charge.seconds") != CLOSING_SECONDS;
    }

    private static Map<String, Long> charged(List<MapEntry> connections) {
        Map<String, Long> cells = new TreeMap<>();
        for (MapEntry connection : connections) {
            for (String end : List.of("charge.low_bucket", "charge.high_bucket")) {
                cells.merge(field(connection, end) + "/" + new Connection("", connection).cell(), 1L, Long::sum);
            }
        }
        return cells;
    }

    private static Map<String, Long> counted(List<MapEntry> loads) {
        Map<String, Long> cells = new TreeMap<>();
        for (MapEntry load : loads) {
            long bucket = Programs.map(Programs.LOADS).key().fields().getFirst().get(load.key());
            for (int cell = 0; cell < CELLS; cell++) {
                cells.put(bucket + "/" + cell, LOAD.field("count[" + cell + "]").get(load.value()));
            }
        }
        cells.values().removeIf(count -> count == 0);
        return cells;
    }

    private static long field(MapEntry connection, String name) {
        return CONNECTION.field(name).get(connection.value());
    }

    private static PacketBuilder fromClient(int id, int flags) {
        return PacketBuilder.tcp("192.0.2.1", 1024 + id, "192.0.2.2", 80).flags(flags).seq(1).ack(1).window(1000);
    }

    private static PacketBuilder fromServer(int id, int flags) {
        return PacketBuilder.tcp("192.0.2.2", 80, "192.0.2.1", 1024 + id).flags(flags).seq(1).ack(1).window(1000);
    }

    private static byte[][][] frames(IntFunction<List<PacketBuilder>> ofConnection) {
        return IntStream.range(0, CONNECTIONS).mapToObj(ofConnection)
            .map(packets -> packets.stream().map(PacketBuilder::build).toArray(byte[][]::new)).toArray(byte[][][]::new);
    }

    /** Real-time priority makes the two threads run at once on a busy machine too. */
    private FutureTask<Void> on(int cpu, Runnable work) {
        FutureTask<Void> task = new FutureTask<>(() -> {
            String thread = Files.readSymbolicLink(Path.of("/proc/thread-self")).toFile().getName();
            Child.check("taskset", "--pid", "--cpu-list", Integer.toString(cpu), thread);
            Child.check("chrt", "--fifo", "--pid", "1", thread);
            pinned.countDown();
            assertThat(pinned.await(1, TimeUnit.MINUTES)).isTrue();
            work.run();
            return null;
        });
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    private static List<Integer> cpus() throws IOException {
        String allowed = Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("Cpus_allowed_list")).findFirst().orElseThrow();
        return Stream.of(allowed.split("\\D+")).skip(1).map(Integer::valueOf).toList();
    }

    private static Cable cable(Host host) throws IOException {
        return new Cable(Path.of("/run/netns", host.namespace()), "eth0", frame -> { });
    }
}
