package org.oko.vswitch.linux;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.oko.vswitch.jvm.Frame;

/**
 * The TPACKET_V2 ring of a packet socket. Slots fit ordinary frames; the kernel marks the slot of a larger one, such as
 * a TCP segmentation offload packet, and queues the whole frame on the socket. The buffers grow with the longest frame
 * so far, which with BIG TCP can have 512 KiB.
 */
final class ReceiveRing implements AutoCloseable {
    static final int SLOT_BYTES = 2048;

    private static final VarHandle STATUS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle FIELD = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());
    private static final int READ_WRITE = 3;
    private static final int SHARED = 1;
    private static final int OURS = 1;
    private static final int QUEUED_WHOLE = 2;
    private static final int HAS_VLAN = 0x10;
    private static final int TAG = 4;
    private static final int ADDRESSES = 12;
    // Offsets in struct tpacket2_hdr, and then in struct virtio_net_hdr.
    private static final int WIRE_LENGTH = 4;
    private static final int SLOT_LENGTH = 8;
    private static final int FRAME_OFFSET = 12;
    private static final int VLAN_TCI = 24;
    private static final int VLAN_TPID = 26;
    private static final int HEADER_LENGTH = 2;
    private static final int CHECKSUM_START = 6;

    private final int socket;
    private final int ringBytes;
    private final long address;
    private final ByteBuffer ring;
    private ByteBuffer large = Libc.allocate(SLOT_BYTES);
    private long largeAddress = Libc.address(large);
    private byte[] data = new byte[TAG + SLOT_BYTES];
    private int slot;
    private long cutShort;

    /** The count of slots is a power of two. */
    ReceiveRing(PacketSocket owner, int slots) throws IOException {
        ringBytes = SLOT_BYTES * slots;
        socket = owner.descriptor();
        address = Libc.mmap(0, ringBytes, READ_WRITE, SHARED, socket, 0);
        Libc.check(address == -1 ? -1 : 0, "map a packet ring");
        ring = new Pointer(address).getByteBuffer(0, ringBytes).order(ByteOrder.nativeOrder());
    }

    boolean hasFrame() {
        return ((int) STATUS.getAcquire(ring, slot) & OURS) != 0;
    }

    /** Copies the next frame out and frees its slot. Returns false if there is none. */
    boolean next(int port, Frame frame) {
        while (hasFrame()) {
            boolean whole = copy(port, frame);
            STATUS.setRelease(ring, slot, 0);
            slot = slot + SLOT_BYTES & ringBytes - 1;
            if (whole) {
                return true;
            }
            cutShort++;
        }
        return false;
    }

    /** The frames that fitted neither a slot nor the socket's queue. */
    long cutShort() {
        return cutShort;
    }

    private boolean copy(int port, Frame frame) {
        int status = ring.getInt(slot);
        int length = ring.getInt(slot + WIRE_LENGTH);
        int size = Frame.OFFLOAD_HEADER + length;
        if ((status & QUEUED_WHOLE) != 0) {
            if (!receiveQueued(size)) {
                return false;
            }
            large.get(0, data, TAG, size);
        } else if (ring.getInt(slot + SLOT_LENGTH) == length) {
            ring.get(slot + ring.getShort(slot + FRAME_OFFSET) - Frame.OFFLOAD_HEADER, data, TAG, size);
        } else {
            return false;
        }
        if ((status & HAS_VLAN) == 0) {
            frame.set(port, data, TAG + Frame.OFFLOAD_HEADER, length, true);
        } else {
            restoreTag(ring.getShort(slot + VLAN_TPID), ring.getShort(slot + VLAN_TCI));
            frame.set(port, data, Frame.OFFLOAD_HEADER, length + TAG, true);
        }
        return true;
    }

    private boolean receiveQueued(int size) {
        if (size > large.capacity()) {
            large = Libc.allocate(2 * Integer.highestOneBit(size));
            largeAddress = Libc.address(large);
            data = new byte[TAG + large.capacity()];
        }
        long received = Libc.recv(socket, largeAddress, large.capacity(), Libc.MSG_DONTWAIT | Libc.MSG_TRUNC);
        if (received < 0) {
            // A pending link error comes first. Leaving the frame queued would pair every later slot with a wrong one.
            received = Libc.recv(socket, largeAddress, large.capacity(), Libc.MSG_DONTWAIT | Libc.MSG_TRUNC);
        }
        return received == size;
    }

    /** The kernel takes the outer tag off every frame, but rules and programs must see the frame as it was sent. */
    private void restoreTag(short protocol, short control) {
        int at = Frame.OFFLOAD_HEADER + ADDRESSES;
        System.arraycopy(data, TAG, data, 0, at);
        data[at] = (byte) (protocol >> 8);
        data[at + 1] = (byte) protocol;
        data[at + 2] = (byte) (control >> 8);
        data[at + 3] = (byte) control;
        movePastTag(HEADER_LENGTH);
        movePastTag(CHECKSUM_START);
    }

    private void movePastTag(int field) {
        short offset = (short) FIELD.get(data, field);
        if (offset != 0) {
            FIELD.set(data, field, (short) (offset + TAG));
        }
    }

    @Override
    public void close() {
        Libc.munmap(address, ringBytes);
    }
}
