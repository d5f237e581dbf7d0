package org.oko.plugin.openflow.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.pipeline.Field;
import org.oko.pipeline.TenantUsage;

/** Reads the messages that a switch sends to the plugin. */
public final class Replies {
    private static final int DUMP_MAP_REPLY = 34;
    private static final int EXPERIMENTER_ERROR = 0xffff;
    private static final int SHA_256 = 32;
    private static final int PORT_NAME = 16;
    private static final int PORT_FEATURES = 24;
    /** In a PACKET_IN's body: buffer id, length, reason and table come first. */
    private static final int COOKIE_OFFSET = 8;

    private Replies() {
    }

    /**
     * Whether a message is the plugin's rather than openflowplugin's. Reads nothing.
     *
     * @param body what follows the header
     */
    public static boolean isForPlugin(int type, int xid, ByteBuf body) {
        int at = body.readerIndex();
        return switch (type) {
            case Wire.PACKET_IN -> body.readableBytes() >= COOKIE_OFFSET + Long.BYTES
                && Wire.isOwnCookie(body.getLong(at + COOKIE_OFFSET));
            // A push has xid 0, with which it would complete a request of openflowplugin's and hide its error.
            case Wire.EXPERIMENTER -> Wire.isOwnXid(xid)
                || body.readableBytes() >= Integer.BYTES && body.getInt(at) == Wire.EXTENSIONS;
            case Wire.ERROR, Wire.MULTIPART_REPLY, Wire.BARRIER_REPLY -> Wire.isOwnXid(xid);
            default -> false;
        };
    }

    /**
     * Reads one message, given its type and what follows its header.
     *
     * @throws MalformedMessageException if it is cut short, inconsistent or of an unknown kind
     */
    public static Reply decode(int type, byte[] body) {
        ByteBuf in = Unpooled.wrappedBuffer(body);
        try {
            return switch (type) {
                case Wire.ERROR -> refusal(in);
                case Wire.EXPERIMENTER -> experimenter(in);
                case Wire.PACKET_IN -> packet(in);
                case Wire.MULTIPART_REPLY ->
                    in.getUnsignedShort(0) == Wire.MULTIPART_PORT_DESC ? ports(in) : flows(in);
                case Wire.BARRIER_REPLY -> new Reply.BarrierDone();
                default -> throw new MalformedMessageException("a message of type " + type + " was not asked for");
            };
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new MalformedMessageException("a message of type " + type + " and " + (body.length + Wire.HEADER)
                + " bytes is shorter than its contents", e);
        }
    }

    /** Reads the body of an error, of any experimenter too. */
    public static Reply.Refusal refusal(ByteBuf in) {
        int type = in.readUnsignedShort();
        int code = in.readUnsignedShort();
        boolean hasText = type == EXPERIMENTER_ERROR && in.readInt() == Wire.EXTENSIONS;
        return new Reply.Refusal(type, code, hasText ? Wire.readString(in) : "");
    }

    private static Reply experimenter(ByteBuf in) {
        int experimenter = in.readInt();
        int subtype = in.readInt();
        if (experimenter == Wire.DIALECT && subtype == DUMP_MAP_REPLY) {
            return dumps(in);
        }
        return switch (experimenter == Wire.EXTENSIONS ? subtype : -1) {
            case Extension.CAPABILITIES_REPLY -> features(in);
            case Extension.LIST_REPLY -> programs(in);
            case Extension.PREFIX_LIST_REPLY -> prefixes(in);
            case Extension.USAGE_REPLY -> usage(in);
            case Extension.STAGE_LIST_REPLY -> stages(in);
            case Extension.STAGE_RULES_REPLY -> stageRules(in);
            case Extension.COUNTERS_REPLY -> counters(in);
            case Extension.MAP_DATA -> mapData(in);
            case Extension.SEND_MAPS -> new Reply.Push(mapData(in));
            default -> throw new MalformedMessageException(
                "subtype " + subtype + " of experimenter 0x" + Integer.toHexString(experimenter) + " is unknown");
        };
    }

    private static Reply dumps(ByteBuf in) {
        int program = in.readUnsignedShortLE();
        List<Reply.MapData> maps = new ArrayList<>();
        for (int left = in.readUnsignedShortLE(); left > 0; left--) {
            int map = in.readUnsignedShortLE();
            in.skipBytes(2);
            maps.add(entries(in, program, map, in.readIntLE(), in.readIntLE(), in.readIntLE(), false));
        }
        return new Reply.MapDumps(maps);
    }

    private static Reply.MapData mapData(ByteBuf in) {
        int program = in.readUnsignedShort();
        int map = in.readUnsignedShort();
        boolean more = readMore(in);
        in.skipBytes(2);
        return entries(in, program, map, in.readInt(), in.readInt(), in.readInt(), more);
    }

