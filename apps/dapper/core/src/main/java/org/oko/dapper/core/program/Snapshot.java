package org.oko.dapper.core.program;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.oko.bpf.Field;
import org.oko.bpf.MapDef;
import org.oko.packet.IpAddress;

/** One direction of a connection at one moment: a view of a record, or of a table's value, which is the same. */
public final class Snapshot {
    /** Before a connection's first packet, when every statistic is 0. */
    public static final Snapshot START = new Snapshot(new byte[0], false);

    private static final MapDef TABLE = DapperProgram.EXTENDED.map(DapperProgram.TRACKED);
    private static final int KEY_OFFSET = Stat.SOURCE.field(false).offset();

    private final byte[] value;
    private final boolean senderIsB;

    private Snapshot(byte[] value, boolean senderIsB) {
        this.value = value;
        this.senderIsB = senderIsB;
    }

    /** A view for what both directions have in common. */
    public static Snapshot of(byte[] value) {
        return new Snapshot(value, false);
    }

    /** The directions that have carried data. */
    public static List<Snapshot> withData(byte[] value) {
        List<Snapshot> directions = new ArrayList<>(2);
        for (Snapshot direction : List.of(new Snapshot(value, false), new Snapshot(value, true))) {
            if (direction.get(Stat.BYTES) > 0) {
                directions.add(direction);
            }
        }
        return directions;
    }

    /** Converts the program's ticks of 1,024 ns. */
    public static long micros(double ticks) {
        return Math.round(ticks * 1.024);
    }

    public boolean isFull() {
        return value.length == TABLE.valueSize();
    }

    /** True for exactly one of a connection's directions with data, so that connections can be counted. */
    public boolean standsForConnection() {
        return !senderIsB || Stat.BYTES.field(false).get(value) == 0;
    }

    /** The fields of full tracking are 0 in a record that has only counters. */
    public long get(Stat stat) {
        Field field = stat.field(senderIsB);
        return field.offset() < value.length ? field.get(value) : 0;
    }

    public boolean is(Stat flag) {
        return get(flag) != 0;
    }

    /** How much a statistic has grown. It may have wrapped; a step back is a race between CPUs, and counts as 0. */
    public long since(Snapshot earlier, Stat stat) {
        long growth = get(stat) - earlier.get(stat);
        boolean narrow = stat.field(senderIsB).size() < Long.BYTES;
        return Math.max(0, narrow && earlier != START ? (int) growth : growth);
    }

    public IpAddress address(Stat stat) {
        return IpAddress.of(value, stat.field(senderIsB).offset(), 16);
    }

    /** The connection's key in the tables. */
    public byte[] key() {
        return Arrays.copyOfRange(value, KEY_OFFSET, KEY_OFFSET + TABLE.keySize());
    }

    /** The same for every record of one flow at one place, and different for a later flow on the same ports. */
    public long identity(String place) {
        long hash = mix(mix(place.hashCode(), get(Stat.FIRST_SEEN_NS)), senderIsB ? 1 : 2);
        for (int at = KEY_OFFSET; at < KEY_OFFSET + TABLE.keySize(); at++) {
            hash = mix(hash, value[at]);
        }
        return hash;
    }

    private static long mix(long hash, long word) {
        long product = (hash ^ word) * 0x9e3779b97f4a7c15L;
        return product ^ product >>> 29;
    }
}
