package org.oko.plugin.impl.session;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.awaitility.core.ConditionFactory;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageId;
import org.oko.pipeline.StageSpec;
import org.oko.plugin.api.Changes;
import org.oko.plugin.api.OkoSwitch;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.StageReport;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.impl.cluster.Quorum;
import org.oko.plugin.impl.services.PrometheusMetrics;
import org.oko.plugin.openflow.wire.Request;
import org.oko.plugin.openflow.wire.Wire;
import org.oko.vswitch.EmbeddedSwitch;

/** The plugin without OpenDaylight, and one switch that talks to it over loopback. */
final class TestController implements Quorum, AutoCloseable {
    static final SwitchId ID = new SwitchId(1);
    static final Timing NO_LAG = new Timing(Duration.ofHours(1), Duration.ZERO, Duration.ZERO);

    final PrometheusMetrics metrics = new PrometheusMetrics();
    final List<byte[]> sent = new CopyOnWriteArrayList<>();
    /** The fault strikes in place of the message that takes this to 0. */
    final AtomicInteger messagesUntilFault = new AtomicInteger(-1);
    volatile Runnable fault = () -> { };
    volatile @Nullable Runnable afterEachMessage;
    volatile UnaryOperator<byte[]> tamper = body -> body;
    /** A change between STAGES and TABLES counts from the next connection on. */
    volatile SwitchKind kind;
    volatile boolean majority = true;
    volatile Fleet fleet;
    volatile EmbeddedSwitch edge;

    private final ServerSocket server;
    private final Timing timing;
    private final EmbeddedSwitch.Builder edges;
    private volatile @Nullable TestConnection connection;

    TestController(SwitchKind kind) {
        this(kind, NO_LAG);
    }

    TestController(SwitchKind kind, Timing timing) {
        this.kind = kind;
        this.timing = timing;
        try {
            server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        fleet = newFleet();
        Thread.ofPlatform().daemon().start(this::accept);
        edges = EmbeddedSwitch.builder(ID.datapathId()).upstreamLimits(kind == SwitchKind.UPSTREAM)
            .controller((InetSocketAddress) server.getLocalSocketAddress());
        edge = edges.start();
    }

    static ConditionFactory soon() {
        return await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(60));
    }

    /** Waits until the switch is attached. */
    OkoSwitch device() {
        return soon().until(() -> fleet.find(ID), Optional::isPresent).orElseThrow();
    }

    Changes declare(Stage stage, StageSpec spec) {
        return device().declare(stage, spec).orTimeout(60, TimeUnit.SECONDS).join();
    }

    void reconnect() {
        OkoSwitch before = device();
        cut();
        soon().until(() -> fleet.find(ID).filter(now -> now != before).isPresent());
    }

    void cut() {
        Optional.ofNullable(connection).ifPresent(TestConnection::disconnect);
    }

    /** The plugin forgets everything. It has no settings until the caller gives them. */
    synchronized Fleet restartWithoutSettings() {
        Fleet old = fleet;
        fleet = new Fleet(server.getLocalPort(), metrics, this, timing);
        cut();
        old.close();
        return fleet;
    }

    void restart() {
        restartWithoutSettings().configure(id -> PipelineSettings.DEFAULT);
    }

    /** The switch forgets everything. */
    void restartSwitch() {
        cut();
        edge.close();
        edge = edges.start();
    }

    void declare(StageDefinition stage, StageSpec spec) {
        device().stage(stage.id()).declare(spec).orTimeout(60, TimeUnit.SECONDS).join();
    }

    StageReport report(StageId stage) {
        return fleet.status(ID, stage).orElseThrow();
    }

    /** Sends as another application on the same controller would. */
    void sendAsOthers(Request request) throws IOException {
        device();
        connection.write(Request.encode(List.of(request), 7));
        connection.sync();
    }

    /** The messages since the last call that could change the switch. */
    List<byte[]> takeChanges() {
        List<byte[]> changes = sent.stream().filter(TestController::changesSomething).toList();
        sent.clear();
        return changes;
    }

    private static boolean changesSomething(byte[] message) {
        // LOAD, UNLOAD, MAP_DELETE, BATCH and PREFIX_SET of the extensions; LOAD_PROG and UPDATE_MAP of the dialect.
        return message[1] == Wire.FLOW_MOD
            || message[1] == Wire.EXPERIMENTER && List.of(3, 4, 9, 12, 21, 31, 32).contains((int) message[15]);
    }

    void beforeSending(byte[] message) throws IOException {
        if (messagesUntilFault.get() > 0 && messagesUntilFault.decrementAndGet() == 0) {
            fault.run();
            throw new IOException("a planned fault");
        }
        sent.add(message);
    }

    synchronized void began(TestConnection started, Fleet owner) {
        if (owner != fleet) {
            started.disconnect();
            return;
        }
        connection = started;
        owner.ownedOnOkoPort(ID.datapathId(), started);
    }

    synchronized void ended(TestConnection ended, Fleet owner) {
        if (connection == ended) {
            owner.lost(ID.datapathId());
        }
    }

    @Override
    public String self() {
        return "member-1";
    }

    @Override
    public boolean hasMajority() {
        return majority;
    }

    @Override
    public void close() throws IOException {
        server.close();
        edge.close();
        fleet.close();
    }

    private Fleet newFleet() {
        Fleet made = new Fleet(server.getLocalPort(), metrics, this, timing);
        made.configure(id -> PipelineSettings.DEFAULT);
        return made;
    }

    private void accept() {
        while (!server.isClosed()) {
            try {
                Socket socket = server.accept();
                Thread.ofPlatform().daemon().start(new TestConnection(socket, this, fleet)::serve);
            } catch (IOException closed) {
                return;
            }
        }
    }
}
