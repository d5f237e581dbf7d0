package org.oko.vswitch.netlink;

import com.sun.jna.Native;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import org.oko.vswitch.kernel.sys.MapHandle;

/** A netlink message without its header: a fixed part, and then attributes, which may be nested. */
final class Message {
    private static final int TYPE_MASK = 0x3fff;

    private final int type;
    private final ByteBuffer bytes;

    Message(int type, ByteBuffer bytes) {
        this.type = type;
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] attribute(int type, byte[]... parts) {
        byte[] value = join(parts);
        return ByteBuffer.allocate(padded(Integer.BYTES + value.length)).order(ByteOrder.LITTLE_ENDIAN)
            .putShort((short) (Integer.BYTES + value.length)).putShort((short) type).put(value).array();
    }

    static byte[] attribute(int type, int number) {
        return attribute(type, MapHandle.ints(number));
    }

    static byte[] attribute(int type, String text) {
        return attribute(type, Native.toByteArray(text, StandardCharsets.UTF_8));
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }

    static int padded(int length) {
        return length + 3 & ~3;
    }

    int type() {
        return type;
    }

    ByteBuffer bytes() {
        return bytes;
    }

    /** What follows a fixed part of this size. */
    Message after(int size) {
        return new Message(type, bytes.slice(size, bytes.limit() - size));
    }

    Optional<Message> find(int wanted) {
        for (int at = 0; at + Integer.BYTES <= bytes.limit(); at += padded(bytes.getChar(at))) {
            if ((bytes.getChar(at + 2) & TYPE_MASK) == wanted) {
                return Optional.of(
                    new Message(wanted, bytes.slice(at + Integer.BYTES, bytes.getChar(at) - Integer.BYTES)));
            }
        }
        return Optional.empty();
    }

    int number(int wanted, int otherwise) {
        return find(wanted).map(found -> found.bytes.getInt(0)).orElse(otherwise);
    }

    String text(int wanted) {
        return data(wanted).map(data -> Native.toString(data, StandardCharsets.UTF_8)).orElse("");
    }

    Optional<byte[]> data(int wanted) {
        return find(wanted).map(found -> {
            byte[] data = new byte[found.bytes.limit()];
            found.bytes.get(0, data);
            return data;
        });
    }
}
