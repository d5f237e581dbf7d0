package org.oko.vswitch.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.oko.bpf.BpfException;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.pipeline.Capabilities;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.state.Limits;
import org.oko.vswitch.state.LoadedProgram;
import org.oko.vswitch.state.SwitchMap;
import org.oko.vswitch.state.SwitchState;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.FlowCodec;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Parts;
import org.oko.vswitch.wire.Refusal;
import org.oko.vswitch.wire.Request;
import org.oko.vswitch.wire.StageCodec;
import org.oko.vswitch.wire.TenancyCodec;

/** Answers the messages of the extensions. */
final class Extensions {
    static final int SEND_MAPS = 11;

    private static final int CAPABILITIES_REQUEST = 1;
    private static final int CAPABILITIES_REPLY = 2;
    private static final int LOAD = 3;
    private static final int UNLOAD = 4;
    private static final int LIST_REQUEST = 5;
    private static final int LIST_REPLY = 6;
    private static final int MAP_DUMP = 7;
    private static final int MAP_LOOKUP = 8;
    private static final int MAP_DELETE = 9;
    private static final int MAP_DATA = 10;
    private static final int BATCH = 12;
    private static final int COUNTERS_REQUEST = 13;
    private static final int COUNTERS_REPLY = 14;
    private static final int STAGE_SET = 15;
    private static final int STAGE_LIST_REQUEST = 16;
    private static final int STAGE_LIST_REPLY = 17;
    private static final int STAGE_RULES_REQUEST = 18;
    private static final int STAGE_RULES_REPLY = 19;
    private static final int CHECK_MAPS = 20;
    private static final int PREFIX_SET = 21;
    private static final int PREFIX_LIST_REQUEST = 22;
    private static final int PREFIX_LIST_REPLY = 23;
    private static final int USAGE_REQUEST = 24;
    private static final int USAGE_REPLY = 25;
    private static final Set<Integer> CHANGES = Set.of(LOAD, UNLOAD, MAP_DELETE, BATCH, STAGE_SET, PREFIX_SET);
    private static final int HASH_BYTES = 32;
    private static final int VERSION = 1;
    private static final int CLEAR = 1;
    private static final int ALL_FEATURES = (1 << Capabilities.Feature.values().length) - 1;

    private final SwitchState state;
    private final Datapath datapath;
    private final LongSupplier clock;
    private final Supplier<Map<String, Long>> counters;

    Extensions(SwitchState state, Datapath datapath, Supplier<Map<String, Long>> counters, LongSupplier clock) {
        this.clock = clock;
        this.state = state;
        this.datapath = datapath;
        this.counters = counters;
    }

    /** Returns the map data that the caller is to send, if the answer is that. */
    Optional<MapStream> answer(Session session, Request request, int subtype, In body) throws Refusal {
        if (subtype != CAPABILITIES_REQUEST && !session.hasExtensions()) {
            throw ErrorCode.BAD_EXPERIMENTER_TYPE.because("Capabilities come first");
        }
        if (CHANGES.contains(subtype)) {
            session.requireWriter();
        }
        In in = body.failingWith(session.hasExtensions() ? ErrorCode.MALFORMED : ErrorCode.BAD_LENGTH);
        switch (subtype) {
            case CAPABILITIES_REQUEST -> capabilities(session, request, in);
            case LOAD -> load(session.payload(LOAD).add(in, Limits.PROGRAM_BYTES));
            case UNLOAD -> {
                in.expectRemaining(4);
                state.unload(in.u16());
            }
            case LIST_REQUEST ->
                list(session, request, LIST_REPLY, state.programs().all().stream().map(this::describe));
            case STAGE_SET -> {
                setStage(in);
                state.commit();
            }
            case STAGE_LIST_REQUEST ->
                list(session, request, STAGE_LIST_REPLY, state.stages().inOrder().stream().map(this::describe));
            case STAGE_RULES_REQUEST -> {
                in.expectRemaining(4);
                list(session, request, STAGE_RULES_REPLY, rulesOf(in.u16()));
            }
            case CHECK_MAPS -> checkMaps(in);
            case PREFIX_SET -> setPrefixes(session.payload(PREFIX_SET).add(in, Limits.PREFIX_BYTES));
            case PREFIX_LIST_REQUEST ->
                list(session, request, PREFIX_LIST_REPLY, PrefixMessages.list(state.programs()));
            case USAGE_REQUEST -> list(session, request, USAGE_REPLY,
                state.stages().inOrder().stream().filter(stage -> stage.tenancy().isPresent())
                    .map(stage -> TenancyCodec.write(stage.name(), datapath.usage(stage.id()))));
            case MAP_DUMP -> {
                return Optional.of(dump(session, request, in));
            }
            case MAP_LOOKUP -> {
                return Optional.of(lookup(request, in));
            }
            case MAP_DELETE -> delete(in);
            case BATCH -> batch(session.payload(BATCH).add(in, Limits.BATCH_BYTES));
            case COUNTERS_REQUEST -> {
                Map<String, Long> values = counters.get();
                Out out = reply(request, COUNTERS_REPLY).u16(values.size());
                values.forEach((name, value) -> out.string(name).u64(value));
                session.send(out.finish());
            }
            default -> throw ErrorCode.BAD_EXPERIMENTER_TYPE.because("Unknown subtype " + subtype);
        }
        return Optional.empty();
    }

