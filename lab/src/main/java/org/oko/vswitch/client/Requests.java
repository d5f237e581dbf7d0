package org.oko.vswitch.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.Match;
import org.oko.vswitch.flow.Flow;
import org.oko.vswitch.flow.FlowAction;
import org.oko.vswitch.flow.FlowFilter;
import org.oko.vswitch.flow.Ports;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.wire.InstructionCodec;
import org.oko.vswitch.wire.MatchCodec;
import org.oko.vswitch.wire.OpenFlow;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.StageCodec;

/** A controller's messages other than FLOW_MOD, with the numbers that docs/protocol.md gives them. */
public final class Requests {
    public static final int XID = 2;
    public static final int SEND_MAPS = 11;
    public static final int EQUAL = 1;
    public static final int MASTER = 2;
    public static final int SLAVE = 3;

    private static final int PART_BYTES = 60_000;

    private Requests() {
    }

    public static byte[] empty(int type) {
        return Out.message(type, XID).finish();
    }

    public static Out multipart(int type) {
        return Out.message(OpenFlow.MULTIPART_REQUEST, XID).u16(type).pad(6);
    }

    public static byte[] flowStats() {
        return flowQuery(1);
    }

    public static byte[] aggregateStats() {
        return flowQuery(2);
    }

    private static byte[] flowQuery(int type) {
        Out out = multipart(type).u8(Flow.ALL_TABLES).pad(3).u32(Ports.ANY).u32(FlowFilter.ANY_GROUP).pad(20);
        return MatchCodec.write(out, Match.ANY).finish();
    }

    public static byte[] portStats(int port) {
        return multipart(4).u32(port).pad(4).finish();
    }

    public static byte[] role(int role, long generation) {
        return Out.message(OpenFlow.ROLE_REQUEST, XID).u32(role).pad(4).u64(generation).finish();
    }

    public static byte[] packetOut(int inPort, int outPort, byte[] frame) {
        Out out = Out.message(OpenFlow.PACKET_OUT, XID).u32(OpenFlow.NO_BUFFER).u32(inPort).u16(16).pad(6);
        return InstructionCodec.writeAction(out, new FlowAction.Output(outPort, 0)).bytes(frame).finish();
    }

    public static Out dialect(int subtype) {
        return Out.experimenter(OpenFlow.DIALECT, subtype, XID);
    }

    public static byte[] probe() {
        return dialect(33).pad(4).finish();
    }

    public static byte[] loadProgram(int program, byte[] elf) {
        return dialect(31).u16(program).pad(2).u32(elf.length).bytes(elf).finish();
    }

    public static byte[] updateMap(int program, int map, List<MapEntry> entries) {
        Out out = dialect(32).u16(program).u16(map).u32(entries.getFirst().key().length)
            .u32(entries.getFirst().value().length).u32(entries.size());
        entries.forEach(entry -> out.bytes(entry.key()).bytes(entry.value()));
        return out.finish();
    }

    public static byte[] dumpMap(int program, int map) {
        return dialect(33).u16(program).u16(1).le16(map).finish();
    }

    public static Out extension(int subtype) {
        return Out.experimenter(OpenFlow.EXTENSIONS, subtype, XID);
    }

    public static byte[] capabilities() {
        return extension(1).u16(1).pad(2).finish();
    }

    /** As many LOAD messages as it takes, end to end. The bindings give shared names by map id. */
    public static byte[] load(int program, String label, Map<Integer, String> bindings, byte[] elf) {
        Out payload = new Out().u16(program).string(label).u16(bindings.size());
        bindings.forEach((map, name) -> payload.u16(map).string(name));
        return inParts(3, payload.bytes(elf).toBytes(), PART_BYTES);
    }

    public static byte[] unload(int program) {
        return extension(4).u16(program).pad(2).finish();
    }

    public static byte[] listPrograms() {
        return extension(5).finish();
    }

    public static byte[] mapDump(int program, int map, boolean clear) {
        return extension(7).u16(program).u16(map).u16(clear ? 1 : 0).pad(2).finish();
    }

    public static byte[] mapLookup(int program, int map, byte[]... keys) {
        return withKeys(8, program, map, keys);
    }

    public static byte[] mapDelete(int program, int map, byte[]... keys) {
        return withKeys(9, program, map, keys);
    }

    private static byte[] withKeys(int subtype, int program, int map, byte[]... keys) {
        Out out = extension(subtype).u16(program).u16(map).u32(keys[0].length).u32(keys.length);
        List.of(keys).forEach(out::bytes);
        return out.finish();
    }

    /** As many BATCH messages as it takes, end to end. */
    public static byte[] batch(byte[]... flowMods) {
        return inParts(12, join(List.of(flowMods)), PART_BYTES);
    }

    public static byte[] counters() {
        return extension(13).finish();
    }

    public static byte[] setStage(StageHeader header) {
        return extension(15).bytes(StageCodec.write(header, 0)).finish();
    }

    public static byte[] deleteStage(int stage) {
        return extension(15).u16(stage).u16(StageCodec.DELETE).pad(16).finish();
    }

    public static byte[] listStages() {
        return extension(16).finish();
    }

    public static byte[] stageRules(int stage) {
        return extension(18).u16(stage).pad(2).finish();
    }

    /** As many PREFIX_SET messages as it takes, end to end. */
    public static byte[] setPrefixes(byte[]... changes) {
        return inParts(21, join(List.of(changes)), PART_BYTES);
    }

    /** A change for {@link #setPrefixes}. If there is a base, it is the difference from that. */
    public static byte[] prefixes(int program, int map, PrefixTable base, PrefixTable contents) {
        byte[] table = contents.xor(base).toBytes();
        return new Out().u16(program).u16(map).u16(base.isEmpty() ? 0 : 1).pad(2).u64(contents.digest())
            .u32(table.length).bytes(table).toBytes();
    }

    public static byte[] listPrefixes() {
        return extension(22).finish();
    }

    public static byte[] inParts(int subtype, byte[] payload, int partBytes) {
        List<byte[]> parts = new ArrayList<>();
        for (int offset = 0; offset < payload.length; offset += partBytes) {
            parts.add(extension(subtype).u32(payload.length).u32(offset)
                .bytes(payload, offset, Math.min(partBytes, payload.length - offset)).finish());
        }
        return join(parts);
    }

    private static byte[] join(List<byte[]> pieces) {
        Out all = new Out();
        pieces.forEach(all::bytes);
        return all.toBytes();
    }
}
