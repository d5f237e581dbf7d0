package org.oko.vswitch.agent;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.state.FlowTables;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.PortCodec;

/** The connected controllers, and the asynchronous messages to them. It is thread-safe and never blocks. */
final class Events {
    private static final int PORT_ADDED = 0;
    private static final int PORT_DELETED = 1;
    private static final int PORT_MODIFIED = 2;

    private final List<Session> sessions = new CopyOnWriteArrayList<>();
    private final LongAdder packetInsDropped = new LongAdder();
    private final LongSupplier clock;

    Events(LongSupplier clock) {
        this.clock = clock;
    }

    List<Session> sessions() {
        return sessions;
    }

    void packetIn(Flow flow, int inPort, long metadata, byte[] frame, int offset, int captured, int length) {
        int reason = FlowCodec.packetInReason(flow);
        byte[] message = null;
        for (Session session : sessions) {
            if (session.wants(Session.Event.PACKET_IN, reason) && session.outbox().hasRoomForEvents()) {
                if (message == null) {
                    byte[] data = Arrays.copyOfRange(frame, offset, offset + captured);
                    message = FlowCodec.packetIn(flow, inPort, metadata, data, length);
                }
                session.send(message);
            }
        }
        if (message == null) {
            packetInsDropped.increment();
        }
    }

    /** How many packet-ins reached no controller. */
    long packetInsDropped() {
        return packetInsDropped.sum();
    }

    void flowRemoved(Flow flow, FlowTables.Reason reason, RuleStats stats) {
        broadcast(Session.Event.FLOW_REMOVED, reason.ordinal(),
            FlowCodec.flowRemoved(flow, reason.ordinal(), stats, clock.getAsLong()));
    }

    void portsChanged(List<Port> before, List<Port> after) {
        if (before.equals(after)) {
            return;
        }
        Map<Integer, Port> gone = before.stream().collect(Collectors.toMap(Port::number, port -> port));
        for (Port port : after) {
            Port old = gone.remove(port.number());
            if (!port.equals(old)) {
                portStatus(old == null ? PORT_ADDED : PORT_MODIFIED, port);
            }
        }
        gone.values().forEach(port -> portStatus(PORT_DELETED, port));
    }

    private void portStatus(int reason, Port port) {
        broadcast(Session.Event.PORT_STATUS, reason,
            Out.message(OpenFlow.PORT_STATUS, 0).u8(reason).pad(7).bytes(PortCodec.describe(port)).finish());
    }

    private void broadcast(Session.Event event, int reason, byte[] message) {
        sessions.stream().filter(session -> session.wants(event, reason)).forEach(session -> session.send(message));
    }
}
