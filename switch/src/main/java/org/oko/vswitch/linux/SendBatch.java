package org.oko.vswitch.linux;

import com.sun.jna.Native;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.oko.vswitch.jvm.Frame;

/** Frames waiting to leave one socket with a single {@code sendmmsg}. It never blocks: what does not fit is lost. */
final class SendBatch implements AutoCloseable {
    private static final int CAPACITY = 64;
    /** If the memory holds fewer frames of the size at hand, it grows to hold twice as many as this. */
    private static final int LEAST_FRAMES = 4;
    /** EMSGSIZE. */
    private static final int TOO_LONG = 90;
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
    private final TaggedFrameRing tagged;
    private final TunnelOffload tunnels = new TunnelOffload();
    private final Consumer<Frame> queue = this::queue;
    /** For each message, the number of the frame that it is, or is a segment of. */
    private final long[] origins = new long[CAPACITY];
    private ByteBuffer memory;
    private long address;
    private int count;
    private int end = DATA;
    private long added;
    private long lastLost;
    private long lost;

    SendBatch(PacketSocket owner, NetworkDevice device) throws IOException {
        socket = owner.descriptor();
        allocate(CAPACITY * ReceiveRing.SLOT_BYTES);
        tagged = new TaggedFrameRing(device);
    }

    private void allocate(int dataBytes) {
        memory = Libc.allocate(DATA + dataBytes);
        address = Libc.address(memory);
        for (int index = 0; index < CAPACITY; index++) {
            memory.putLong(index * MESSAGE + MESSAGE_VECTOR, address + VECTORS + (long) index * VECTOR);
            memory.putLong(index * MESSAGE + MESSAGE_VECTOR_COUNT, 1);
        }
    }

    void add(Frame frame) {
        added++;
        if (!tunnels.finish(frame, queue)) {
            queue(frame);
        }
    }

    private void queue(Frame frame) {
        int size = Frame.OFFLOAD_HEADER + frame.length();
        if (DATA + LEAST_FRAMES * size > memory.capacity()) {
            flush();
            allocate(2 * LEAST_FRAMES * size);
        } else if (count == CAPACITY || end + size > memory.capacity()) {
            flush();
        }
        if (frame.hasOffloadHeader()) {
            memory.put(end, frame.data(), frame.offset() - Frame.OFFLOAD_HEADER, size);
        } else {
            memory.put(end, NO_OFFLOAD).put(end + Frame.OFFLOAD_HEADER, frame.data(), frame.offset(), frame.length());
        }
        memory.putLong(VECTORS + count * VECTOR, address + end).putLong(VECTORS + count * VECTOR + VECTOR_LENGTH, size);
        origins[count++] = added;
        end += size;
    }

    void flush() {
        int done = 0;
        while (done < count) {
            int sent = Libc.sendmmsg(socket, address + (long) done * MESSAGE, count - done, Libc.MSG_DONTWAIT);
            if (sent <= 0) {
                // Only the first frame failed, so the others still get their turn.
                refused(done);
                sent = 1;
            }
            done += sent;
        }
        count = 0;
        end = DATA;
    }

    private void refused(int index) {
        int vector = VECTORS + index * VECTOR;
        boolean resent = Native.getLastError() == TOO_LONG && tagged.send(memory,
            (int) (memory.getLong(vector) - address), (int) memory.getLong(vector + VECTOR_LENGTH));
        if (!resent && origins[index] != lastLost) {
            lastLost = origins[index];
            lost++;
        }
    }

    /** The frames that were lost, in whole or in part. */
    long lost() {
        return lost;
    }

    @Override
    public void close() {
        tagged.close();
    }
}
