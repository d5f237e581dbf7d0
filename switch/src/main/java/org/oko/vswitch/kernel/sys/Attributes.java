package org.oko.vswitch.kernel.sys;

import com.sun.jna.Memory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The argument of one bpf(2) call, with the buffers that it points to. Offsets are those of {@code union bpf_attr}. */
final class Attributes implements AutoCloseable {
    private static final int SIZE = 128;
    private static final int NAME_SIZE = 15;

    private final List<Memory> owned = new ArrayList<>();
    private final Memory memory = allocate(SIZE);

    Attributes ints(int offset, int... values) {
        memory.write(offset, values, 0, values.length);
        return this;
    }

    Attributes name(int offset, String name) {
        String plain = name.replaceAll("[^A-Za-z0-9_]", "_");
        memory.setString(offset, plain.substring(0, Math.min(plain.length(), NAME_SIZE)));
        return this;
    }

    /** Points at a copy of the bytes, which is followed by a zero. No bytes give a null pointer. */
    Attributes input(int offset, byte[] bytes) {
        if (bytes.length > 0) {
            output(offset, bytes.length + 1L).write(0, bytes, 0, bytes.length);
        }
        return this;
    }

    Attributes input(int offset, String text) {
        return input(offset, text.getBytes(StandardCharsets.UTF_8));
    }

    Memory output(int offset, long size) {
        Memory buffer = allocate(size);
        memory.setPointer(offset, buffer);
        return buffer;
    }

    int get(int offset) {
        return memory.getInt(offset);
    }

    /** The result, or the negated error number. */
    int call(int command) {
        return Posix.bpf(command, memory, SIZE);
    }

    int require(int command, String action) {
        int result = call(command);
        if (result < 0) {
            throw new KernelException(action, -result, "");
        }
        return result;
    }

    @Override
    public void close() {
        owned.forEach(Memory::close);
    }

    private Memory allocate(long size) {
        Memory buffer = new Memory(size);
        buffer.clear();
        owned.add(buffer);
        return buffer;
    }
}
