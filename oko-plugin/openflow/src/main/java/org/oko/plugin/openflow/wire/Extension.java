package org.oko.plugin.openflow.wire;

import com.google.common.collect.Lists;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.bpf.MapDef;

/** A request of this project's extensions. Only {@link #capabilities()} may be sent before the switch has agreed. */
public record Extension(int subtype, byte[] payload, boolean hasReply) implements Request {
    public static final int VERSION = 1;

    static final int CAPABILITIES_REPLY = 2;
    static final int LIST_REPLY = 6;
    static final int MAP_DATA = 10;
    static final int SEND_MAPS = 11;
    static final int COUNTERS_REPLY = 14;
    static final int STAGE_LIST_REPLY = 17;
    static final int STAGE_RULES_REPLY = 19;
    static final int PREFIX_LIST_REPLY = 23;
    static final int USAGE_REPLY = 25;

    private static final int CAPABILITIES_REQUEST = 1;
    private static final int LOAD = 3;
    private static final int UNLOAD = 4;
    private static final int LIST_REQUEST = 5;
    private static final int MAP_DUMP = 7;
    private static final int MAP_LOOKUP = 8;
    private static final int MAP_DELETE = 9;
    private static final int BATCH = 12;
    private static final int COUNTERS_REQUEST = 13;
    private static final int STAGE_SET = 15;
    private static final int STAGE_LIST_REQUEST = 16;
    private static final int STAGE_RULES_REQUEST = 18;
    private static final int CHECK_MAPS = 20;
    private static final int PREFIX_SET = 21;
    private static final int PREFIX_LIST_REQUEST = 22;
    private static final int USAGE_REQUEST = 24;
    private static final int ROOM = Wire.MAX_MESSAGE - Wire.EXPERIMENTER_HEADER;
    private static final int PART = ROOM - 8;

    /** The contents of one prefix map, or their difference from what it has. The digest is that of the contents. */
    public record Prefixes(int program, int map, boolean isDifference, byte[] table, long digest) { }

    public static Extension capabilities() {
        return new Extension(CAPABILITIES_REQUEST, Wire.bytes(out -> out.writeShort(VERSION).writeZero(2)), true);
    }

    /** LOAD, in as many parts as it needs. The bindings give the shared name by map id. */
    public static List<Extension> load(int program, String label, Map<Integer, String> bindings, byte[] elf) {
        return parts(LOAD, Wire.bytes(out -> {
            Wire.writeString(out.writeShort(program), label);
            out.writeShort(bindings.size());
            new TreeMap<>(bindings).forEach((map, name) -> Wire.writeString(out.writeShort(map), name));
            out.writeBytes(elf);
        }));
    }

    public static Extension unload(int program) {
        return new Extension(UNLOAD, Wire.bytes(out -> out.writeShort(program).writeZero(2)), false);
    }

    public static Extension listPrograms() {
        return new Extension(LIST_REQUEST, new byte[0], true);
    }

    public static Extension dump(int program, int map, boolean clear) {
        return new Extension(MAP_DUMP,
            Wire.bytes(out -> out.writeShort(program).writeShort(map).writeShort(clear ? 1 : 0).writeZero(2)), true);
    }

    public static List<Extension> lookup(int program, int map, int keySize, List<byte[]> keys) {
        return keyed(MAP_LOOKUP, program, map, keySize, keys);
    }

    public static List<Extension> delete(int program, int map, int keySize, List<byte[]> keys) {
        return keyed(MAP_DELETE, program, map, keySize, keys);
    }

    public static Extension counters() {
        return new Extension(COUNTERS_REQUEST, new byte[0], true);
    }

    /**
     * Refused if the switch has no room for these maps, each with its shared name or an empty one.
     *
     * @param prefixBytes the memory of new contents for prefix maps; 0 for a switch without those
     */
    public static Extension checkMaps(List<Map.Entry<MapDef, String>> maps, long prefixBytes) {
        return new Extension(CHECK_MAPS, Wire.bytes(out -> {
            out.writeShort(maps.size());
            for (Map.Entry<MapDef, String> each : maps) {
                MapDef map = each.getKey();
                out.writeInt(map.type().id()).writeInt(map.keySize()).writeInt(map.valueSize());
                out.writeInt(map.maxEntries()).writeInt(map.hashFunctions());
                Wire.writeString(out, map.name());
                Wire.writeString(out, each.getValue());
            }
            if (prefixBytes > 0) {
                out.writeInt(Math.clamp(prefixBytes, 0, Integer.MAX_VALUE));
            }
        }), false);
    }

    /** PREFIX_SET, in as many parts as it needs: packets see all of these changes or none. */
    public static List<Extension> setPrefixes(List<Prefixes> changes) {
        return parts(PREFIX_SET, changes.stream().flatMap(change -> Stream.of(Wire.bytes(out -> {
            out.writeShort(change.program()).writeShort(change.map()).writeShort(change.isDifference() ? 1 : 0);
            out.writeZero(2).writeLong(change.digest()).writeInt(change.table().length);
        }), change.table())).toArray(byte[][]::new));
    }

    public static Extension listPrefixes() {
        return new Extension(PREFIX_LIST_REQUEST, new byte[0], true);
    }

    public static Extension usage() {
        return new Extension(USAGE_REQUEST, new byte[0], true);
    }

    public static Extension setStage(StageHeader stage) {
        return new Extension(STAGE_SET, Wire.bytes(out -> stage.write(out, false)), false);
    }

    /** The stage's rules go with it. */
    public static Extension deleteStage(StageHeader stage) {
        return new Extension(STAGE_SET, Wire.bytes(out -> stage.write(out, true)), false);
    }

    public static Extension listStages() {
        return new Extension(STAGE_LIST_REQUEST, new byte[0], true);
    }

    /** Stage 0 stands for all. */
    public static Extension stageRules(int stage) {
        return new Extension(STAGE_RULES_REQUEST, Wire.bytes(out -> out.writeShort(stage).writeZero(2)), true);
    }

    /** BATCH, in as many parts as it needs: packets see all of these changes or none. */
    public static List<Extension> batch(List<? extends Request> changes) {
        return parts(BATCH, Request.encode(changes, 0));
    }

    @Override
    public int type() {
        return Wire.EXPERIMENTER;
    }

    @Override
    public void writeBody(ByteBuf out) {
        out.writeInt(Wire.EXTENSIONS).writeInt(subtype).writeBytes(payload);
    }

    private static List<Extension> keyed(int subtype, int program, int map, int keySize, List<byte[]> keys) {
        return Lists.partition(keys, Math.max(1, (ROOM - 12) / Math.max(1, keySize))).stream()
            .map(part -> new Extension(subtype, Wire.bytes(out -> {
                out.writeShort(program).writeShort(map).writeInt(keySize).writeInt(part.size());
                part.forEach(out::writeBytes);
            }), subtype == MAP_LOOKUP)).toList();
    }

    /** The pieces lie end to end. A part is cut out when it is read, so that a large payload is not held twice. */
    private static List<Extension> parts(int subtype, byte[]... pieces) {
        ByteBuf whole = Unpooled.wrappedBuffer(pieces);
        int total = whole.readableBytes();
        return Lists.transform(IntStream.iterate(0, from -> from < total, from -> from + PART).boxed().toList(),
            from -> new Extension(subtype, Wire.bytes(out ->
                out.writeInt(total).writeInt(from).writeBytes(whole, from, Math.min(PART, total - from))), false));
    }
}
