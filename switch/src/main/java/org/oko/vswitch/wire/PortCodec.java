package org.oko.vswitch.wire;

import org.oko.vswitch.datapath.Port;
import org.oko.vswitch.datapath.PortCounters;

/** A port's description and statistics. */
public final class PortCodec {
    private static final int NAME_BYTES = 16;
    private static final int LINK_DOWN = 1;
    private static final int LIVE = 4;
    /** Features and speeds, which the switch does not know. */
    private static final int FEATURE_BYTES = 24;
    private static final int ERROR_COUNTERS = 6;
    private static final long NOT_COUNTED = -1;

    private PortCodec() {
    }

    public static byte[] describe(Port port) {
        return new Out().u32(port.number()).pad(4).u64(port.mac() << 16).fixed(port.name(), NAME_BYTES).u32(0)
            .u32(port.up() ? LIVE : LINK_DOWN).pad(FEATURE_BYTES).toBytes();
    }

    public static byte[] statistics(int port, PortCounters counters, long ageNanos) {
        Out out = new Out().u32(port).pad(4).u64(counters.receivedPackets()).u64(counters.sentPackets())
            .u64(counters.receivedBytes()).u64(counters.sentBytes()).u64(counters.receiveDrops())
            .u64(counters.sendDrops());
        for (int index = 0; index < ERROR_COUNTERS; index++) {
            out.u64(NOT_COUNTED);
        }
        return out.duration(ageNanos).toBytes();
    }
}
