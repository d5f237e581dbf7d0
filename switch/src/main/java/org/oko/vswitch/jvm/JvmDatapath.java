package org.oko.vswitch.jvm;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.MapDef;
import org.oko.bpf.Program;
import org.oko.bpf.verify.Kind;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.PrefixContents;
import org.oko.pipeline.RuleStats;
import org.oko.pipeline.TenantUsage;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.Pipeline;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.datapath.PortSet;
import org.oko.vswitch.datapath.TableCounters;
import org.oko.vswitch.flow.FlowAction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The datapath in this process. Programs are compiled to JVM bytecode, and tables are built aside and swapped in. */
public final class JvmDatapath implements Datapath {
    private static final Logger LOG = LoggerFactory.getLogger(JvmDatapath.class);
    /** What a hash table spends on an entry beside its key and value. */
    private static final int ENTRY_OVERHEAD = 16;

    private final PortGroup ports;
    private final LongSupplier clock;
    private final Forwarder forwarder;
    private final Map<Long, BpfMap> maps = new HashMap<>();
    private final Map<Long, PrefixTable> prefixes = new HashMap<>();
    private final Map<Integer, Filter> filters = new ConcurrentHashMap<>();
    private final Map<Long, Counter> counters = new HashMap<>();
    private final AtomicLong faults = new AtomicLong();
    // Sending takes most of a batch's time, so it runs under portLock alone and leaves the maps to the agent. Both
    // locks are fair, or a flood would starve the agent. Whoever needs both takes portLock first.
    private final Lock portLock = new ReentrantLock(true);
    private final Lock stateLock = new ReentrantLock(true);

    private final PortGroup.Receiver receiver = new PortGroup.Receiver() {
        @Override
        public void beginBatch() {
            portLock.lock();
            stateLock.lock();
        }

        @Override
        public void receive(Frame frame) {
            try {
                forwarder.receive(frame);
            } catch (RuntimeException e) {
                // One frame that finds a fault in the switch must not end the thread that carries all the others.
                if (faults.getAndIncrement() == 0) {
                    LOG.error("Dropping a frame after a fault; further ones are only counted", e);
                }
            }
        }

        @Override
        public void endBatch() {
            stateLock.unlock();
            try {
                forwarder.flush();
            } finally {
                portLock.unlock();
            }
        }

        @Override
        public void name(int port, String name) {
            forwarder.name(port, name);
        }

        @Override
        public boolean canWait(int port) {
            return forwarder.isOverGuarantee(port);
        }

        @Override
        public void forget(int port) {
            forwarder.forget(port);
        }
    };

    /** The clock gives nanoseconds since the epoch. */
    public JvmDatapath(PortGroup ports, Normal normal, LongSupplier clock) {
        this.ports = ports;
        this.clock = clock;
        forwarder = new Forwarder(ports, normal, clock);
    }

    @Override
    public Kind kind() {
        return Kind.JVM;
    }

    @Override
    public boolean resumed() {
        return false;
    }

    @Override
    public void start(Listener listener) throws DatapathException {
        forwarder.listen(listener);
        ports.start(receiver);
    }

    @Override
    public List<Port> ports() {
        return ports.describe();
    }

    @Override
    public Optional<PortSet> portSet() {
        return ports.portSet();
    }

    /** Maps grow as packets fill them, so the time to find out that they cannot is now. */
    @Override
    public void requireRoom(List<MapDef> added, long prefixBytes) throws DatapathException {
        long needed = maps.values().stream().mapToLong(map -> fullSize(map.def())).sum()
            + prefixes.values().stream().mapToLong(PrefixTable::memory).sum();
        long heap = Runtime.getRuntime().maxMemory();
        for (MapDef def : added) {
            needed += fullSize(def);
            if (needed > heap) {
                throw new DatapathException(
                    "With map '%s' the maps take %d MiB when full, but the switch's heap is %d MiB"
                    .formatted(def.name(), needed >> 20, heap >> 20));
            }
        }
        if (prefixBytes > 0 && needed + prefixBytes > heap) {
            throw new DatapathException("With the new prefixes the maps take %d MiB, but the switch's heap is %d MiB"
                .formatted(needed + prefixBytes >> 20, heap >> 20));
        }
    }

