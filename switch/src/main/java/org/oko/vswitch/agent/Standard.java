package org.oko.vswitch.agent;

import java.util.ArrayList;
import java.util.List;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.InstructionCodec;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the messages of plain OpenFlow that are about neither rules nor statistics. */
final class Standard {
    private static final Logger LOG = LoggerFactory.getLogger(Standard.class);
    private static final int FLOW_TABLE_AND_PORT_STATISTICS = 0b111;
    private static final int ETHERNET_HEADER = 14;
    private static final int EVENT_MASKS = 6;
    private static final int DELETE = 2;

    private final long datapathId;
    private final Datapath datapath;
    private final Events events;
    private boolean hasGeneration;
    private long generation = -1;

    Standard(long datapathId, Datapath datapath, Events events) {
        this.datapathId = datapathId;
        this.datapath = datapath;
        this.events = events;
    }

    void answer(Session session, Request request) throws Refusal {
        In in = request.body();
        switch (request.type()) {
            case OpenFlow.HELLO, OpenFlow.ECHO_REPLY -> LOG.trace("Controller {} is alive", session);
            case OpenFlow.ERROR -> LOG.warn("Controller {} sent an error for xid {}", session, request.xid());
            case OpenFlow.ECHO_REQUEST -> session.send(request.reply(OpenFlow.ECHO_REPLY).bytes(in.rest()).finish());
            case OpenFlow.FEATURES_REQUEST -> session.send(replyToEmpty(request).u64(datapathId).u32(0).u8(Flow.TABLES)
                .pad(3).u32(FLOW_TABLE_AND_PORT_STATISTICS).pad(4).finish());
            case OpenFlow.GET_CONFIG_REQUEST ->
                session.send(replyToEmpty(request).u16(0).u16(session.missLength()).finish());
            case OpenFlow.SET_CONFIG -> setConfig(session, in);
            case OpenFlow.BARRIER_REQUEST -> session.send(replyToEmpty(request).finish());
            case OpenFlow.ROLE_REQUEST -> role(session, request);
            case OpenFlow.GET_ASYNC_REQUEST -> {
                Out reply = replyToEmpty(request);
                session.eventMasks().forEach(reply::u32);
                session.send(reply.finish());
            }
            case OpenFlow.SET_ASYNC -> setEventMasks(session, in);
            case OpenFlow.QUEUE_CONFIG_REQUEST -> queueConfig(session, request);
            case OpenFlow.PACKET_OUT, OpenFlow.GROUP_MOD, OpenFlow.METER_MOD, OpenFlow.PORT_MOD, OpenFlow.TABLE_MOD -> {
                session.requireWriter();
                change(request.type(), in);
            }
            default -> throw ErrorCode.BAD_TYPE.because("A switch does not take messages of type " + request.type());
        }
    }

    /** Each reply's type follows its request's. */
    private static Out replyToEmpty(Request request) throws Refusal {
        request.body().expectRemaining(0);
        return request.reply(request.type() + 1);
    }

    private static void setConfig(Session session, In in) throws Refusal {
        in.expectRemaining(4);
        if (in.u16() != 0) {
            throw ErrorCode.CONFIG_BAD_FLAGS.because("Fragments always go through the tables");
        }
        session.setMissLength(in.u16());
    }

    private static void setEventMasks(Session session, In in) throws Refusal {
        in.expectRemaining(EVENT_MASKS * 4L);
        List<Integer> masks = new ArrayList<>();
        while (in.remaining() > 0) {
            masks.add(in.u32());
        }
        session.setEventMasks(masks);
    }

