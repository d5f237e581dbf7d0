package org.oko.dapper.core.program;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.oko.bpf.Field;
import org.oko.bpf.MapDef;
import org.oko.packet.IpAddress;

/** One direction of a connection at one moment: a view of a record, or of a table's value, which is the same. */
public final class Snapshot {
    /** Before a connection's first packet, when every statistic is 0. */
    public static final Snapshot START = new Snapshot(new byte[0], false);
    public static final int ANSWER_RANKS = 16;
    /** The value of {@link Stat#REFUSED} for a connection that the firewall denied. */
    public static final int DENIED = 2;

    private static final int TICK_SHIFT = 10;
    /** Just under the shortest that stacks use, in microseconds. */
    private static final long SYN_TIMEOUT = 450_000;
    private static final MapDef TABLE = DapperProgram.EXTENDED.map(DapperProgram.TRACKED);
    static final int KEY_OFFSET = Stat.SOURCE.field(false).offset();
    private static final int ANSWERS_OFFSET = Stat.ANSWER_WAIT.field(false).offset() + Long.BYTES;
    static final int COUNTERS_SIZE = DapperProgram.EXTENDED.map(DapperProgram.COUNTED).valueSize();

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

    /** Whether this program wrote it. After an upgrade a switch still sends some records of the earlier one. */
    public static boolean isRecord(byte[] value) {
        return value.length == TABLE.valueSize() || value.length == COUNTERS_SIZE;
    }

    /** The directions that have carried data, and that of a client which could not connect at once to send any. */
    public static List<Snapshot> withData(byte[] value) {
        return directions(value, Snapshot::isFlow);
    }

    /** The direction whose data takes another way, while its acknowledgements come by here. */
    public static List<Snapshot> onlyAcknowledged(byte[] value) {
        return directions(value, one -> !one.is(Stat.STARTED) && one.get(Stat.LARGEST_ACKED) > 1);
    }

    private static List<Snapshot> directions(byte[] value, Predicate<Snapshot> wanted) {
        List<Snapshot> directions = new ArrayList<>(2);
        for (Snapshot direction : List.of(new Snapshot(value, false), new Snapshot(value, true))) {
            if (wanted.test(direction)) {
                directions.add(direction);
            }
        }
        return directions;
    }

    private boolean isFlow() {
        return get(Stat.BYTES) > 0 || hadTroubleConnecting();
    }

    /** Whether the sender is a client that was refused, or had to ask again. */
    public boolean hadTroubleConnecting() {
        return is(Stat.CLIENT)
            && (is(Stat.REFUSED) || is(Stat.RETRANSMISSIONS) && micros(get(Stat.CONNECTING)) >= SYN_TIMEOUT);
    }

    /** When the sender's data was last sent, under way or held back. */
    public long lastActiveNanos() {
        long lastSeen = get(Stat.LAST_SEEN_NS);
        return !is(Stat.OPENED) || !is(Stat.BYTES) ? lastSeen
            : lastSeen - (Math.max(0L, (int) ((lastSeen >> TICK_SHIFT) - get(Stat.ACTIVE_AT))) << TICK_SHIFT);
    }

    /** The bytes that were sent and are not acknowledged, a FIN included. */
    public long outstanding() {
        return is(Stat.HAS_ACKED) ? Math.max(0, (int) (get(Stat.NEXT) - get(Stat.ACKED))) : 0;
    }

    /** How many more answers than before took from {@code 256 << rank} ticks to twice that; at rank 0, from none. */
    public int answersSince(Snapshot earlier, int rank) {
        return answers(rank) - earlier.answers(rank) & 0xffff;
    }

    private int answers(int rank) {
        int at = ANSWERS_OFFSET + 2 * rank;
        return at < value.length ? value[at] & 0xff | (value[at + 1] & 0xff) << 8 : 0;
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
        return !senderIsB || !of(value).isFlow();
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