    private static Reply.MapData entries(ByteBuf in, int program, int map, int keySize, int valueSize, int count,
            boolean more) {
        long each = (long) keySize + valueSize;
        if (keySize < 0 || valueSize < 0 || count < 0 || count * Math.max(1, each) > in.readableBytes()) {
            throw new MalformedMessageException(count + " entries of " + keySize + " + " + valueSize
                + " bytes do not fit in " + in.readableBytes() + " bytes");
        }
        return new Reply.MapData(program, map, keySize, valueSize, count, Wire.read(in, (int) (count * each)), more);
    }

    private static Reply features(ByteBuf in) {
        return new Reply.Features(in.readUnsignedShort(), in.skipBytes(2).readInt(), in.readUnsignedInt(),
            in.readUnsignedInt(), in.readUnsignedInt(), in.readUnsignedInt(), in.skipBytes(8).readLong());
    }

    private static Reply programs(ByteBuf in) {
        boolean more = readMore(in);
        List<Reply.Program> programs = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            int id = in.readUnsignedShort();
            int mapCount = in.readUnsignedShort();
            long rules = in.readUnsignedInt();
            long runs = in.readLong();
            String label = Wire.readString(in.skipBytes(SHA_256));
            List<Reply.ProgramMap> maps = new ArrayList<>();
            while (maps.size() < mapCount) {
                maps.add(new Reply.ProgramMap(in.readInt(), in.readInt(), in.readInt(), in.readInt(),
                    Wire.readString(in)));
            }
            programs.add(new Reply.Program(id, rules, runs, label, maps));
        }
        return new Reply.Programs(programs, more);
    }

    private static Reply prefixes(ByteBuf in) {
        boolean more = readMore(in);
        List<Reply.PrefixDigest> maps = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            maps.add(new Reply.PrefixDigest(in.readUnsignedShort(), in.readUnsignedShort(), in.readLong()));
        }
        return new Reply.PrefixList(maps, more);
    }

    private static Reply usage(ByteBuf in) {
        boolean more = readMore(in);
        Map<String, TenantUsage> stages = new HashMap<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            stages.put(Wire.readString(in), new TenantUsage(in.readLong(), in.readLong(), in.readLong(), in.readLong(),
                in.readLong(), in.readLong()));
        }
        return new Reply.Usage(stages, more);
    }

    private static Reply stages(ByteBuf in) {
        boolean more = readMore(in);
        List<StageHeader> stages = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            stages.add(StageHeader.read(in));
        }
        return new Reply.StageList(stages, more);
    }

    private static Reply stageRules(ByteBuf in) {
        boolean more = readMore(in);
        Map<Integer, List<FlowEntry>> rules = new HashMap<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            rules.computeIfAbsent(in.readUnsignedShort(), stage -> new ArrayList<>()).add(FlowEntry.read(in));
        }
        return new Reply.StageRules(rules, more);
    }

    private static Reply counters(ByteBuf in) {
        Map<String, Long> values = new HashMap<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            values.put(Wire.readString(in), in.readLong());
        }
        return new Reply.Counters(values);
    }

    private static Reply flows(ByteBuf in) {
        int kind = in.readUnsignedShort();
        if (kind != Wire.MULTIPART_FLOW) {
            throw new MalformedMessageException("a multipart reply of type " + kind + " was not asked for");
        }
        boolean more = readMore(in);
        in.skipBytes(4);
        List<FlowEntry> entries = new ArrayList<>();
        while (in.isReadable()) {
            entries.add(FlowEntry.read(in));
        }
        return new Reply.Flows(entries, more);
    }

    private static Reply ports(ByteBuf in) {
        boolean more = readMore(in.skipBytes(2));
        in.skipBytes(4);
        List<Reply.Port> ports = new ArrayList<>();
        while (in.isReadable()) {
            long number = in.readUnsignedInt();
            String name = new String(Wire.read(in.skipBytes(12), PORT_NAME), StandardCharsets.UTF_8).split("\0", 2)[0];
            // The lowest bit of the config is PORT_DOWN, and that of the state is LINK_DOWN.
            int config = in.readInt();
            int state = in.readInt();
            in.skipBytes(PORT_FEATURES);
            ports.add(new Reply.Port(number, name, ((config | state) & 1) == 0));
        }
        return new Reply.Ports(ports, more);
    }

    private static Reply packet(ByteBuf in) {
        int length = in.skipBytes(4).readUnsignedShort();
        long cookie = in.skipBytes(2).readLong();
        int inPort = (int) Oxm.find(Wire.readMatch(in), Field.IN_PORT).orElse(0);
        in.skipBytes(2);
        return new Reply.Packet(cookie, inPort, length, Wire.read(in, in.readableBytes()));
    }

    private static boolean readMore(ByteBuf in) {
        return (in.readUnsignedShort() & 1) != 0;
    }
}
