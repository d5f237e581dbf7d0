package org.oko.vswitch.wire;

import org.oko.pipeline.Field;
import org.oko.pipeline.Match;
import org.oko.pipeline.RuleStats;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.FlowMod;
import org.oko.vswitch.flow.Instructions;
import org.oko.vswitch.flow.Ports;

/** The messages about rules, in the dialect's layout. */
public final class FlowCodec {
    public static final int REASON_NO_MATCH = 0;
    public static final int REASON_ACTION = 1;

    /** Room for a PACKET_IN's header with the longest match that it can have. */
    private static final int PACKET_IN_HEADER = 64;

    private FlowCodec() {
    }

    public static FlowMod readFlowMod(Request request, boolean extensions) throws Refusal {
        In in = request.body();
        long cookie = in.u64();
        long cookieMask = in.u64();
        int table = in.u8();
        int code = in.u8();
        int idleTimeout = in.u16();
        int hardTimeout = in.u16();
        int priority = in.u16();
        int buffer = in.u32();
        int outPort = in.u32();
        int outGroup = in.u32();
        int flags = in.u16();
        int program = in.u16();
        int importance = in.u16();
        int padding = in.u16();
        int stage = extensions ? padding : 0;
        Match match = MatchCodec.read(in.skip(4));
        if (code >= FlowMod.Command.values().length) {
            throw ErrorCode.FLOW_BAD_COMMAND.because("Unknown FLOW_MOD command " + code);
        }
        FlowMod.Command command = FlowMod.Command.values()[code];
        Flow.Options options = new Flow.Options(idleTimeout, hardTimeout, flags, importance);
        if (table >= Flow.TABLES && !(table == Flow.ALL_TABLES && command.deletes())) {
            throw ErrorCode.FLOW_BAD_TABLE.because("There is no table " + table);
        }
        if (command.deletes()) {
            return new FlowMod(command, new FlowFilter(stage, table, match, cookie, cookieMask, outPort, outGroup),
                priority, program, Instructions.goTo(Instructions.STOP), options);
        }
        if ((flags & ~Flow.Options.KNOWN_FLAGS) != 0) {
            throw ErrorCode.FLOW_BAD_FLAGS.because("Unknown FLOW_MOD flags 0x" + Integer.toHexString(flags));
        }
        if (buffer != OpenFlow.NO_BUFFER) {
            throw ErrorCode.BUFFER_UNKNOWN.because("The switch buffers no packets");
        }
        return new FlowMod(command,
            new FlowFilter(stage, table, match, cookie, cookieMask, Ports.ANY, FlowFilter.ANY_GROUP), priority, program,
            InstructionCodec.read(in, table, stage != 0, extensions), options);
    }

    public static byte[] writeFlowMod(FlowMod mod, int xid) {
        FlowFilter filter = mod.filter();
        Flow.Options options = mod.options();
        Out out = Out.message(OpenFlow.FLOW_MOD, xid).u64(filter.cookie()).u64(filter.cookieMask()).u8(filter.table())
            .u8(mod.command().ordinal()).u16(options.idleTimeout()).u16(options.hardTimeout()).u16(mod.priority())
            .u32(OpenFlow.NO_BUFFER).u32(filter.outPort()).u32(filter.outGroup()).u16(options.flags())
            .u16(mod.program()).u16(options.importance()).u16(filter.stage()).pad(4);
        return InstructionCodec.write(MatchCodec.write(out, filter.match()), mod.instructions()).finish();
    }

    /** Reads the body of a request for flow or aggregate statistics. */
    public static FlowFilter readStatsRequest(In in) throws Refusal {
        int table = in.u8();
        int outPort = in.skip(3).u32();
        int outGroup = in.u32();
        long cookie = in.skip(4).u64();
        long cookieMask = in.u64();
        Match match = MatchCodec.read(in);
        in.expectRemaining(0);
        if (table >= Flow.TABLES && table != Flow.ALL_TABLES) {
            throw ErrorCode.BAD_TABLE.because("There is no table " + table);
        }
        return new FlowFilter(table, match, cookie, cookieMask, outPort, outGroup);
    }

    public static byte[] statsEntry(Flow flow, RuleStats stats, long now) {
        Flow.Options options = flow.options();
        Out out = new Out().u16(0).u8(flow.table()).pad(1).duration(now - flow.created()).u16(flow.priority())
            .u16(flow.program()).u16(options.idleTimeout()).u16(options.hardTimeout()).u16(options.flags())
            .u16(options.importance()).u64(flow.cookie()).u64(stats.packets()).u64(stats.bytes());
        return InstructionCodec.write(MatchCodec.write(out, flow.match()), flow.instructions()).patchLength(0, 0)
            .toBytes();
    }

    public static byte[] flowRemoved(Flow flow, int reason, RuleStats stats, long now) {
        Out out = Out.message(OpenFlow.FLOW_REMOVED, 0).u64(flow.cookie()).u16(flow.priority()).u8(reason)
            .u8(flow.table()).duration(now - flow.created()).u16(flow.options().idleTimeout())
            .u16(flow.options().hardTimeout()).u64(stats.packets()).u64(stats.bytes());
        return MatchCodec.write(out, flow.match()).finish();
    }

    /** The length is that of the whole frame, of which the data is the start. */
    public static byte[] packetIn(Flow flow, int inPort, long metadata, byte[] data, int length) {
        Out out = Out.message(OpenFlow.PACKET_IN, 0).u32(OpenFlow.NO_BUFFER).u16(Math.min(length, 0xffff))
            .u8(packetInReason(flow)).u8(flow.table()).u64(flow.cookie());
        Match context = Match.ANY.inPort(inPort).with(Field.METADATA, metadata, metadata == 0 ? 0 : -1L);
        return MatchCodec.write(out, context).pad(2)
            .bytes(data, 0, Math.min(data.length, OpenFlow.MAX_MESSAGE - PACKET_IN_HEADER)).finish();
    }

    public static int packetInReason(Flow flow) {
        return flow.isTableMiss() ? REASON_NO_MATCH : REASON_ACTION;
    }
}