    private static Out reply(Request request, int subtype) {
        return Out.experimenter(OpenFlow.EXTENSIONS, subtype, request.xid());
    }

    private static void list(Session session, Request request, int subtype, Stream<byte[]> items) {
        Parts.of(items.toList(), (flags, count) -> reply(request, subtype).u16(flags).u16(count))
            .forEach(session::send);
    }

    private void setStage(In in) throws Refusal {
        StageCodec.StageSet set = StageCodec.read(in);
        in.expectRemaining(0);
        state.apply(set);
    }

    private byte[] describe(StageHeader stage) {
        return StageCodec.write(stage, (state.isBroken(stage.id()) ? StageCodec.BROKEN : 0)
            | (state.overrides().bypassed().containsKey(stage.name()) ? StageCodec.BYPASSED_LOCALLY : 0));
    }

    private Stream<byte[]> rulesOf(int stage) {
        long now = clock.getAsLong();
        return (stage == 0 ? state.stages().inOrder().stream().map(StageHeader::id) : Stream.of(stage))
            .flatMap(id -> state.flows().select(FlowFilter.ALL.in(id)).stream()).map(flow -> new Out().u16(flow.stage())
                .bytes(FlowCodec.statsEntry(flow, datapath.flowCounters(flow.id()), now)).toBytes());
    }

    private void checkMaps(In in) throws Refusal {
        List<MapDef> defs = new ArrayList<>();
        Map<Integer, String> bindings = new HashMap<>();
        try {
            for (int count = in.u16(); count > 0; count--) {
                int typeId = in.u32();
                MapType type = Stream.of(MapType.values()).filter(one -> one.id() == typeId).findAny()
                    .orElseThrow(() -> ErrorCode.MALFORMED.because("There is no map type " + typeId));
                int[] sizes = {in.u32(), in.u32(), in.u32(), in.u32()};
                defs.add(new MapDef(in.string(), type, sizes[0], sizes[1], sizes[2], sizes[3]));
                bindings.put(defs.size() - 1, in.string());
            }
        } catch (BpfException e) {
            throw ErrorCode.MALFORMED.because(e.getMessage());
        }
        long prefixBytes = in.remaining() == 0 ? 0 : Integer.toUnsignedLong(in.u32());
        in.expectRemaining(0);
        state.programs().requireRoom(defs, bindings, prefixBytes);
    }

    private void setPrefixes(Optional<In> payload) throws Refusal {
        if (payload.isPresent()) {
            state.setPrefixes(PrefixMessages.read(payload.get(), state.programs()));
        }
    }

    private void capabilities(Session session, Request request, In in) throws Refusal {
        in.skip(4);
        session.enableExtensions();
        session.send(reply(request, CAPABILITIES_REPLY).u16(VERSION).u16(datapath.kind().ordinal()).u32(ALL_FEATURES)
            .u32(Limits.PROGRAM_BYTES).u32(Limits.BATCH_BYTES).u32(Limits.PROGRAMS).u32(Limits.RULES)
            .u32(MapPusher.INTERVAL_MILLISECONDS).pad(4).u64(state.stateId()).finish());
    }

