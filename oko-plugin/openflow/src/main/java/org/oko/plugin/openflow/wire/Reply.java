package org.oko.plugin.openflow.wire;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.oko.pipeline.MapEntry;
import org.oko.pipeline.TenantUsage;

/** One message from a switch to the plugin. {@link Replies} reads them. */
public sealed interface Reply {
    /** Whether further messages answer the same request. */
    default boolean more() {
        return false;
    }

    /**
     * An OpenFlow error.
     *
     * @param text the switch's own words, or empty if it gave none
     */
    record Refusal(int type, int code, String text) implements Reply {
        private static final int BAD_REQUEST = 1;
        private static final int NOT_PERMITTED = 5;
        private static final int IS_SLAVE = 10;

        /** Whether this is how the dialect refuses anything. */
        public boolean isNotPermitted() {
            return type == BAD_REQUEST && code == NOT_PERMITTED;
        }

        public boolean isSlave() {
            return type == BAD_REQUEST && code == IS_SLAVE;
        }

        /** Whether this answer to {@link Dialect.DumpMaps#PROBE} shows an Oko switch. */
        public boolean showsOko() {
            return isNotPermitted() || isSlave();
        }

        /** The reason, for an operator. */
        public String reason() {
            if (!text.isEmpty()) {
                return text;
            }
            String kind = switch (type) {
                case BAD_REQUEST -> isNotPermitted() ? "the switch gives no reason; see its log" : "bad request";
                case 2 -> "bad action";
                case 3 -> "bad instruction";
                case 4 -> "bad match";
                case 5 -> code == 1 ? "table full" : "rule refused";
                default -> "error";
            };
            return kind + " (OpenFlow error type " + type + ", code " + code + ")";
        }
    }

    record BarrierDone() implements Reply { }

    record Flows(List<FlowEntry> entries, boolean more) implements Reply { }

    record Ports(List<Port> ports, boolean more) implements Reply { }

    /** One port of a PORT_DESC reply. It is up if it has a link, and is not switched off. */
    record Port(long number, String name, boolean up) { }

    /** Entries of one map, still packed, so that the network thread never pays for them. */
    record MapData(int program, int map, int keySize, int valueSize, int count, byte[] packed, boolean more)
            implements Reply {
        public List<MapEntry> entries() {
            List<MapEntry> entries = new ArrayList<>(count);
            for (int key = 0; entries.size() < count; key += keySize + valueSize) {
                int value = key + keySize;
                entries.add(new MapEntry(Arrays.copyOfRange(packed, key, value),
                    Arrays.copyOfRange(packed, value, value + valueSize)));
            }
            return entries;
        }
    }

    /** The dialect's DUMP_MAP_REPLY. */
    record MapDumps(List<MapData> maps) implements Reply { }

    /** The SEND_MAPS message. */
    record Push(MapData data) implements Reply { }

    /**
     * CAPABILITIES_REPLY.
     *
     * @param stateId the same for as long as the switch keeps its map contents
     */
    record Features(int version, int features, long maxLoad, long maxBatch, long maxPrograms, long maxRules,
            long stateId) implements Reply { }

    /** LIST_REPLY. */
    record Programs(List<Program> programs, boolean more) implements Reply { }

    /** One program of a LIST_REPLY, with its maps in order of their ids. */
    record Program(int id, long rules, long runs, String label, List<ProgramMap> maps) { }

    /** One map of a listed program. The shared name is empty if it has none. */
    record ProgramMap(int type, int keySize, int valueSize, int capacity, String sharedName) { }

    /** USAGE_REPLY, by the names of the tenants' stages. */
    record Usage(Map<String, TenantUsage> stages, boolean more) implements Reply { }

    /** PREFIX_LIST_REPLY. */
    record PrefixList(List<PrefixDigest> maps, boolean more) implements Reply { }

    /** What one prefix map of a program holds. */
    record PrefixDigest(int program, int map, long digest) { }

    /** STAGE_LIST_REPLY. */
    record StageList(List<StageHeader> stages, boolean more) implements Reply { }

    /** STAGE_RULES_REPLY, by the stages' numbers. */
    record StageRules(Map<Integer, List<FlowEntry>> rules, boolean more) implements Reply { }

    /** COUNTERS_REPLY. */
    record Counters(Map<String, Long> values) implements Reply { }

    /** PACKET_IN. */
    record Packet(long cookie, int inPort, int length, byte[] frame) implements Reply { }
}