    private void role(Session session, Request request) throws Refusal {
        In in = request.body();
        in.expectRemaining(16);
        int code = in.u32();
        long offered = in.skip(4).u64();
        if (code < 0 || code >= Role.values().length) {
            throw ErrorCode.ROLE_BAD.because("Unknown role " + code);
        }
        Role role = Role.values()[code];
        if (role == Role.MASTER || role == Role.SLAVE) {
            if (hasGeneration && offered - generation < 0) {
                throw ErrorCode.ROLE_STALE.because("Generation " + offered + " is older than " + generation);
            }
            hasGeneration = true;
            generation = offered;
        }
        if (role == Role.MASTER) {
            events.sessions().stream().filter(other -> other != session && other.role() == Role.MASTER)
                .forEach(other -> other.setRole(Role.SLAVE));
        }
        if (role != Role.NO_CHANGE) {
            session.setRole(role);
        }
        session.send(request.reply(OpenFlow.ROLE_REPLY).u32(session.role().ordinal()).pad(4).u64(generation).finish());
    }

    private void queueConfig(Session session, Request request) throws Refusal {
        int port = request.body().slice(8).u32();
        if (port != Ports.ANY && !exists(port)) {
            throw ErrorCode.QUEUE_BAD_PORT.because("There is no port " + Ports.name(port));
        }
        session.send(request.reply(OpenFlow.QUEUE_CONFIG_REPLY).u32(port).pad(4).finish());
    }

    private void change(int type, In in) throws Refusal {
        switch (type) {
            case OpenFlow.PACKET_OUT -> packetOut(in);
            case OpenFlow.GROUP_MOD -> allowOnlyDelete(in, ErrorCode.OUT_OF_GROUPS);
            case OpenFlow.METER_MOD -> allowOnlyDelete(in, ErrorCode.OUT_OF_METERS);
            case OpenFlow.PORT_MOD -> portMod(in);
            default -> {
                // OpenFlow 1.3 has no table settings left, so only the number can be wrong.
                if (in.slice(8).u8() == Flow.TABLES) {
                    throw ErrorCode.TABLE_MOD_BAD_TABLE.because("There is no table " + Flow.TABLES);
                }
            }
        }
    }

    private static void allowOnlyDelete(In in, ErrorCode error) throws Refusal {
        if (in.slice(8).u16() != DELETE) {
            throw error.because("The switch has no groups and no meters");
        }
    }

    private void portMod(In in) throws Refusal {
        in.expectRemaining(32);
        int port = in.u32();
        if (!exists(port)) {
            throw ErrorCode.PORT_MOD_BAD_PORT.because("There is no port " + Ports.name(port));
        }
        if ((in.skip(12).u32() & in.u32()) != 0) {
            throw ErrorCode.PORT_MOD_BAD_CONFIG.because("Ports cannot be configured");
        }
    }

    private void packetOut(In in) throws Refusal {
        int buffer = in.u32();
        int inPort = in.u32();
        int actionBytes = in.u16();
        List<FlowAction.Output> outputs = InstructionCodec.readActions(in.skip(6).slice(actionBytes), false).stream()
            .map(FlowAction.Output.class::cast).toList();
        if (buffer != OpenFlow.NO_BUFFER) {
            throw ErrorCode.BUFFER_UNKNOWN.because("The switch buffers no packets");
        }
        // Controllers differ in which reserved port they name as the source of their own packets.
        boolean own = inPort == Ports.CONTROLLER || inPort == Ports.ANY || inPort == Ports.LOCAL;
        if (!own && !exists(inPort)) {
            throw ErrorCode.BAD_PORT.because("There is no port " + Ports.name(inPort));
        }
        if (outputs.stream().anyMatch(output -> output.port() == Ports.CONTROLLER)) {
            throw ErrorCode.ACTION_BAD_PORT.because("A PACKET_OUT cannot go straight back to the controller");
        }
        if (in.remaining() < ETHERNET_HEADER) {
            throw ErrorCode.BAD_PACKET.because("The frame is shorter than an Ethernet header");
        }
        datapath.packetOut(own ? Ports.CONTROLLER : inPort, outputs, in.rest());
    }

    private boolean exists(int port) {
        return datapath.ports().stream().anyMatch(one -> one.number() == port);
    }
}