    private void load(Optional<In> payload) throws Refusal {
        if (payload.isEmpty()) {
            return;
        }
        In in = payload.get();
        int program = in.u16();
        String label = in.string();
        Map<Integer, String> bindings = new HashMap<>();
        for (int count = in.u16(); count > 0; count--) {
            bindings.put(in.u16(), in.string());
        }
        state.load(program, label, bindings, in.rest());
    }

    private byte[] describe(LoadedProgram program) {
        if (state.programs().refusals().containsKey(program.id())) {
            return new Out().u16(program.id()).u16(0).u32(state.flows().rulesNaming(program.id())).u64(0)
                .pad(HASH_BYTES).string("").toBytes();
        }
        Out out = new Out().u16(program.id()).u16(program.maps().size()).u32(state.flows().rulesNaming(program.id()))
            .u64(datapath.runs(program.id())).bytes(HexFormat.of().parseHex(program.object().hash()))
            .string(program.label());
        for (SwitchMap map : program.maps()) {
            MapDef def = map.def();
            out.u32(def.type().id()).u32(def.keySize()).u32(def.valueSize()).u32(def.maxEntries())
                .string(map.sharedName());
        }
        return out.toBytes();
    }

    private MapStream stream(Request request, In in) throws Refusal {
        return new MapStream(state.programs(), new MapStream.Source(MAP_DATA, request.xid(), in.u16(), in.u16()));
    }

    private MapStream dump(Session session, Request request, In in) throws Refusal {
        in.expectRemaining(8);
        MapStream stream = stream(request, in);
        boolean clear = (in.u16() & CLEAR) != 0;
        if (clear) {
            session.requireWriter();
        }
        return stream.withAllEntries(clear);
    }

    private MapStream lookup(Request request, In in) throws Refusal {
        MapStream stream = stream(request, in);
        keys(stream.map(), in).forEach(key -> stream.map().lookup(key, stream::add));
        return stream;
    }

    private void delete(In in) throws Refusal {
        SwitchMap map = state.programs().map(in.u16(), in.u16());
        for (byte[] key : keys(map, in)) {
            map.delete(key);
        }
    }

    private static List<byte[]> keys(SwitchMap map, In in) throws Refusal {
        int size = in.u32();
        in.expectRemaining(Integer.toUnsignedLong(size) * Integer.toUnsignedLong(in.u32()));
        map.requireSize("key", size, map.def().lookupSize());
        List<byte[]> keys = new ArrayList<>();
        while (in.remaining() > 0) {
            keys.add(in.bytes(size));
        }
        return keys;
    }

    private void batch(Optional<In> payload) throws Refusal {
        if (payload.isEmpty()) {
            return;
        }
        In in = payload.get();
        for (int position = 0; in.remaining() > 0; position++) {
            try {
                applyNext(in);
            } catch (Refusal e) {
                state.undo();
                throw ErrorCode.BATCH_REFUSED.because("Rule " + position + " of the batch: " + e.getMessage());
            }
        }
        state.commit();
    }

    private void applyNext(In in) throws Refusal {
        int version = in.u8();
        int type = in.u8();
        int length = in.u16();
        Request message = new Request(Out.message(type, in.u32()).bytes(in.bytes(length - OpenFlow.HEADER)).finish());
        In body = message.body().failingWith(ErrorCode.MALFORMED);
        if (version == OpenFlow.VERSION && type == OpenFlow.FLOW_MOD) {
            state.apply(FlowCodec.readFlowMod(message, true));
        } else if (version == OpenFlow.VERSION && type == OpenFlow.EXPERIMENTER && body.u32() == OpenFlow.EXTENSIONS
                && body.u32() == STAGE_SET) {
            setStage(body);
        } else {
            throw ErrorCode.MALFORMED.because(
                "It has version " + version + " and type " + type + ", so is no FLOW_MOD and no STAGE_SET");
        }
    }
}
