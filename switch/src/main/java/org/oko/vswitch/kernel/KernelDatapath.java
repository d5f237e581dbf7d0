package org.oko.vswitch.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.verify.Kind;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.TenantUsage;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.datapath.TableCounters;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Ring;
import org.oko.vswitch.kernel.sys.Words;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.ports.Interfaces;

/**
 * The kernel datapath. Each port runs a small program that jumps to the program of OpenFlow's tables. That one runs the
 * stages' programs, and both run filter programs. All are found through one array.
 */
public final class KernelDatapath implements Datapath {
    /** Is there once an agent has put the saved entries in its maps. */
    private static final String STARTED_PIN = "started";
    private static final String MAP_PIN = "map-";
    /** The clock's offset follows a step of the wall clock, and not the jitter of reading two clocks. */
    private static final long CLOCK_STEP_NANOS = 50_000_000;

    /** The reach is how far into a frame a program can read. */
    private record Loaded(int reach, int verifiedInstructions) { }

    /** What can fail in the kernel, or exceed a limit. */
    private interface Work<T> {
        T run() throws IOException;
    }

    private final DatapathProvider.Config config;
    private final LongSupplier clock;
    private final Pins pins;
    private final boolean resumed;
    private final MapBudget budget;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final Network network;
    private final Shared shared;
    private final Counters counters;
    private final Dispatcher dispatcher;
    private final Attachments attachments;
    private final Injector injector;
    private final Holding holding;
    private final KernelPorts ports;
    private final Interfaces interfaces;
    /** The events thread sweeps them, so closing one takes the sweep lock. */
    private final Map<Long, KernelMap> maps = new ConcurrentHashMap<>();
    private final Set<Long> kept = new HashSet<>();
    private final Object sweepLock = new Object();
    private final Map<Integer, Loaded> programs = new ConcurrentHashMap<>();
    private @Nullable Reporter reporter;

    private KernelDatapath(DatapathProvider.Config config, LongSupplier clock) throws IOException {
        this.config = config;
        this.clock = clock;
        budget = MapBudget.of(config.mapMemory());
        pins = new Pins(config.state());
        try {
            pins.create();
            // An agent of format 1 left no such pin, and always a link.
            resumed = pins.names().stream()
                .anyMatch(name -> name.equals(STARTED_PIN) || name.startsWith(Attachments.LINK));
            network = new Network();
            closers.push(network::close);
            shared = new Shared(config, pins);
            closers.push(shared::close);
            counters = new Counters(shared, pins);
            closers.push(counters::close);
            dispatcher = new Dispatcher(shared, counters, program -> program == 0 ? 0 : programs.get(program).reach());
            closers.push(dispatcher::close);
            injector = new Injector(shared, hostMode(), clock);
            closers.push(injector::close);
            holding = new Holding(injector);
            attachments = new Attachments(pins, network);
            closers.push(attachments::close);
            ports = new KernelPorts(shared, network, attachments, injector, hostMode());
            interfaces = new Interfaces(config, KernelProvider.useOf(config), network, ports);
        } catch (IOException | RuntimeException e) {
            closers.forEach(Runnable::run);
            throw e;
        }
    }

    /** Opens the datapath without a preflight check. The clock gives nanoseconds since the epoch. */
    public static KernelDatapath open(DatapathProvider.Config config, LongSupplier clock) throws DatapathException {
        return attempt(() -> new KernelDatapath(config, clock));
    }

    /** Takes away what an agent that no longer runs has left for its state directory. */
    static void detach(Path state) throws DatapathException {
        Pins left = new Pins(state);
        if (!left.names().isEmpty()) {
            attempt(() -> {
                try (Network here = new Network(); Attachments attached = new Attachments(left, here)) {
                    attached.detach();
                    return left;
                }
            });
        }
    }

    @Override
    public Kind kind() {
        return Kind.KERNEL;
    }

    @Override
    public boolean resumed() {
        return resumed;
    }

