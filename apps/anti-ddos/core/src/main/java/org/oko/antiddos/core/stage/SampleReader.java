package org.oko.antiddos.core.stage;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.oko.antiddos.core.detect.Sample;
import org.oko.antiddos.core.model.Kind;
import org.oko.bpf.Field;
import org.oko.bpf.Layout;
import org.oko.pipeline.MapEntry;

/** Turns the records of one sampler on one switch into samples on the controller's clock. */
public final class SampleReader {
    public static final String MAP = "samples";
    private static final Layout LAYOUT = Program.SAMPLER.map(MAP).value();
    private static final Field TIME = LAYOUT.field("time");
    private static final Field SEEN = LAYOUT.field("seen");
    private static final Field FLOW = LAYOUT.field("flow");
    private static final Field WEIGHT = LAYOUT.field("weight");
    private static final Field LENGTH = LAYOUT.field("length");
    private static final Field KIND = LAYOUT.field("kind");
    private static final Field BUCKET = LAYOUT.field("bucket");
    private static final Field CAPTURED = LAYOUT.field("captured");
    private static final Field FRAME = LAYOUT.field("frame");
    private static final Field TAIL = LAYOUT.field("tail");
    private static final Field AGE = LAYOUT.field("age");
    private static final Field STANDING = LAYOUT.field("standing");
    private static final Field DIRECTION = LAYOUT.field("direction");
    private static final long AGE_UNIT_MS = 10;
    private static final Sample.Standing[] STANDINGS = Sample.Standing.values();
    private static final Kind[] KINDS = Kind.values();
    private static final int MAX_BUCKETS = 16;
    private static final int MAX_FRAME = 2048;
    /** Over a longer gap, records were lost, and what was counted cannot be placed in time. */
    private static final long MAX_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** The least delay is taken from recent batches only, so that clocks may drift and step. */
    private static final long OFFSET_MEMORY_MS = 10_000;
    private static final long BACKLOG_MS = 100;

    private final String device;
    private final boolean ring;
    private final long[] lastTime = new long[MAX_BUCKETS];
    private final long[] lastSeen = new long[MAX_BUCKETS];
    private long offset = Long.MAX_VALUE;
    private long nextOffset = Long.MAX_VALUE;
    private long offsetSince;
    private long offsetFall;
    private boolean primed;

    /** Hears that the sampled packet of a flow was answered, or led to a connection. */
    @FunctionalInterface
    public interface Answers {
        void hear(long flow, boolean isHandshake);
    }

    /** A ring is read again and again, and its first reading is of unknown age. */
    public SampleReader(String device, boolean ring) {
        this.device = device;
        this.ring = ring;
        this.primed = !ring;
    }

    /** The record that a sampler would make of a stranger's short packet. */
    public static MapEntry recordOf(byte[] frame, Kind kind, long millis, long seen, long weight) {
        byte[] record = new byte[LAYOUT.size()];
        KIND.set(record, kind.ordinal());
        TIME.set(record, TimeUnit.MILLISECONDS.toNanos(millis));
        SEEN.set(record, seen);
        WEIGHT.set(record, weight);
        LENGTH.set(record, frame.length);
        CAPTURED.set(record, frame.length);
        System.arraycopy(frame, 0, record, FRAME.offset(), frame.length);
        return new MapEntry(new byte[0], record);
    }

    public void read(List<MapEntry> entries, long now, Consumer<Sample> samples, Answers answers) {
        List<byte[]> records = entries.stream().map(MapEntry::value).filter(this::isNew)
            .sorted(Comparator.<byte[]>comparingLong(TIME::get)
                .thenComparing(record -> WEIGHT.get(record) == 0).thenComparingLong(SEEN::get)).toList();
        boolean timely = primed && !records.isEmpty() && synchronise(now, millis(records.getLast()));
        for (byte[] record : records) {
            if (WEIGHT.get(record) == 0) {
                answers.hear(FLOW.get(record), KIND.get(record) == Kind.SYN.ordinal());
                continue;
            }
            long volume = advance(record);
            if (timely) {
                Kind kind = KINDS[(int) KIND.get(record)];
                samples.accept(new Sample(millis(record) + offset, device, kind, volume, WEIGHT.get(record),
                    FLOW.get(record), frame(record), (int) LENGTH.get(record), DIRECTION.get(record) != 0,
                    STANDINGS[(int) STANDING.get(record) % STANDINGS.length],
                    AGE.get(record) * (kind == Kind.CONNECTION ? 1 : AGE_UNIT_MS)));
            }
        }
        primed = true;
    }

    private boolean isNew(byte[] record) {
        if (record.length != LAYOUT.size() || BUCKET.get(record) >= MAX_BUCKETS || KIND.get(record) >= KINDS.length) {
            return false;
        }
        int bucket = (int) BUCKET.get(record);
        // The time tells when the sampler was replaced and counts from zero again.
        return !ring
            || WEIGHT.get(record) != 0 && (SEEN.get(record) > lastSeen[bucket] || TIME.get(record) > lastTime[bucket]);
    }

    /**
     * Times come from the switch, so a pause of the controller does not look like a burst. Returns false while a
     * backlog is all there is to set the clock by: each of its batches would seem to be of this moment.
     */
    private boolean synchronise(long now, long newest) {
        if (now - offsetSince > OFFSET_MEMORY_MS) {
            offset = now - offsetSince > 2 * OFFSET_MEMORY_MS ? Long.MAX_VALUE : nextOffset;
            nextOffset = Long.MAX_VALUE;
            offsetSince = now;
            offsetFall = 0;
        }
        nextOffset = Math.min(nextOffset, now - newest);
        long fall = offset == Long.MAX_VALUE ? 0 : Math.max(0, offset - nextOffset);
        offset = Math.min(offset, nextOffset);
        offsetFall += fall;
        return fall == 0 || offsetFall <= BACKLOG_MS;
    }

    private long advance(byte[] record) {
        int bucket = (int) BUCKET.get(record);
        long seen = SEEN.get(record);
        boolean follows = lastSeen[bucket] != 0 && seen >= lastSeen[bucket]
            && TIME.get(record) - lastTime[bucket] <= MAX_GAP_NANOS;
        long volume = follows ? seen - lastSeen[bucket] : WEIGHT.get(record);
        lastSeen[bucket] = seen;
        lastTime[bucket] = TIME.get(record);
        return volume;
    }

    private static long millis(byte[] record) {
        return TimeUnit.NANOSECONDS.toMillis(TIME.get(record));
    }

    private byte[] frame(byte[] record) {
        byte[] frame = new byte[(int) Math.min(LENGTH.get(record), MAX_FRAME)];
        int captured = (int) Math.min(Math.min(CAPTURED.get(record), FRAME.size()), frame.length);
        System.arraycopy(record, FRAME.offset(), frame, 0, captured);
        if (!ring && captured < frame.length && frame.length - captured < TAIL.size()) {
            System.arraycopy(record, TAIL.offset(), frame, frame.length - TAIL.size(), TAIL.size());
        }
        return frame;
    }
}
