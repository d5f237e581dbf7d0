package org.oko.vswitch.jvm;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.EarlyFragments;
import org.oko.pipeline.Field;
import org.oko.pipeline.classify.Classifier;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.Normal;
import org.oko.vswitch.datapath.PortCounters;
import org.oko.vswitch.datapath.TableCounters;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;

/** The packet path: takes one frame at a time through the tables and out of the ports, without allocating. */
final class Forwarder {
    private final PortGroup ports;
    private final LongSupplier clock;
    private final @Nullable MacTable stations;
    private final Counter[] received;
    private final Counter[] sent;
    private final long[] lookups = new long[Flow.TABLES];
    private final long[] misses = new long[Flow.TABLES];
    private final long[] key = FlowKey.create();
    private final long[] keyBeforeEdits = FlowKey.create();
    private final Editor editor = new Editor();
    private final TenantPath tenantPath = new TenantPath(this, editor, key);
    /** The key by which stages are chosen. */
    private long[] selecting = key;
    private final EarlyFragments early;
    private final Queue<EarlyFragments.Held> released = new ArrayDeque<>();
    private final Map<Integer, String> portNames = new HashMap<>();
    private long fragmentsGivenUp;
    private int unflushed;
    private Tables tables = Tables.EMPTY;
    private Datapath.Listener listener;

    Forwarder(PortGroup ports, Normal normal, LongSupplier clock) {
        this.ports = ports;
        this.clock = clock;
        early = new EarlyFragments(clock, held -> fragmentsGivenUp++);
        stations = normal == Normal.LEARNING ? new MacTable() : null;
        received = new Counter[ports.capacity() + 1];
        sent = new Counter[received.length];
        Arrays.setAll(received, port -> new Counter());
        Arrays.setAll(sent, port -> new Counter());
    }

    void listen(Datapath.Listener target) {
        listener = target;
    }

    Tables tables() {
        return tables;
    }

    void replace(Tables newTables) {
        newTables.tenants().namePorts(portNames);
        tables = newTables;
    }

    void name(int port, String name) {
        portNames.put(port, name);
        if (!tables.tenants().isEmpty()) {
            tables.tenants().namePorts(portNames);
        }
    }

    void forget(int port) {
        received[port] = new Counter();
        sent[port] = new Counter();
    }

    void receive(Frame frame) {
        received[frame.inPort()].count(frame.length());
        process(frame);
        processReleased();
    }

    void packetOut(Frame frame, int port) {
        if (port == Ports.TABLE) {
            process(frame);
            processReleased();
        } else {
            FlowKey.extract(key, frame.inPort(), frame.data(), frame.offset(), frame.length());
            output(frame, port);
        }
    }

    private void processReleased() {
        while (!released.isEmpty()) {
            EarlyFragments.Held held = released.remove();
            process(new Frame().set(held.inPort(), held.frame(), 0, held.frame().length, false));
        }
    }

    private void process(Frame frame) {
        editor.clear();
        searchTables(frame);
        if (editor.turnToAnswer(frame)) {
            send(frame, frame.inPort());
        }
    }

    private void searchTables(Frame frame) {
        FlowKey.extract(key, frame.inPort(), frame.data(), frame.offset(), frame.length());
        int table = 0;
        while (table != Instructions.STOP) {
            lookups[table]++;
            Table.Entry entry = Tables.at(tables.openFlows(), table).find(key, frame);
            if (entry == null) {
                misses[table]++;
                return;
            }
            apply(entry, frame);
            table = entry.runsStages() && !passesStages(frame) ? Instructions.STOP : entry.nextTable();
        }
    }

    private boolean passesStages(Frame frame) {
        return tables.tenants().isEmpty() ? passesInOrder(frame) : tenantPath.passes(tables.tenants(), frame);
    }

    /** The packet meets the stages that are for it as it is now, whatever one of them makes of it. */
    boolean passesInOrder(Frame frame) {
        Classifier stages = tables.traffic();
        selecting = key;
        Tables.Stage last = null;
        for (int rank = stages.first(selecting); rank != Classifier.NONE; rank = stages.next(selecting, rank)) {
            Tables.Stage stage = tables.stageOf(rank);
            if (stage != last && !passes(stage, frame)) {
                return false;
            }
            last = stage;
        }
        return true;
    }

