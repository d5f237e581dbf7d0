package org.oko.vswitch.agent;

import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.TableCounters;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.state.FlowTables;
import org.oko.vswitch.state.Limits;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Parts;
import org.oko.vswitch.wire.PortCodec;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;
import org.oko.vswitch.wire.TableFeatures;

/** Answers multipart requests. Those about queues, groups and meters get a true answer too: there are none. */
final class Statistics {
    private static final int DESCRIPTION = 0;
    private static final int FLOW = 1;
    private static final int AGGREGATE = 2;
    private static final int TABLE = 3;
    private static final int PORT = 4;
    private static final int QUEUE = 5;
    private static final int GROUP = 6;
    private static final int GROUP_DESCRIPTION = 7;
    private static final int GROUP_FEATURES = 8;
    private static final int METER = 9;
    private static final int METER_CONFIG = 10;
    private static final int METER_FEATURES = 11;
    private static final int TABLE_FEATURES = 12;
    private static final int PORT_DESCRIPTION = 13;
    private static final int EXPERIMENTER = 0xffff;
    private static final int TEXT_BYTES = 256;
    private static final int SERIAL_BYTES = 32;

    private final AgentSettings settings;
    private final Datapath datapath;
    private final FlowTables flows;
    private final LongSupplier clock;
    private final long started;

    Statistics(AgentSettings settings, Datapath datapath, FlowTables flows, LongSupplier clock) {
        this.settings = settings;
        this.datapath = datapath;
        this.flows = flows;
        this.clock = clock;
        started = clock.getAsLong();
    }

    void answer(Session session, Request request) throws Refusal {
        In in = request.body();
        int type = in.u16();
        if ((in.u16() & OpenFlow.MORE) != 0) {
            throw ErrorCode.BAD_MULTIPART.because("No request needs several parts");
        }
        List<byte[]> items = items(type, in.skip(4));
        in.expectRemaining(0);
        Parts.of(items, (flags, count) -> request.reply(OpenFlow.MULTIPART_REPLY).u16(type).u16(flags).pad(4))
            .forEach(session::send);
    }

    private List<byte[]> items(int type, In in) throws Refusal {
        long now = clock.getAsLong();
        return switch (type) {
            case DESCRIPTION -> List.of(description());
            case FLOW -> flows.select(FlowCodec.readStatsRequest(in)).stream()
                .map(flow -> FlowCodec.statsEntry(flow, datapath.flowCounters(flow.id()), now)).toList();
            case AGGREGATE -> List.of(aggregate(flows.select(FlowCodec.readStatsRequest(in))));
            case TABLE -> IntStream.range(0, Flow.TABLES).filter(table -> table == 0 || flows.size(table) > 0)
                .mapToObj(this::table).toList();
            case PORT -> ports(in.slice(8).u32()).stream()
                .map(port -> PortCodec.statistics(port.number(), datapath.portCounters(port.number()), now - started))
                .toList();
            case QUEUE, GROUP, METER, METER_CONFIG -> {
                in.skip(8);
                yield List.of();
            }
            case GROUP_DESCRIPTION -> List.of();
            case GROUP_FEATURES -> List.of(new byte[40]);
            case METER_FEATURES -> List.of(new byte[16]);
            case TABLE_FEATURES -> tableFeatures(in);
            case PORT_DESCRIPTION -> datapath.ports().stream().map(PortCodec::describe).toList();
            case EXPERIMENTER -> throw ErrorCode.BAD_EXPERIMENTER.because("No experimenter has statistics here");
            default -> throw ErrorCode.BAD_MULTIPART.because("Unknown multipart type " + type);
        };
    }

    private byte[] description() {
        return new Out().fixed("Oko controller suite", TEXT_BYTES)
            .fixed("Oko switch, " + datapath.kind().name().toLowerCase(Locale.ROOT) + " datapath", TEXT_BYTES)
            .fixed(settings.upstreamLimits() ? "upstream's limits" : "extensions version 1", TEXT_BYTES)
            .fixed("%016x".formatted(settings.datapathId()), SERIAL_BYTES)
            .fixed(String.join(" ", datapath.ports().stream().map(Port::name).toList()), TEXT_BYTES).toBytes();
    }

    private byte[] aggregate(List<Flow> selected) {
        RuleStats sum = selected.stream().map(flow -> datapath.flowCounters(flow.id()))
            .reduce(RuleStats.ZERO, RuleStats::plus);
        return new Out().u64(sum.packets()).u64(sum.bytes()).u32(selected.size()).pad(4).toBytes();
    }

    private byte[] table(int table) {
        TableCounters counters = datapath.tableCounters(table);
        return new Out().u8(table).pad(3).u32(flows.size(table)).u64(counters.lookups()).u64(counters.matches())
            .toBytes();
    }

    private List<Port> ports(int wanted) throws Refusal {
        List<Port> ports = datapath.ports().stream().filter(port -> wanted == Ports.ANY || port.number() == wanted)
            .toList();
        if (ports.isEmpty() && wanted != Ports.ANY) {
            throw ErrorCode.BAD_PORT.because("There is no port " + Ports.name(wanted));
        }
        return ports;
    }

    private static List<byte[]> tableFeatures(In in) throws Refusal {
        if (in.remaining() > 0) {
            throw ErrorCode.TABLE_FEATURES_NOT_PERMITTED.because("The tables cannot be configured");
        }
        return IntStream.range(0, Flow.TABLES).mapToObj(table -> TableFeatures.describe(table, Limits.RULES)).toList();
    }
}