    @Override
    public boolean kept(long mapId) {
        return kept.contains(mapId);
    }

    @Override
    public void start(Listener listener) throws DatapathException {
        if (dispatcher.isEmpty()) {
            commit(Map.of());
        }
        setClock();
        try {
            interfaces.start(config.interfaces());
        } catch (KernelException e) {
            throw new DatapathException(e.getMessage(), e);
        }
        reporter = attempt(() -> {
            pins.put(STARTED_PIN, shared.marks());
            attachments.dropUnclaimed();
            counters.releaseUnclaimed(dispatcher.allFlows().map(Flow::id).collect(Collectors.toSet()));
            return new Reporter(new Ring(shared.ring()), listener, dispatcher::reporter, holding, injector,
                () -> chores(listener));
        });
        reporter.start();
        interfaces.follow();
    }

    @Override
    public List<Port> ports() {
        List<Port> described = interfaces.ports();
        return !hostMode() ? described : described.stream()
            .flatMap(wire -> Stream.of(wire, new Port(Normal.HOST_PORT, "host", wire.mac(), wire.up()))).toList();
    }

    @Override
    public Optional<PortSet> portSet() {
        return Optional.of(interfaces);
    }

    @Override
    public void spare(int controller, Socket socket, InetSocketAddress remote) throws IOException {
        if (!hostMode()) {
            return;
        }
        try {
            Network.Route route = network.routeTo(remote.getAddress());
            socket.bind(new InetSocketAddress(route.source(), 0));
            synchronized (closers) {
                if (!closers.isEmpty()) {
                    shared.control().spare(controller, new InetSocketAddress(route.source(), socket.getLocalPort()),
                        remote, route.nextHop());
                }
            }
        } catch (KernelException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void endTrialAt(long time) {
        shared.control().endTrialAt(time);
    }

    @Override
    public void requireRoom(List<MapDef> added, long prefixBytes) throws DatapathException {
        budget.require(maps.values(), added, prefixBytes);
    }

    @Override
    public BpfMap openMap(long id, MapDef def) throws DatapathException {
        if (pins.find(MAP_PIN + id).isEmpty()) {
            requireRoom(List.of(def));
        } else if (resumed) {
            kept.add(id);
        }
        maps.put(id, attempt(() -> KernelMap.open(pins, MAP_PIN + id, def, clock)));
        return maps.get(id);
    }

    @Override
    public void setPrefixes(Map<Long, PrefixTable> contents) throws DatapathException {
        // What the last agent left is in force already, whatever the budget is now.
        requireRoom(List.of(), contents.entrySet().stream().filter(one -> reporter != null || !kept(one.getKey()))
            .mapToLong(one -> one.getValue().memory()).sum());
        attempt(() -> {
            KernelPrefixes.replace(shared, contents.entrySet().stream()
                .collect(Collectors.toMap(one -> (KernelPrefixes) maps.get(one.getKey()), Map.Entry::getValue)));
            return contents;
        });
    }

    @Override
    public void deleteMap(long id) {
        synchronized (sweepLock) {
            Optional.ofNullable(maps.remove(id)).ifPresent(KernelMap::close);
        }
        pins.remove(MAP_PIN + id + KernelHash.KEYS_PIN);
        pins.remove(MAP_PIN + id);
    }

    @Override
    public void load(int program, BpfObject object, List<Long> mapIds) throws DatapathException {
        programs.put(program, attempt(() -> {
            try (ProgramHandle loaded = FilterCode.load(program, object, mapIds.stream().map(maps::get).toList(),
                    shared)) {
                counters.slot(Counters.ownerOfProgram(program));
                shared.install(program, loaded);
                return new Loaded(object.proof().packetReach(), loaded.verifiedInstructions());
            }
        }));
    }

    @Override
    public void unload(int program) {
        shared.uninstall(program);
        programs.remove(program);
        takeMarks(program);
        counters.release(Counters.ownerOfProgram(program));
    }

    @Override
    public void commit(Pipeline pipeline) throws DatapathException {
        attempt(() -> {
            dispatcher.commit(pipeline);
            return pipeline;
        });
    }

    @Override
    public int takeMarks(int program) {
        return (int) Words.INTS.getAndSet(shared.marksMemory(), Shared.MARKS + program * Integer.BYTES, 0);
    }

    @Override
    public void packetOut(int inPort, List<FlowAction.Output> outputs, byte[] frame) {
        outputs.forEach(output -> injector.send(inPort, output.port(), frame));
    }

    @Override
    public RuleStats flowCounters(long flowId) {
        return counters.read(flowId);
    }

    @Override
    public void forget(long flowId) {
        counters.release(flowId);
    }

    @Override
    public long runs(int program) {
        return counters.read(Counters.ownerOfProgram(program)).packets();
    }

    @Override
    public TenantUsage usage(int stage) {
        return shared.tenants().usage(stage);
    }

    @Override
    public int verifiedInstructions(int program) {
        return program == 0 ? dispatcher.verifiedInstructions() : programs.get(program).verifiedInstructions();
    }

    @Override
    public TableCounters tableCounters(int table) {
        long misses = shared.total(Scratch.table(table, true));
        long lookups = shared.total(Scratch.table(table, false));
        return new TableCounters(lookups, lookups - misses);
    }

    @Override
    public PortCounters portCounters(int port) {
        return ports.counters(port);
    }

    @Override
    public Map<String, Long> losses() {
        Map<String, Long> losses = new TreeMap<>();
        for (Scratch.Loss loss : Scratch.Loss.values()) {
            losses.put(loss.name().toLowerCase(Locale.ROOT), shared.total(loss.offset()));
        }
        losses.put("packet_in_rule_gone", reporter == null ? 0 : reporter.orphans());
        losses.put("packet_out_refused", injector.refused());
        losses.put("fragments_given_up", holding.givenUp());
        return losses;
    }

    @Override
    public void detach() throws DatapathException {
        interfaces.close();
        attempt(() -> {
            attachments.detach();
            return attachments;
        });
    }

    @Override
    public void close() {
        Optional.ofNullable(reporter).ifPresent(Reporter::close);
        interfaces.close();
        if (config.state() == null && !closers.isEmpty()) {
            attachments.detach();
        }
        maps.values().forEach(KernelMap::close);
        synchronized (closers) {
            while (!closers.isEmpty()) {
                closers.pop().run();
            }
        }
    }

    private boolean hostMode() {
        return config.normal() == Normal.HOST;
    }

    /** Marks are looked for here too, since the record that announces one is lost if the ring is full. */
    private void chores(Listener listener) {
        setClock();
        programs.keySet().stream().filter(program ->
            shared.marksMemory().getInt(Shared.MARKS + program * Integer.BYTES) != 0).forEach(listener::mapsMarked);
        synchronized (sweepLock) {
            maps.values().stream().filter(KernelHash.class::isInstance).forEach(map -> ((KernelHash) map).sweep());
        }
    }

    /** On Linux {@link System#nanoTime} is the monotonic clock that programs read. */
    private void setClock() {
        long before = System.nanoTime();
        long offset = clock.getAsLong() - before;
        boolean undisturbed = System.nanoTime() - before < CLOCK_STEP_NANOS / 2;
        long known = shared.marksMemory().getLong(Shared.CLOCK_OFFSET);
        if (known == 0 || undisturbed && Math.abs(offset - known) > CLOCK_STEP_NANOS) {
            Words.LONGS.setVolatile(shared.marksMemory(), Shared.CLOCK_OFFSET, offset);
        }
    }

    private static <T> T attempt(Work<T> work) throws DatapathException {
        try {
            return work.run();
        } catch (IOException | UncheckedIOException | KernelException | BpfException e) {
            throw new DatapathException(e.getMessage(), e);
        }
    }
}
