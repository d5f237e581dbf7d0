package org.oko.vswitch.jvm;

import org.oko.pipeline.Field;
import org.oko.pipeline.classify.FlowKey;

/**
 * Which port each station is behind. A station has one slot, which a newer one may take: forgetting only costs a flood,
 * and a storm of random addresses cannot make the table grow.
 */
final class MacTable {
    static final int FLOOD = 0;
    static final int DROP = -1;

    private static final int SLOT_BITS = 12;
    private static final long AGE_NANOS = 300_000_000_000L;
    private static final long GROUP_BIT = 1L << 40;
    private static final long LINK_LOCAL_GROUPS = 0x0180c2000000L;

    private final long[] stations = new long[1 << SLOT_BITS];
    private final long[] seen = new long[1 << SLOT_BITS];
    private final int[] ports = new int[1 << SLOT_BITS];

    /** Learns the source, and returns the destination's port, {@link #FLOOD} or {@link #DROP}. */
    int forward(long[] key, int inPort, long now) {
        long vlan = (FlowKey.get(key, Field.VLAN_VID) & 0xfff) << 48;
        long source = FlowKey.get(key, Field.ETH_SRC) | vlan;
        long destination = FlowKey.get(key, Field.ETH_DST);
        if ((source & GROUP_BIT) == 0 && inPort > 0) {
            int slot = slot(source);
            stations[slot] = source;
            seen[slot] = now;
            ports[slot] = inPort;
        }
        if ((destination & ~0xfL) == LINK_LOCAL_GROUPS) {
            return DROP;
        }
        int slot = slot(destination | vlan);
        return stations[slot] == (destination | vlan) && now - seen[slot] < AGE_NANOS ? ports[slot] : FLOOD;
    }

    private static int slot(long station) {
        return (int) (station * 0x9e3779b97f4a7c15L >>> Long.SIZE - SLOT_BITS);
    }
}
