package org.oko.vswitch.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.oko.vswitch.datapath.Port;

/**
 * An Ethernet interface of this process's network namespace. It asks the kernel by ioctl, because {@code /sys} may
 * show another namespace.
 *
 * @param mac in the low 48 bits
 */
public record NetworkDevice(String name, int index, long mac) {
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM = 2;
    private static final long GET_FLAGS = 0x8913;
    private static final long GET_MTU = 0x8921;
    private static final long GET_ADDRESS = 0x8927;
    private static final long GET_INDEX = 0x8933;
    private static final int NAME_SIZE = 16;
    private static final int REQUEST_SIZE = 40;
    private static final int ETHERNET = 1;
    private static final int RUNNING = 0x40;

    public static NetworkDevice named(String name) throws IOException {
        int index = ask(name, GET_INDEX).getInt(NAME_SIZE);
        ByteBuffer address = ask(name, GET_ADDRESS);
        if (address.getShort(NAME_SIZE) != ETHERNET) {
            throw new IOException("Interface '" + name + "' is not an Ethernet interface");
        }
        return new NetworkDevice(name, index, address.order(ByteOrder.BIG_ENDIAN).getLong(NAME_SIZE + 2) >>> 16);
    }

    /** Describes it as it is now. An interface that has gone is down. */
    public Port asPort(int number) {
        boolean up;
        try {
            up = (ask(name, GET_FLAGS).getShort(NAME_SIZE) & RUNNING) != 0;
        } catch (IOException e) {
            up = false;
        }
        return new Port(number, name, mac, up);
    }

    public int mtu() throws IOException {
        return ask(name, GET_MTU).getInt(NAME_SIZE);
    }

    private static ByteBuffer ask(String name, long request) throws IOException {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        if (text.length == 0 || text.length >= NAME_SIZE) {
            throw new IOException("'" + name + "' is no interface name: it must have 1 to 15 bytes");
        }
        byte[] argument = Arrays.copyOf(text, REQUEST_SIZE);
        int socket = Libc.check(Libc.socket(AF_UNIX, SOCK_DGRAM, 0), "open a socket");
        try {
            Libc.check(Libc.ioctl(socket, request, argument), "find interface '" + name + "'");
        } finally {
            Libc.close(socket);
        }
        return ByteBuffer.wrap(argument).order(ByteOrder.nativeOrder());
    }
}
