package org.oko.vswitch.kernel.sys;

import com.sun.jna.Memory;
import java.util.function.Function;

/** Sends raw frames, and reads and sets the flags of interfaces, in the network namespace where it was opened. */
public final class Wire extends Handle {
    public static final int STRIPS_VLAN_TAGS = 1 << 8;
    public static final int MERGES_SEGMENTS = 1 << 15;

    private static final int AF_PACKET = 17;
    private static final int RAW_CLOSE_ON_EXEC = 3 | 0x80000;
    private static final int DO_NOT_WAIT = 0x40;
    private static final long GET_FLAGS = 0x8913;
    private static final long SET_FLAGS = 0x8914;
    private static final long ETHTOOL = 0x8946;
    private static final int GET_DRIVER = 0x03;
    private static final int GET_OFFLOADS = 0x25;
    private static final int PROMISCUOUS = 0x100;
    private static final int NAME_SIZE = 16;

    public Wire() {
        super(Posix.check(Posix.socket(AF_PACKET, RAW_CLOSE_ON_EXEC, 0), "open a packet socket"));
    }

    public boolean send(int interfaceIndex, byte[] frame) {
        byte[] address = MapHandle.ints(AF_PACKET, interfaceIndex, 0, 0, 0);
        return Posix.sendto(descriptor(), frame, frame.length, DO_NOT_WAIT, address, address.length) >= 0;
    }

    /** Sets the flag that outlasts this process, and returns whether that changed it. */
    public boolean setPromiscuous(String name, boolean on) {
        try (Memory request = request(name)) {
            Posix.check(Posix.ioctl(descriptor(), GET_FLAGS, request), "read the flags of '" + name + "'");
            int old = request.getShort(NAME_SIZE);
            request.setShort(NAME_SIZE, (short) (on ? old | PROMISCUOUS : old & ~PROMISCUOUS));
            Posix.check(Posix.ioctl(descriptor(), SET_FLAGS, request), "set the flags of '" + name + "'");
            return (old & PROMISCUOUS) != 0 ^ on;
        }
    }

    /** The receive offloads that are on. */
    public int offloads(String name) {
        return ethtool(name, GET_OFFLOADS, reply -> reply.getInt(4));
    }

    public String driver(String name) {
        return ethtool(name, GET_DRIVER, reply -> reply.getString(4));
    }

    /** A driver that does not answer leaves the reply at zeros. */
    private <T> T ethtool(String name, int command, Function<Memory, T> reader) {
        try (Memory request = request(name); Memory reply = new Memory(256)) {
            reply.clear();
            reply.setInt(0, command);
            request.setPointer(NAME_SIZE, reply);
            Posix.ioctl(descriptor(), ETHTOOL, request);
            return reader.apply(reply);
        }
    }

    private static Memory request(String name) {
        Memory request = new Memory(40);
        request.clear();
        request.setString(0, name);
        return request;
    }
}
