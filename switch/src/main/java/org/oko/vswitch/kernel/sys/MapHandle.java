package org.oko.vswitch.kernel.sys;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.eclipse.jdt.annotation.Nullable;

/** A kernel map. Numbers in keys and values are little-endian, like the machines that we run on. */
public final class MapHandle extends Handle {
    public static final int HASH = 1;
    public static final int ARRAY = 2;
    public static final int PROGRAM_ARRAY = 3;
    public static final int ARRAY_OF_MAPS = 12;
    public static final int DEVICE_MAP = 14;
    public static final int QUEUE = 22;
    public static final int RING = 27;
    public static final int NO_PREALLOCATION = 1;
    public static final int MAPPABLE = 1 << 10;
    /** Lets the arrays in one map of maps differ in length. */
    public static final int ANY_LENGTH = 1 << 12;
    public static final int ONLY_NEW = 1;

    private static final int CREATE = 0;
    private static final int LOOKUP = 1;
    private static final int UPDATE = 2;
    private static final int DELETE = 3;
    private static final int TAKE = 21;
    private static final int LOOKUP_BATCH = 24;
    private static final int TAKE_BATCH = 25;
    private static final int UPDATE_BATCH = 26;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int READ = 1;
    private static final int READ_WRITE = 3;
    private static final int SHARED = 1;

    /** What a map is made from. */
    public record Shape(int type, int keySize, int valueSize, int entries, int flags) {
        /** An array that this process can map into its memory. */
        public static Shape memory(int valueSize, int entries) {
            return new Shape(ARRAY, Integer.BYTES, valueSize, entries, MAPPABLE);
        }

        /** A map from indexes to descriptors or interfaces. */
        public static Shape table(int type, int entries) {
            return new Shape(type, Integer.BYTES, Integer.BYTES, entries, 0);
        }
    }

    private final Shape shape;
    /** The length of each mapping, by its address. */
    private final Map<Long, Long> mappings = new HashMap<>();

    private MapHandle(int descriptor) {
        super(descriptor);
        int[] info = describe(6);
        shape = new Shape(info[0], info[2], info[3], info[4], info[5]);
    }

    public static MapHandle create(String name, Shape shape) {
        return create(name, shape, 0);
    }

    /** Makes a map of maps that are like the one with the given descriptor. */
    public static MapHandle create(String name, Shape shape, int inner) {
        try (Attributes call = new Attributes()) {
            return new MapHandle(call.ints(0, shape.type(), shape.keySize(), shape.valueSize(), shape.entries(),
                shape.flags(), inner).name(28, name).require(CREATE, "make the kernel map '" + name + "'"));
        }
    }

    public static MapHandle open(Path pin) {
        return new MapHandle(openPinned(pin));
    }

    public static byte[] ints(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(values);
        return bytes.array();
    }

    public Shape shape() {
        return shape;
    }

    public byte @Nullable [] lookup(byte[] key) {
        return read(LOOKUP, key);
    }

    /** Removes an entry and returns its value. A queue has an empty key. */
    public byte @Nullable [] take(byte[] key) {
        return read(TAKE, key);
    }

    /** Returns 0, or the negated error number. */
    public int update(byte[] key, byte[] value, int flags) {
        try (Attributes call = new Attributes()) {
            return call.ints(0, descriptor()).input(8, key).input(16, value).ints(24, flags).call(UPDATE);
        }
    }

    public void put(byte[] key, byte[] value) {
        int result = update(key, value, 0);
        if (result < 0) {
            throw new KernelException("write to a kernel map", -result, "");
        }
    }

    /** Writes many entries, whose keys and values lie end to end. */
    public void putAll(byte[] keys, byte[] values) {
        try (Attributes call = new Attributes()) {
            call.input(16, keys).input(24, values).ints(32, keys.length / shape.keySize(), descriptor())
                .require(UPDATE_BATCH, "fill a kernel map");
        }
    }

    public boolean delete(byte[] key) {
        try (Attributes call = new Attributes()) {
            return call.ints(0, descriptor()).input(8, key).call(DELETE) == 0;
        }
    }

    /**
     * Visits whole buckets of a hash map: up to {@code limit} entries, or one bucket if that holds more.
     *
     * @return the bucket to go on from, or -1 at the end
     */
    public int scan(int bucket, int limit, boolean remove, BiConsumer<byte[], byte[]> visitor) {
        int keySize = shape.keySize();
        int valueSize = shape.valueSize();
        for (int room = Math.clamp(limit, 1, BATCH_BYTES / (keySize + valueSize));; room++) {
            try (Attributes call = new Attributes()) {
                Memory next = call.input(0, ints(bucket)).ints(32, room, descriptor()).output(8, Long.BYTES);
                Memory keys = call.output(16, (long) room * keySize);
                Memory values = call.output(24, (long) room * valueSize);
                int error = -call.call(remove ? TAKE_BATCH : LOOKUP_BATCH);
                if (error == 0 || error == KernelException.ENOENT) {
                    for (long i = 0; i < call.get(32); i++) {
                        visitor.accept(keys.getByteArray(i * keySize, keySize),
                            values.getByteArray(i * valueSize, valueSize));
                    }
                    return error == 0 ? next.getInt(0) : -1;
                }
                if (error != KernelException.ENOSPC) {
                    throw new KernelException("read a kernel map", error, "");
                }
            }
        }
    }

    /** The bytes from one value of an array to the next. */
    public int stride() {
        return shape.valueSize() + 7 & ~7;
    }

    /** The values of an array. They must not be touched once the map is closed. */
    public ByteBuffer memory() {
        return map(0, (long) stride() * shape.entries(), true);
    }

    ByteBuffer map(long offset, long length, boolean writable) {
        long address = Posix.mmap(0, length, writable ? READ_WRITE : READ, SHARED, descriptor(), offset);
        Posix.check(address == -1 ? -1 : 0, "map a kernel map into memory");
        mappings.put(address, length);
        return new Pointer(address).getByteBuffer(0, length).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void close() {
        mappings.forEach(Posix::munmap);
        mappings.clear();
        super.close();
    }

    private byte @Nullable [] read(int command, byte[] key) {
        try (Attributes call = new Attributes()) {
            Memory value = call.ints(0, descriptor()).input(8, key).output(16, shape.valueSize());
            int error = -call.call(command);
            if (error != 0 && error != KernelException.ENOENT) {
                throw new KernelException("read a kernel map", error, "");
            }
            return error == 0 ? value.getByteArray(0, shape.valueSize()) : null;
        }
    }
}
