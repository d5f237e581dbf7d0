package org.oko.vswitch.netlink;

import com.sun.jna.Memory;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.oko.vswitch.kernel.sys.Posix;

/** The drivers and offloads of the interfaces in the network namespace in which it was opened. */
public final class Ethtool implements AutoCloseable {
    /** The state of an offload. A driver cannot change a fixed one. */
    public record Offload(boolean on, boolean fixed) { }

    private static final int AF_UNIX = 1;
    private static final long ETHTOOL = 0x8946;
    private static final int GET_DRIVER = 0x03;
    private static final int GET_NAMES = 0x1b;
    private static final int GET_FEATURES = 0x3a;
    private static final int SET_FEATURES = 0x3b;
    private static final int FEATURE_NAMES = 4;
    private static final int NAME_SIZE = 32;
    /** Linux has 64 features. It writes all their names, whatever room it is told of. */
    private static final int MAX_FEATURES = 256;
    private static final int REQUEST_SIZE = 40;
    private static final int REQUEST_DATA = 16;

    private final int socket = Posix.check(Posix.socket(AF_UNIX, Posix.UNIX_DATAGRAMS, 0), "open a socket");
    private List<String> names = List.of();

    public String driver(Device device) {
        return call(device, reply -> reply.getString(4), GET_DRIVER);
    }

    /** The offload of this name in {@code ethtool -k}. */
    public Offload offload(Device device, String name) {
        int bit = bitOf(device, name);
        return call(device, reply -> {
            int[] block = reply.getIntArray(8 + bit / Integer.SIZE * 16L, 4);
            return new Offload((block[2] >> bit & 1) != 0, (block[0] >> bit & 1) == 0);
        }, GET_FEATURES, blocks());
    }

    public void set(Device device, String name, boolean on) {
        int bit = bitOf(device, name);
        int[] request = Arrays.copyOf(new int[] {SET_FEATURES, blocks()}, 2 + 2 * blocks());
        request[2 + bit / Integer.SIZE * 2] = 1 << bit;
        request[3 + bit / Integer.SIZE * 2] = on ? 1 << bit : 0;
        call(device, reply -> reply, request);
    }

    @Override
    public void close() {
        Posix.close(socket);
    }

    private int blocks() {
        return Math.ceilDiv(names.size(), Integer.SIZE);
    }

    private int bitOf(Device device, String name) {
        if (names.isEmpty()) {
            names = call(device, reply -> IntStream.range(0, reply.getInt(8))
                .mapToObj(bit -> reply.getString(12 + (long) bit * NAME_SIZE)).toList(), GET_NAMES, FEATURE_NAMES);
        }
        return names.indexOf(name);
    }

    private <T> T call(Device device, Function<Memory, T> reader, int... words) {
        try (Memory request = new Memory(REQUEST_SIZE); Memory data = new Memory(12 + MAX_FEATURES * NAME_SIZE)) {
            request.clear();
            request.setString(0, device.name());
            request.setPointer(REQUEST_DATA, data);
            data.clear();
            data.write(0, words, 0, words.length);
            // A device without a driver's name leaves the reply at zeros.
            if (Posix.ioctl(socket, ETHTOOL, request) < 0 && words[0] != GET_DRIVER) {
                Posix.check(-1, "read or set the offloads of '" + device.name() + "'");
            }
            return reader.apply(data);
        }
    }
}
