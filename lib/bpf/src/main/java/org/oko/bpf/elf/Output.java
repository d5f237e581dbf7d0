package org.oko.bpf.elf;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.oko.bpf.map.Bytes;

/** A growing block of little-endian numbers and strings. */
final class Output {
    private final Map<String, Integer> strings = new HashMap<>();
    private byte[] bytes = new byte[256];
    private int size;

    int size() {
        return size;
    }

    Output number(int width, long value) {
        reserve(width);
        Bytes.set(bytes, size, width, value);
        size += width;
        return this;
    }

    Output ints(int... values) {
        for (int value : values) {
            number(Integer.BYTES, value);
        }
        return this;
    }

    Output bytes(byte[] more) {
        reserve(more.length);
        System.arraycopy(more, 0, bytes, size, more.length);
        size += more.length;
        return this;
    }

    Output align() {
        return bytes(new byte[-size & 7]);
    }

    /** The offset of a string in this block, which is used as a string table. The empty one comes first. */
    int intern(String text) {
        if (size == 0) {
            strings.put("", 0);
            number(1, 0);
        }
        return strings.computeIfAbsent(text, added -> {
            int offset = size;
            bytes(added.getBytes(StandardCharsets.UTF_8)).number(1, 0);
            return offset;
        });
    }

    byte[] toArray() {
        return Arrays.copyOf(bytes, size);
    }

    private void reserve(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, (size + more) * 2);
        }
    }
}
