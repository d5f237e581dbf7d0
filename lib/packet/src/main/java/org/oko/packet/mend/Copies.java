package org.oko.packet.mend;

/**
 * Tells a second recording of a packet from a packet that was sent again. Both have the same content, if the sender
 * has no IP ids or time stamps to vary. But a packet that is sent again comes by the same way as the first time, so
 * one that comes by another is a copy. And a mirror that copies without a trace does so to all packets of a stream.
 */
final class Copies {
    static final int PREFETCHED = 32;

    /** In microseconds: how long a packet may wait in a router's queue, short of a SYN's first timeout. */
    private static final long QUEUED = 900_000;
    /** How long a mirror or a bridge may take. Later, the same packet on another VLAN is that VLAN's own. */
    private static final long AT_ONCE = 10_000;
    /** No timer repeats a segment this soon, and a fast retransmission needs later segments to cause it. */
    private static final long BACK_TO_BACK = 1000;
    private static final int BUCKET_BITS = 14;
    /** Four packets of two words each, the newest first: content and count, then time, segment and hop. */
    private static final int BUCKET = 8;
    private static final int STREAM_BITS = 16;
    private static final long COUNT = 0xffff;
    private static final int PATH_BITS = 12;
    private static final long PATH = (1 << PATH_BITS) - 1;
    private static final long TIME = -1L >>> 2 * PATH_BITS;
    /** No mirror makes more recordings of a packet than this. */
    private static final int MOST = 4;

    private final long[] packets = new long[BUCKET << BUCKET_BITS];
    private final Stream[] streams = new Stream[1 << STREAM_BITS];
    /** Only keeps the compiler from removing the reads of {@link #prefetch}. */
    private long prefetched;

    /** What one direction of a connection has shown. One packet at a time is its probe, whose arrivals are counted. */
    private static final class Stream {
        /** A packet that takes sequence numbers is not sent again at once, whereas an ACK may be. */
        static final int SURE = 3;

        long id;
        long lastSeen;
        int ipId;
        int idChanges;
        long newest;
        long probe;
        long probeTime;
        int probeArrivals;
        int probeWeight;
        int weighed;
        int weighedCopied;
        int fewestArrivals;

        void start(long streamId, Frame frame) {
            id = streamId;
            ipId = frame.ipId;
            idChanges = 0;
            probeWeight = 0;
            weighed = 0;
            weighedCopied = 0;
            fewestArrivals = MOST;
        }

        void seeNew(Frame frame, long now) {
            idChanges = frame.ipId == ipId ? 0 : Math.min(2, idChanges + 1);
            ipId = frame.ipId;
            newest = frame.content;
            if (probeWeight > 0 && now - probeTime <= AT_ONCE) {
                return;
            }
            if (weighed > 16 * SURE) {
                weighed /= 2;
                weighedCopied /= 2;
            }
            weighed += probeWeight;
            if (probeWeight > 0 && probeArrivals > 1) {
                weighedCopied += probeWeight;
                fewestArrivals = Math.min(fewestArrivals, probeArrivals);
            }
            probe = frame.content;
            probeTime = now;
            probeArrivals = 1;
            probeWeight = frame.span > 0 || !frame.isTcp() ? SURE : 1;
        }

        /** Whether a packet that has come {@code earlier} times just now, by the same way, is a copy. */
        boolean isCopy(Frame frame, int earlier, long age) {
            boolean isProbe = frame.content == probe;
            probeArrivals += isProbe ? 1 : 0;
            if (idChanges == 2 || frame.span > 0 && frame.content == newest && age < BACK_TO_BACK && earlier < MOST) {
                return true;
            }
            if (weighed >= SURE) {
                return 4 * weighedCopied >= 3 * weighed && earlier % fewestArrivals != 0;
            }
            // Nothing is known yet. Data that is sent twice within 10 ms is much rarer than a mirror.
            return frame.span > 0 || !frame.isTcp() ? earlier < MOST
                : probeWeight == SURE && earlier % Math.min(probeArrivals, MOST) != 0;
        }
    }

    /** Java has no prefetch. Plain reads make the cache misses of the next frames overlap instead of follow. */
    void prefetch(Window window) {
        for (int ahead = 0; ahead < PREFETCHED; ahead++) {
            Frame frame = window.peek(ahead);
            Stream stream = streams[placeOf(idOf(frame))];
            int bucket = bucketOf(frame);
            prefetched += packets[bucket] + packets[bucket + BUCKET - 1] + (stream == null ? 0 : stream.id);
        }
    }

    private static int bucketOf(Frame frame) {
        return BUCKET * (int) (frame.content & (1 << BUCKET_BITS) - 1);
    }

    private static long idOf(Frame frame) {
        return frame.fromLowerEnd ? frame.connection : ~frame.connection;
    }

    private static int placeOf(long streamId) {
        return (int) (streamId >>> Long.SIZE - STREAM_BITS);
    }

    boolean isCopy(Frame frame) {
        long now = frame.time / 1000;
        Stream stream = streamOf(frame, now);
        long key = frame.content & ~COUNT;
        long hop = frame.hop & PATH;
        long segment = Frame.mix(frame.tags, (long) frame.overlay << 32) & PATH;
        long seen = now << 2 * PATH_BITS | segment << PATH_BITS | hop;
        int bucket = bucketOf(frame);
        int at = bucket;
        while (at < bucket + BUCKET - 2 && (packets[at] & ~COUNT) != key) {
            at += 2;
        }
        if ((packets[at] & ~COUNT) == key) {
            long age = now - (packets[at + 1] >>> 2 * PATH_BITS) & TIME;
            if ((packets[at + 1] & PATH) != hop ? age <= QUEUED
                    : (packets[at + 1] >> PATH_BITS & PATH) != segment && age <= AT_ONCE) {
                return true;
            }
            if (age <= AT_ONCE) {
                int earlier = (int) (packets[at] & COUNT);
                packets[at] = key | Math.min(earlier + 1, COUNT);
                packets[at + 1] = seen;
                return stream.isCopy(frame, earlier, age);
            }
        }
        for (; at > bucket; at -= 2) {
            packets[at] = packets[at - 2];
            packets[at + 1] = packets[at - 1];
        }
        packets[bucket] = key | 1;
        packets[bucket + 1] = seen;
        stream.seeNew(frame, now);
        return false;
    }

    /** A stream has one of two places, and takes over the one that has been silent for longer. */
    private Stream streamOf(Frame frame, long now) {
        long id = idOf(frame);
        int place = placeOf(id);
        Stream stream = streams[place];
        if (stream == null || stream.id != id) {
            Stream other = streams[place ^ 1];
            if (other != null && other.id == id) {
                stream = other;
            } else {
                place ^= stream != null && (other == null || other.lastSeen < stream.lastSeen) ? 1 : 0;
                if (streams[place] == null) {
                    streams[place] = new Stream();
                }
                stream = streams[place];
                stream.start(id, frame);
            }
        }
        stream.lastSeen = now;
        return stream;
    }
}