    boolean passes(Tables.Stage stage, Frame frame) {
        FlowKey.writeMetadata(key, 0, stage.clearedMetadata());
        int table = 0;
        while (table != Instructions.STOP && table != Instructions.PASS) {
            Table.Entry entry = Tables.at(stage.tables(), table).find(key, frame);
            if (entry == null) {
                return true;
            }
            apply(entry, frame);
            table = entry.nextTable();
        }
        return table == Instructions.PASS;
    }

    private void apply(Table.Entry entry, Frame frame) {
        Filter filter = entry.filter();
        if (filter != null && editor.take(filter.draft(), frame)) {
            readKeyAgain(frame);
        }
        entry.counter().count(frame.length());
        for (FlowAction action : entry.actions()) {
            apply(entry, action, frame);
        }
        FlowKey.writeMetadata(key, entry.metadata(), entry.metadataMask());
    }

    private void apply(Table.Entry entry, FlowAction action, Frame frame) {
        Filter filter = entry.filter();
        if (action instanceof FlowAction.Output output) {
            if (output.port() == Ports.CONTROLLER) {
                listener.packetIn(entry.flow(), frame.inPort(), FlowKey.get(key, Field.METADATA), frame.data(),
                    frame.offset(), Math.min(frame.length(), output.maxLength()), frame.length());
            } else {
                output(frame, output.port());
            }
        } else if (action instanceof FlowAction.SendMaps send && filter != null && filter.mark(send.maps())) {
            listener.mapsMarked(entry.flow().program());
        }
    }

    private void readKeyAgain(Frame frame) {
        System.arraycopy(selecting, 0, keyBeforeEdits, 0, key.length);
        selecting = keyBeforeEdits;
        FlowKey.extractAgain(key, frame.inPort(), frame.data(), frame.offset(), frame.length());
    }

    private void output(Frame frame, int port) {
        switch (port) {
            case Ports.IN_PORT -> send(frame, frame.inPort());
            case Ports.FLOOD, Ports.ALL -> flood(frame);
            case Ports.NORMAL -> normal(frame);
            case Ports.HOLD -> hold(frame);
            default -> sendOnward(frame, port);
        }
    }

    private void hold(Frame frame) {
        EarlyFragments.Place.of(frame.data(), frame.offset(), frame.length()).ifPresent(place ->
            released.addAll(early.offer(place, frame.inPort(), frame.data(), frame.offset(), frame.length(), 0)));
    }

    private void normal(Frame frame) {
        int port = stations == null ? MacTable.FLOOD : stations.forward(key, frame.inPort(), clock.getAsLong());
        if (port != MacTable.DROP && !ports.has(port)) {
            flood(frame);
        } else {
            sendOnward(frame, port);
        }
    }

    private void flood(Frame frame) {
        for (int port : ports.numbers()) {
            sendOnward(frame, port);
        }
    }

    private void sendOnward(Frame frame, int port) {
        if (port != frame.inPort()) {
            send(frame, port);
        }
    }

    private void send(Frame frame, int port) {
        if (ports.has(port)) {
            sent[port].count(frame.length());
            unflushed++;
            ports.send(port, frame);
        }
    }

    void sendBack(Frame frame) {
        send(frame, frame.inPort());
    }

    /** Sends what the batch has left waiting. Tenants pay for that too. */
    void flush() {
        int frames = tables.tenants().isEmpty() ? 0 : unflushed;
        long started = frames == 0 ? 0 : System.nanoTime();
        unflushed = 0;
        ports.flush();
        if (frames > 0) {
            tenantPath.shares().sent(frames, System.nanoTime() - started);
        }
    }

    boolean isOverGuarantee(int port) {
        Tenants.Tenant tenant = tables.tenants().ofPort(port);
        return tenant != null && tenantPath.shares().isOverGuarantee(tenant.account());
    }

    long fragmentsGivenUp() {
        early.expire();
        return fragmentsGivenUp;
    }

    TableCounters tableCounters(int table) {
        long missed = misses[table];
        return new TableCounters(lookups[table], lookups[table] - missed);
    }

    PortCounters portCounters(int port) {
        long lost = ports.sendDrops(port);
        return new PortCounters(received[port].packets(), received[port].bytes(), ports.receiveDrops(port),
            sent[port].packets() - lost, sent[port].bytes(), lost);
    }
}
