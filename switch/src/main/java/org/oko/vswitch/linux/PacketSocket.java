package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A promiscuous AF_PACKET socket on one interface, whose frames carry a virtio header in both directions. */
final class PacketSocket implements AutoCloseable {
    private static final int AF_PACKET = 17;
    private static final int SOCK_RAW_CLOEXEC = 3 | 0x80000;
    private static final int ALL_PROTOCOLS = 3;
    private static final int SOL_SOCKET = 1;
    private static final int SO_ERROR = 4;
    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int SO_SNDBUFFORCE = 32;
    private static final int SO_RCVBUFFORCE = 33;
    private static final int SOL_PACKET = 263;
    private static final int ADD_MEMBERSHIP = 1;
    private static final int RX_RING = 5;
    private static final int STATISTICS = 6;
    private static final int COPY_THRESHOLD = 7;
    private static final int VERSION = 10;
    private static final int VNET_HEADER = 15;
    private static final int IGNORE_OUTGOING = 23;
    private static final int TPACKET_V2 = 1;
    private static final int PROMISCUOUS = 1;
    private static final int BUFFER_BYTES = 16 << 20;
    private static final int BLOCK_BYTES = 1 << 16;

    private final int descriptor;
    private final String name;

    PacketSocket(NetworkDevice device, int slotBytes, int slots) throws IOException {
        name = device.name();
        // Protocol 0 receives nothing until bind, so no frame of another interface gets into the ring.
        descriptor = open(name);
        try {
            set(VERSION, TPACKET_V2);
            set(VNET_HEADER, 1);
            set(IGNORE_OUTGOING, 1);
            set(COPY_THRESHOLD, 1);
            set(RX_RING, BLOCK_BYTES, slotBytes * slots / BLOCK_BYTES, slotBytes, slots);
            set(ADD_MEMBERSHIP, device.index(), PROMISCUOUS, 0, 0);
            enlarge(SO_RCVBUFFORCE, SO_RCVBUF);
            enlarge(SO_SNDBUFFORCE, SO_SNDBUF);
            byte[] address = ByteBuffer.allocate(20).order(ByteOrder.nativeOrder()).putShort((short) AF_PACKET)
                .put((byte) 0).put((byte) ALL_PROTOCOLS).putInt(device.index()).array();
            Libc.check(Libc.bind(descriptor, address, address.length), "bind to " + name);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    static void requirePermission(String name) throws IOException {
        Libc.close(open(name));
    }

    private static int open(String name) throws IOException {
        return Libc.check(Libc.socket(AF_PACKET, SOCK_RAW_CLOEXEC, 0), "open a packet socket on " + name);
    }

    int descriptor() {
        return descriptor;
    }

    /** The frames that found the ring full since the last call. */
    long takeDrops() {
        int[] statistics = new int[2];
        Libc.getsockopt(descriptor, SOL_PACKET, STATISTICS, statistics, new int[] {8});
        return Integer.toUnsignedLong(statistics[1]);
    }

    /** A link that goes down leaves an error on the socket, which wakes every poll until it is read. */
    void clearError() {
        Libc.getsockopt(descriptor, SOL_SOCKET, SO_ERROR, new int[1], new int[] {4});
    }

    private void set(int option, int... value) throws IOException {
        Libc.check(Libc.setsockopt(descriptor, SOL_PACKET, option, value, value.length * Integer.BYTES),
            "set packet socket option " + option + " on " + name);
    }

    private void enlarge(int privileged, int ordinary) {
        int[] size = {BUFFER_BYTES};
        if (Libc.setsockopt(descriptor, SOL_SOCKET, privileged, size, Integer.BYTES) < 0) {
            Libc.setsockopt(descriptor, SOL_SOCKET, ordinary, size, Integer.BYTES);
        }
    }

    @Override
    public void close() {
        Libc.close(descriptor);
    }
}
