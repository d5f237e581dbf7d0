package org.oko.vswitch.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.datapath.TableCounters;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Ring;
import org.oko.vswitch.kernel.sys.Wire;
import org.oko.vswitch.kernel.sys.Words;
import org.oko.vswitch.linux.NetworkDevice;

/**
 * The kernel datapath. Each port runs a small program that jumps to the tables' program, and that one runs the filter
 * programs. All three kinds are found through one array, so a commit is a single write to it.
 */
public final class KernelDatapath implements Datapath {
    private static final String MAP_PIN = "map-";
    /** The clock's offset follows a step of the wall clock, and not the jitter of reading two clocks. */
    private static final long CLOCK_STEP_NANOS = 50_000_000;

    /** What can fail in the kernel, or exceed a limit. */
    private interface Work<T> {
        T run() throws IOException;
    }

    private final LongSupplier clock;
    private final Pins pins;
    private final boolean persistent;
    private final boolean resumed;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final Shared shared;
    private final Counters counters;
    private final Egress egress;
    private final Attachments attachments;
    private final Injector injector;
    /** The events thread sweeps them, so closing one takes the sweep lock. */
    private final Map<Long, KernelMap> maps = new ConcurrentHashMap<>();
    private final Object sweepLock = new Object();
    /** How far into a frame each loaded program can read. */
    private final Map<Integer, Integer> reaches = new ConcurrentHashMap<>();
    /** The rules of this commit and of the one before, whose packet-ins may still be on their way. */
    private volatile List<Map<Long, Flow>> flows = List.of(Map.of());
    private Tables tables = new Tables();
    /** Tables that wait for {@link #start}, while the last agent's go on forwarding. */
    private @Nullable ProgramHandle waiting;
    private @Nullable Reporter reporter;

