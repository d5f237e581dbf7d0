package org.oko.vswitch.linux;

import java.nio.ByteBuffer;
import org.oko.vswitch.jvm.Frame;

/** Frames waiting to leave one socket with a single {@code sendmmsg}. It never blocks: what does not fit is lost. */
final class SendBatch {
    private static final int CAPACITY = 64;
    private static final int DATA_BYTES = 4 * ReceiveRing.MAX_FRAME;
    // The sizes of struct mmsghdr and struct iovec, and offsets in them.
    private static final int MESSAGE = 64;
    private static final int VECTOR = 16;
    private static final int MESSAGE_VECTOR = 16;
    private static final int MESSAGE_VECTOR_COUNT = 24;
    private static final int VECTOR_LENGTH = 8;
    private static final int VECTORS = CAPACITY * MESSAGE;
    private static final int DATA = VECTORS + CAPACITY * VECTOR;
    private static final byte[] NO_OFFLOAD = new byte[Frame.OFFLOAD_HEADER];

    private final int socket;
    private final ByteBuffer memory = Libc.allocate(DATA + DATA_BYTES);
    private final long address = Libc.address(memory);
    private int count;
    private int end = DATA;
    private long lost;

    SendBatch(PacketSocket owner) {
        socket = owner.descriptor();
        for (int index = 0; index < CAPACITY; index++) {
            memory.putLong(index * MESSAGE + MESSAGE_VECTOR, address + VECTORS + (long) index * VECTOR);
            memory.putLong(index * MESSAGE + MESSAGE_VECTOR_COUNT, 1);
        }
    }

    void add(Frame frame) {
        int size = Frame.OFFLOAD_HEADER + frame.length();
        if (count == CAPACITY || end + size > memory.capacity()) {
            flush();
        }
        if (frame.hasOffloadHeader()) {
            memory.put(end, frame.data(), frame.offset() - Frame.OFFLOAD_HEADER, size);
        } else {
            memory.put(end, NO_OFFLOAD).put(end + Frame.OFFLOAD_HEADER, frame.data(), frame.offset(), frame.length());
        }
        memory.putLong(VECTORS + count * VECTOR, address + end).putLong(VECTORS + count * VECTOR + VECTOR_LENGTH, size);
        count++;
        end += size;
    }

    void flush() {
        int done = 0;
        while (done < count) {
            int sent = Libc.sendmmsg(socket, address + (long) done * MESSAGE, count - done, Libc.MSG_DONTWAIT);
            if (sent <= 0) {
                // Only the first frame failed, perhaps for its size, so the others still get their turn.
                lost++;
                sent = 1;
            }
            done += sent;
        }
        count = 0;
        end = DATA;
    }

    long lost() {
        return lost;
    }
}
