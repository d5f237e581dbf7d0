package org.oko.vswitch.kernel.sys;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/** The reading end of a kernel ring buffer, for one thread. */
public final class Ring {
    private static final int BUSY = 1 << 31;
    private static final int DISCARDED = 1 << 30;
    private static final int HEADER = 8;
    private static final int READABLE = 1;

    private final MapHandle map;
    private final ByteBuffer consumer;
    /** The producer's position, and then the data twice over, so that no record wraps. */
    private final ByteBuffer producer;
    private final int page = Posix.pageSize();

    public Ring(MapHandle map) {
        this.map = map;
        consumer = map.map(0, page, true);
        producer = map.map(page, page + 2L * map.shape().entries(), false);
    }

    /** Waits at most this long for records, and passes on those that are there. Each is valid during its call only. */
    public void poll(int milliseconds, Consumer<ByteBuffer> reader) {
        Posix.poll(new int[] {map.descriptor(), READABLE}, 1, milliseconds);
        long position = (long) Words.LONGS.getAcquire(consumer, 0);
        long end = (long) Words.LONGS.getAcquire(producer, 0);
        while (position < end) {
            int at = page + (int) (position & map.shape().entries() - 1);
            int header = (int) Words.INTS.getAcquire(producer, at);
            if ((header & BUSY) != 0) {
                return;
            }
            int length = header & ~DISCARDED;
            try {
                if (length == header) {
                    reader.accept(producer.slice(at + HEADER, length).order(ByteOrder.LITTLE_ENDIAN));
                }
            } finally {
                position += (HEADER + length + 7) & ~7;
                Words.LONGS.setVolatile(consumer, 0, position);
            }
        }
    }
}