    private KernelDatapath(DatapathProvider.Config config, LongSupplier clock) throws IOException {
        this.clock = clock;
        Hook hook = config.xdp() ? Hook.XDP : Hook.TC;
        List<NetworkDevice> devices = new ArrayList<>();
        for (String name : config.interfaces()) {
            devices.add(NetworkDevice.named(name));
        }
        persistent = config.state() != null;
        pins = new Pins(config.state());
        resumed = !pins.names().isEmpty();
        try {
            pins.create();
            Wire wire = new Wire();
            closers.push(wire::close);
            shared = new Shared(hook, pins);
            closers.push(shared::close);
            counters = new Counters(shared, pins);
            closers.push(counters::close);
            egress = new Egress(devices, config.normal(), hook);
            closers.push(egress::close);
            injector = new Injector(shared, egress, wire, clock);
            closers.push(injector::close);
            attachments = new Attachments(pins, wire);
            closers.push(attachments::close);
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
                try (Wire wire = new Wire(); Attachments attached = new Attachments(left, wire)) {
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
    public void start(Listener listener) throws DatapathException {
        if (waiting == null) {
            commit(Map.of());
        }
        reporter = attempt(() -> {
            setClock();
            try (ProgramHandle program = Objects.requireNonNull(waiting)) {
                publish(program);
            }
            for (int port = 1; port <= egress.count(); port++) {
                try (ProgramHandle program = FrameCode.loadForPort(shared, port)) {
                    attachments.attach(shared.hook(), egress.device(port), program);
                }
            }
            attachments.dropUnclaimed();
            for (long owner : counters.takeUnclaimed()) {
                if (owner < 0) {
                    unload((int) -owner);
                } else if (flow(owner) == null) {
                    forget(owner);
                }
            }
            return new Reporter(new Ring(shared.ring()), listener, this::flow, () -> chores(listener));
        });
        reporter.start();
    }

    @Override
    public List<Port> ports() {
        return IntStream.rangeClosed(1, egress.count()).mapToObj(port -> egress.device(port).asPort(port)).toList();
    }

    @Override
    public BpfMap openMap(long id, MapDef def) throws DatapathException {
        maps.put(id, attempt(() -> KernelMap.open(pins, MAP_PIN + id, def, clock)));
        return maps.get(id);
    }

    @Override
    public void deleteMap(long id) {
        synchronized (sweepLock) {
            Optional.ofNullable(maps.remove(id)).ifPresent(KernelMap::close);
        }
        pins.remove(MAP_PIN + id);
    }

    @Override
    public void load(int program, BpfObject object, List<Long> mapIds) throws DatapathException {
        reaches.put(program, attempt(() -> {
            try (ProgramHandle loaded = FilterCode.load(program, object, mapIds.stream().map(maps::get).toList(),
                    shared)) {
                counters.slot(Counters.ownerOfProgram(program));
                shared.programs().put(MapHandle.ints(program), MapHandle.ints(loaded.descriptor()));
            }
            return object.proof().packetReach();
        }));
    }

    @Override
    public void unload(int program) {
        shared.programs().delete(MapHandle.ints(program));
        reaches.remove(program);
        takeMarks(program);
        counters.release(Counters.ownerOfProgram(program));
    }

    @Override
    public void commit(Map<Integer, List<Flow>> rules) throws DatapathException {
        Tables next = attempt(() -> new Tables(rules, tables));
        List<Map<Long, Flow>> before = flows;
        Map<Long, Flow> byId = next.allFlows().collect(Collectors.toMap(Flow::id, flow -> flow, (one, other) -> one));
        flows = List.of(byId, before.getFirst());
        try {
            attempt(() -> install(next));
        } catch (DatapathException e) {
            flows = before;
            byId.keySet().stream().filter(id -> flow(id) == null).forEach(counters::release);
            next.closeExcept(tables);
            throw e;
        }
        tables.closeExcept(next);
        tables = next;
    }

    private Tables install(Tables next) {
        next.fill(tables, counters);
        int reach = next.allFlows().mapToInt(flow -> reaches.getOrDefault(flow.program(), 0)).max().orElse(0);
        ProgramHandle program = TablesCode.load(next, shared, counters, egress, reach);
        if (reporter == null) {
            Optional.ofNullable(waiting).ifPresent(ProgramHandle::close);
            waiting = program;
        } else {
            try (program) {
                publish(program);
            }
        }
        return next;
    }

    private void publish(ProgramHandle program) {
        shared.programs().put(MapHandle.ints(Shared.TABLES_PROGRAM), MapHandle.ints(program.descriptor()));
        Posix.awaitRunningPrograms();
    }

    @Override
    public int takeMarks(int program) {
        return (int) Words.INTS.getAndSet(shared.controlMemory(), Shared.MARKS + program * Integer.BYTES, 0);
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
    public TableCounters tableCounters(int table) {
        long misses = shared.total(Scratch.table(table, true));
        long lookups = shared.total(Scratch.table(table, false));
        return new TableCounters(lookups, lookups - misses);
    }

    @Override
    public PortCounters portCounters(int port) {
        int in = Scratch.port(port, false);
        int out = Scratch.port(port, true);
        RuleStats sent = injector.sent(port).plus(new RuleStats(shared.total(out), shared.total(out + Long.BYTES)));
        return new PortCounters(shared.total(in), shared.total(in + Long.BYTES), 0, sent.packets(), sent.bytes(),
            injector.unsent(port));
    }

    @Override
    public Map<String, Long> losses() {
        Map<String, Long> losses = new TreeMap<>();
        for (Scratch.Loss loss : Scratch.Loss.values()) {
            losses.put(loss.name().toLowerCase(Locale.ROOT), shared.total(loss.offset()));
        }
        losses.put("packet_in_rule_gone", reporter == null ? 0 : reporter.orphans());
        losses.put("packet_out_refused", injector.refused());
        return losses;
    }

    @Override
    public void detach() throws DatapathException {
        attempt(() -> {
            attachments.detach();
            return attachments;
        });
    }

    @Override
    public void close() {
        Optional.ofNullable(reporter).ifPresent(Reporter::close);
        if (!persistent && !closers.isEmpty()) {
            attachments.detach();
        }
        Optional.ofNullable(waiting).ifPresent(ProgramHandle::close);
        tables.closeExcept(new Tables());
        maps.values().forEach(KernelMap::close);
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }

    private @Nullable Flow flow(long id) {
        return flows.stream().map(commit -> commit.get(id)).filter(Objects::nonNull).findFirst().orElse(null);
    }

    /** Marks are looked for here too, since the record that announces one is lost if the ring is full. */
    private void chores(Listener listener) {
        setClock();
        reaches.keySet().stream().filter(program ->
            shared.controlMemory().getInt(Shared.MARKS + program * Integer.BYTES) != 0).forEach(listener::mapsMarked);
        synchronized (sweepLock) {
            maps.values().stream().filter(KernelHash.class::isInstance).forEach(map -> ((KernelHash) map).sweep());
        }
    }

    /** On Linux {@link System#nanoTime} is the monotonic clock that programs read. */
    private void setClock() {
        long before = System.nanoTime();
        long offset = clock.getAsLong() - before;
        boolean undisturbed = System.nanoTime() - before < CLOCK_STEP_NANOS / 2;
        long known = shared.controlMemory().getLong(Shared.CLOCK_OFFSET);
        if (known == 0 || undisturbed && Math.abs(offset - known) > CLOCK_STEP_NANOS) {
            Words.LONGS.setVolatile(shared.controlMemory(), Shared.CLOCK_OFFSET, offset);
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
