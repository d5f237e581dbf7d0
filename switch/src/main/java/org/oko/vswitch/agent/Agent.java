package org.oko.vswitch.agent;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Stage;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.state.Overrides;
import org.oko.vswitch.state.StateDirectory;
import org.oko.vswitch.state.SwitchState;
import org.oko.vswitch.state.TableLayout;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The OpenFlow side of a switch, in front of one datapath.
 *
 * <p>FLOW_MODs in a row are committed together: before the next message of another kind, such as a barrier, or after a
 * few milliseconds. So a burst of rules costs one rebuild of the tables, and every reply reflects all that came before.
 */
public final class Agent implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    private static final long GATHER_MILLISECONDS = 10;
    private static final long TICK_MILLISECONDS = 250;

    private record Uncommitted(Session session, Request request) { }

    private final AgentSettings settings;
    private final Datapath datapath;
    private final Guard guard = new Guard();
    private final Events events;
    private final SwitchState state;
    private final Standard standard;
    private final Statistics statistics;
    private final Dialect dialect;
    private final Extensions extensions;
    private final MapPusher pusher;
    private final List<Connector> connectors;
    private final List<Uncommitted> uncommitted = new ArrayList<>();
    private final Semaphore commitWanted = new Semaphore(0);
    private final Thread housekeeper = Thread.ofVirtual().name("oko-timers").unstarted(this::keepHouse);
    private List<Port> knownPorts = List.of();
    private volatile boolean closed;

    /**
     * Restores the saved state, if there is a directory, starts the datapath and connects. The caller still owns the
     * directory and the datapath, and closes them after this.
     */
    public static Agent start(AgentSettings settings, Datapath datapath, @Nullable StateDirectory directory,
            LongSupplier clock) throws IOException, DatapathException {
        Agent agent = new Agent(settings, datapath, directory, clock);
        datapath.start(agent.new PacketEvents());
        agent.knownPorts = datapath.ports();
        agent.pusher.start();
        // Marks made while no agent ran would otherwise never be announced.
        agent.state.programs().all().forEach(program -> agent.pusher.marked(program.id()));
        agent.housekeeper.start();
        agent.connectors.forEach(Connector::start);
        return agent;
    }

    private Agent(AgentSettings settings, Datapath datapath, @Nullable StateDirectory directory, LongSupplier clock)
            throws IOException, DatapathException {
        this.settings = settings;
        this.datapath = datapath;
        events = new Events(clock);
        state = new SwitchState(datapath, guard::compile, settings.upstreamLimits(),
            new Overrides(settings.failOpen(), settings.passControlFrames(), Map.of()), directory, clock,
            events::flowRemoved);
        standard = new Standard(settings.datapathId(), datapath, events);
        statistics = new Statistics(settings, datapath, state.flows(), clock);
        dialect = new Dialect(state);
        extensions = new Extensions(state, datapath, this::counters, clock);
        pusher = new MapPusher(guard, datapath, state.programs(), events);
        ControllerNames names = new ControllerNames(directory == null ? null : directory.path());
        connectors = settings.controllers().stream().map(to -> new Connector(this, to, socket -> {
            InetSocketAddress remote = names.resolve(to);
            datapath.spare(settings.controllers().indexOf(to), socket, remote);
            return remote;
        }, settings.tls())).toList();
    }

    private final class PacketEvents implements Datapath.Listener {
        @Override
        public void packetIn(Flow flow, int inPort, long metadata, byte[] frame, int offset, int captured, int length) {
            events.packetIn(flow, inPort, metadata, frame, offset, captured, length);
        }

        @Override
        public void mapsMarked(int program) {
            pusher.marked(program);
        }
    }

    void attach(Session session) {
        LOG.info("Connected to controller {}", session);
        events.sessions().add(session);
    }

    void detach(Session session) {
        events.sessions().remove(session);
    }

    void handle(Session session, Request request) throws InterruptedIOException {
        try {
            Optional<MapStream> stream = guard.call(() -> dispatch(session, request));
            // A long answer goes at its reader's pace, and holds the lock only while a message is made.
            while (stream.isPresent() && stream.get().hasNext() && !session.outbox().isClosed()) {
                session.send(guard.onMaps(stream.get()::next));
                session.outbox().awaitRoom();
                session.alive();
            }
        } catch (Refusal e) {
            LOG.debug("Refusing message type {} from {}: {}", request.type(), session, e.getMessage());
            session.refuse(request, e);
        }
    }

    private Optional<MapStream> dispatch(Session session, Request request) throws Refusal {
        if (request.version() != OpenFlow.VERSION) {
            throw ErrorCode.BAD_VERSION.because("Version " + request.version() + " was not agreed");
        }
        if (request.type() == OpenFlow.FLOW_MOD) {
            session.requireWriter();
            state.apply(FlowCodec.readFlowMod(request, session.hasExtensions()));
            uncommitted.add(new Uncommitted(session, request));
            commitWanted.release();
            return Optional.empty();
        }
        commit();
        switch (request.type()) {
            case OpenFlow.EXPERIMENTER -> {
                return experimenter(session, request);
            }
            case OpenFlow.MULTIPART_REQUEST -> statistics.answer(session, request);
            default -> standard.answer(session, request);
        }
        return Optional.empty();
    }

    private Optional<MapStream> experimenter(Session session, Request request) throws Refusal {
        In in = request.body();
        int experimenter = in.u32();
        int subtype = in.u32();
        if (experimenter == OpenFlow.EXTENSIONS && !settings.upstreamLimits()) {
            return extensions.answer(session, request, subtype, in);
        }
        if (experimenter != OpenFlow.DIALECT) {
            throw ErrorCode.BAD_EXPERIMENTER.because("Unknown experimenter 0x" + Integer.toHexString(experimenter));
        }
        dialect.answer(session, request, subtype, in);
        return Optional.empty();
    }

    private void commit() {
        try {
            state.commit();
        } catch (Refusal e) {
            LOG.warn("{}", e.getMessage());
            uncommitted.forEach(undone -> undone.session().refuse(undone.request(), e));
        }
        uncommitted.clear();
    }

    private void keepHouse() {
        long lastTick = System.nanoTime();
        while (!closed) {
            try {
                if (commitWanted.tryAcquire(TICK_MILLISECONDS, TimeUnit.MILLISECONDS)) {
                    Thread.sleep(GATHER_MILLISECONDS);
                    commitWanted.drainPermits();
                    guard.run(this::commit);
                }
                if (System.nanoTime() - lastTick >= TimeUnit.MILLISECONDS.toNanos(TICK_MILLISECONDS)) {
                    lastTick = System.nanoTime();
                    guard.run(this::tick);
                    connectors.forEach(Connector::dropIfSilent);
                }
            } catch (InterruptedException | Refusal e) {
                LOG.debug("The timers stop");
                return;
            } catch (RuntimeException e) {
                LOG.error("A timer failed", e);
            }
        }
    }

    private void tick() {
        commit();
        state.expire();
        commit();
        state.saveEntries();
        List<Port> ports = datapath.ports();
        events.portsChanged(knownPorts, ports);
        knownPorts = ports;
    }

    private Map<String, Long> counters() {
        Map<String, Long> counters = new TreeMap<>(datapath.losses());
        counters.put("packet_ins_dropped", events.packetInsDropped());
        counters.put("state_saves_failed", state.saveFailures());
        Map.of("state_unsaved", state.isUnsaved() ? 1L : 0L, "pushes_missed", pusher.missed(), "programs_refused",
            (long) state.programs().refusals().size()).entrySet().stream().filter(entry -> entry.getValue() != 0)
            .forEach(entry -> counters.put(entry.getKey(), entry.getValue()));
        return counters;
    }

    /** How many controllers have said HELLO and are still there. */
    public int connections() {
        return events.sessions().size();
    }

    /** Drops every connection, as a network fault would. They come back by themselves. */
    public void disconnect() {
        connectors.forEach(Connector::disconnect);
    }

    public Status status() {
        return locally(() -> {
            commit();
            return Status.of(datapath, state, events.sessions(), counters());
        });
    }

    public void bypass(Stage stage, int firstTable) {
        bypass(stage.id().name(), firstTable);
    }

    /**
     * Makes packets skip a stage until {@link #resume}, restarts included. The first table counts only under a
     * controller that keeps its stages in OpenFlow's tables.
     */
    public void bypass(String stage, int firstTable) {
        Optional<Stage> builtIn = TableLayout.stageNamed(stage);
        if (firstTable < 0 || TableLayout.gate(builtIn.orElse(Stage.ANTI_DDOS), firstTable) + TableLayout.STAGE_TABLES
                >= Flow.TABLES) {
            throw new IllegalArgumentException("Stage " + stage + " from table " + firstTable + " cannot be bypassed");
        }
        changeBypassed(stage, firstTable);
    }

    public void resume(Stage stage) {
        resume(stage.id().name());
    }

    public void resume(String stage) {
        changeBypassed(stage, null);
    }

    private void changeBypassed(String stage, @Nullable Integer firstTable) {
        locally(() -> {
            commit();
            Map<String, Integer> stages = new HashMap<>(state.overrides().bypassed());
            if (!stages.containsKey(stage) && TableLayout.stageNamed(stage).isEmpty()
                    && state.stages().inOrder().stream().noneMatch(header -> header.name().equals(stage))) {
                throw new IllegalArgumentException("'" + stage + "' is not anti-ddos, firewall, deployments or dapper, "
                    + "and the switch has no other stage of that name");
            }
            stages.compute(stage, (unused, before) -> firstTable);
            state.bypass(stages);
            LOG.warn("The local operator set the bypassed stages to {}", stages.keySet());
            return stages;
        });
    }

    private <T> T locally(Guard.Work<T> work) {
        try {
            return guard.call(work);
        } catch (Refusal e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** After this the agent makes no further call on the datapath. */
    @Override
    public void close() {
        closed = true;
        // The threads are interrupted only afterwards, because an interrupt would abort a write of the state.
        guard.close(() -> {
            commit();
            state.saveEntries();
        });
        connectors.forEach(Connector::close);
        pusher.close();
        housekeeper.interrupt();
    }
}
