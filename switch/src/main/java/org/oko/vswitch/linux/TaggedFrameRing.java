package org.oko.vswitch.linux;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.Headers;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.jvm.Frame;

/**
 * Sends the full-size frames that {@code sendmmsg} refuses: beyond the MTU, Linux makes room there for one 802.1Q tag,
 * but not for an 802.1ad tag or a second tag. A transmit ring with offload headers has no such test, so this class
 * applies its own. The ring takes over its socket, and is made when the first such frame comes.
 */
final class TaggedFrameRing implements AutoCloseable {
    private static final VarHandle STATUS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final int SLOT_BYTES = 1 << 14;
    private static final int SLOTS = 128;
    private static final int RING_BYTES = SLOT_BYTES * SLOTS;
    private static final int AF_PACKET = 17;
    private static final int SOCK_RAW_CLOEXEC = 3 | 0x80000;
    private static final int SOL_PACKET = 263;
    private static final int VERSION = 10;
    private static final int TX_RING = 13;
    private static final int VNET_HEADER = 15;
    private static final int TPACKET_V2 = 1;
    private static final int READ_WRITE = 3;
    private static final int SHARED = 1;
    private static final int FREE = 0;
    private static final int TO_SEND = 1;
    private static final int TAG = 4;
    private static final int EMPTY_MESSAGE = 64;
    private static final long GET_MTU = 0x8921;
    private static final int REQUEST_SIZE = 40;
    private static final int NAME_SIZE = 16;
    // Offsets in a slot, and then in struct virtio_net_hdr.
    private static final int LENGTH = 4;
    private static final int DATA = 32;
    private static final int HEADER_LENGTH = 2;

    private final NetworkDevice device;
    private final int socket;
    private final ByteBuffer trigger = Libc.allocate(EMPTY_MESSAGE);
    private final ByteBuffer request = ByteBuffer.allocate(REQUEST_SIZE).order(ByteOrder.nativeOrder());
    private @Nullable ByteBuffer ring;
    private long address;
    private int slot;
    private boolean unavailable;

    /** The socket is opened at once, because it belongs to the network namespace of the calling thread. */
    TaggedFrameRing(NetworkDevice device) throws IOException {
        this.device = device;
        request.put(device.name().getBytes(StandardCharsets.UTF_8));
        socket = Libc.check(Libc.socket(AF_PACKET, SOCK_RAW_CLOEXEC, 0), "open a packet socket on " + device.name());
    }

    /** Takes a frame with its offload header. Returns false if it is too long even without its tags, or was lost. */
    boolean send(ByteBuffer memory, int at, int size) {
        int length = size - Frame.OFFLOAD_HEADER;
        int tags = tagBytes(memory, at + Frame.OFFLOAD_HEADER, length);
        if (tags == 0 || DATA + size > SLOT_BYTES || length - tags - Headers.ETHERNET_LENGTH > mtu()) {
            return false;
        }
        ByteBuffer slots = ring();
        if (slots == null || (int) STATUS.getAcquire(slots, slot) != FREE) {
            return false;
        }
        // With all of it declared as header Linux copies the frame, and no receiver keeps a page of the ring.
        slots.put(slot + DATA, memory, at, size).putShort(slot + DATA + HEADER_LENGTH, (short) length)
            .putInt(slot + LENGTH, size);
        STATUS.setRelease(slots, slot, TO_SEND);
        if (Libc.sendmmsg(socket, Libc.address(trigger), 1, Libc.MSG_DONTWAIT) <= 0) {
            // Linux stays at a slot that failed.
            STATUS.setRelease(slots, slot, FREE);
            return false;
        }
        slot = (slot + SLOT_BYTES) % RING_BYTES;
        return true;
    }

    private static int tagBytes(ByteBuffer memory, int frame, int length) {
        int bytes = 0;
        while (bytes < FlowKey.MAX_VLAN_TAGS * TAG && Headers.ETHERNET_LENGTH + bytes <= length) {
            int at = frame + Headers.ETHERNET_LENGTH - 2 + bytes;
            int type = (memory.get(at) & 0xff) << Byte.SIZE | memory.get(at + 1) & 0xff;
            if (type != Headers.ETH_VLAN && type != Headers.ETH_QINQ) {
                break;
            }
            bytes += TAG;
        }
        return bytes;
    }

    /** As it is now in the socket's namespace, or 0 if the interface has gone. */
    private int mtu() {
        return Libc.ioctl(socket, GET_MTU, request.array()) < 0 ? 0 : request.getInt(NAME_SIZE);
    }

    private @Nullable ByteBuffer ring() {
        if (ring == null && !unavailable) {
            // Protocol 0 receives nothing.
            byte[] link = ByteBuffer.allocate(20).order(ByteOrder.nativeOrder()).putShort((short) AF_PACKET)
                .putShort((short) 0).putInt(device.index()).array();
            boolean made = set(VERSION, TPACKET_V2) && set(VNET_HEADER, 1) && Libc.bind(socket, link, link.length) == 0
                && set(TX_RING, SLOT_BYTES, SLOTS, SLOT_BYTES, SLOTS);
            address = made ? Libc.mmap(0, RING_BYTES, READ_WRITE, SHARED, socket, 0) : -1;
            unavailable = address == -1;
            ring = unavailable ? null
                : new Pointer(address).getByteBuffer(0, RING_BYTES).order(ByteOrder.nativeOrder());
        }
        return ring;
    }

    private boolean set(int option, int... value) {
        return Libc.setsockopt(socket, SOL_PACKET, option, value, value.length * Integer.BYTES) == 0;
    }

    @Override
    public void close() {
        if (ring != null) {
            Libc.munmap(address, RING_BYTES);
        }
        Libc.close(socket);
    }
}