    @Override
    public BpfMap openMap(long id, MapDef def) throws DatapathException {
        requireRoom(List.of(def));
        BpfMap map = BpfMap.create(def, clock);
        maps.put(id, map);
        return new LockedMap(map, stateLock);
    }

    private static long fullSize(MapDef def) {
        return (long) def.maxEntries() * switch (def.type()) {
            case HASH, EXPIRING_HASH -> def.keySize() + def.valueSize() + ENTRY_OVERHEAD;
            case ARRAY, QUEUE -> def.valueSize();
            case BLOOM_FILTER -> Integer.BYTES;
            case COUNT_MIN -> Integer.BYTES * def.hashFunctions();
            case PREFIX -> 0;
        };
    }

    @Override
    public void setPrefixes(Map<Long, PrefixTable> contents) throws DatapathException {
        requireRoom(List.of(), contents.values().stream().mapToLong(PrefixTable::memory).sum());
        stateLock.lock();
        try {
            contents.forEach((id, table) -> new PrefixContents(maps.get(id).def(), table).fill(maps.get(id)));
        } finally {
            stateLock.unlock();
        }
        prefixes.putAll(contents);
    }

    @Override
    public void deleteMap(long id) {
        maps.remove(id);
        prefixes.remove(id);
    }

    @Override
    public void load(int program, BpfObject object, List<Long> mapIds) throws DatapathException {
        try {
            filters.put(program, new Filter(Program.compile(object, mapIds.stream().map(maps::get).toList(), clock)));
        } catch (BpfException e) {
            throw new DatapathException(e.getMessage(), e);
        }
    }

    @Override
    public void unload(int program) {
        filters.remove(program);
    }

    @Override
    public void commit(Pipeline pipeline) {
        Tables built = new Tables(pipeline, forwarder.tables(),
            (current, flows) -> current.wasBuiltFrom(flows) ? current : new Table(flows, filters, counters));
        stateLock.lock();
        try {
            forwarder.replace(built);
        } finally {
            stateLock.unlock();
        }
    }

    @Override
    public int takeMarks(int program) {
        return filters.get(program).takeMarks();
    }

    @Override
    public void packetOut(int inPort, List<FlowAction.Output> outputs, byte[] frame) {
        Frame view = new Frame();
        receiver.beginBatch();
        try {
            outputs.forEach(output ->
                forwarder.packetOut(view.set(inPort, frame, 0, frame.length, false), output.port()));
        } finally {
            receiver.endBatch();
        }
    }

    @Override
    public RuleStats flowCounters(long flowId) {
        Counter counter = counters.get(flowId);
        return counter == null ? RuleStats.ZERO : new RuleStats(counter.packets(), counter.bytes());
    }

    @Override
    public void forget(long flowId) {
        counters.remove(flowId);
    }

    @Override
    public long runs(int program) {
        return filters.get(program).runs();
    }

    @Override
    public TenantUsage usage(int stage) {
        return forwarder.tables().tenants().usage(stage);
    }

    @Override
    public TableCounters tableCounters(int table) {
        return forwarder.tableCounters(table);
    }

    @Override
    public PortCounters portCounters(int port) {
        return forwarder.portCounters(port);
    }

    @Override
    public Map<String, Long> losses() {
        Map<String, Long> losses = new HashMap<>(Map.of("packets_faulted", faults.get()));
        stateLock.lock();
        try {
            losses.put("fragments_given_up", forwarder.fragmentsGivenUp());
        } finally {
            stateLock.unlock();
        }
        losses.values().removeIf(count -> count == 0);
        return losses;
    }

    @Override
    public void detach() {
        // Closing the ports is all there is to it.
    }

    @Override
    public void close() {
        ports.close();
    }
}
