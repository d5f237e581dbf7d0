package org.oko.vswitch.kernel;

import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.oko.bpf.BpfMap;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.vswitch.kernel.sys.MapHandle;
import org.oko.vswitch.kernel.sys.MapHandle.Shape;

/** A program's map in the kernel, as the agent uses it while packets flow. */
abstract class KernelMap implements BpfMap, AutoCloseable {
    /** A larger hash map takes its memory as it fills. */
    private static final long PREALLOCATED_BYTES = 32 << 20;
    private static final int ENTRY_OVERHEAD = 48;
    private static final int BUCKET_BYTES = 16;

    private final MapDef def;
    private final MapHandle handle;

    KernelMap(MapDef def, MapHandle handle) {
        this.def = def;
        this.handle = handle;
    }

    static KernelMap open(Pins pins, String pin, MapDef def, LongSupplier clock) {
        Supplier<MapHandle> handle = () -> pins.map(pin, def.name(), shapeOf(def));
        return switch (def.type()) {
            case ARRAY -> new KernelArray(def, handle.get());
            case BLOOM_FILTER, COUNT_MIN -> new KernelSketch(def, handle.get());
            case HASH, EXPIRING_HASH -> new KernelHash(def, pins, pin, clock);
            case QUEUE -> new KernelQueue(def, handle.get());
            case PREFIX -> KernelPrefixes.open(def, pins, pin);
        };
    }

    /** The kernel's memory that the map takes when it is full. A prefix map's contents are counted as they come. */
    static long fullSize(MapDef def) {
        if (def.type() == MapType.PREFIX) {
            return KernelPrefixes.EMPTY_BYTES;
        }
        return fullSize(shapeOf(def)) + KernelHash.keyQueueOf(def).map(KernelMap::fullSize).orElse(0L);
    }

    private static long fullSize(Shape shape) {
        long entries = shape.entries();
        if (shape.type() == MapHandle.HASH) {
            long buckets = Long.highestOneBit(2 * entries - 1);
            long entry = ENTRY_OVERHEAD + padded(shape.keySize()) + padded(shape.valueSize());
            // Entries that are allocated one by one come in the sizes of the kernel's allocator.
            return entries * (shape.flags() == 0 ? entry : allocated(entry + Long.BYTES)) + buckets * BUCKET_BYTES;
        }
        return entries * (shape.type() == MapHandle.QUEUE ? shape.valueSize() : padded(shape.valueSize()));
    }

    private static long padded(int size) {
        return size + 7 & ~7;
    }

    private static long allocated(long size) {
        return size <= 96 ? 96 : size > 128 && size <= 192 ? 192 : Long.highestOneBit(2 * size - 1);
    }

    static Shape shapeOf(MapDef def) {
        boolean large = (long) def.maxEntries() * (def.keySize() + def.valueSize() + ENTRY_OVERHEAD)
            > PREALLOCATED_BYTES;
        return switch (def.type()) {
            case ARRAY -> Shape.memory(def.valueSize(), def.maxEntries());
            case BLOOM_FILTER, COUNT_MIN -> Shape.memory(KernelSketch.bytes(def), 1);
            case HASH, EXPIRING_HASH -> new Shape(MapHandle.HASH, def.keySize(), def.valueSize(), def.maxEntries(),
                large ? MapHandle.NO_PREALLOCATION : 0);
            case QUEUE -> new Shape(MapHandle.QUEUE, 0, def.valueSize(), def.maxEntries(), 0);
            case PREFIX -> Shape.table(MapHandle.ARRAY_OF_MAPS, KernelPrefixes.SLOTS);
        };
    }

    /** What the map counts for in the budget now. */
    long charged() {
        return fullSize(def);
    }

    @Override
    public final MapDef def() {
        return def;
    }

    @Override
    public int update(byte[] key, byte[] value) {
        return UNSUPPORTED;
    }

    @Override
    public int delete(byte[] key) {
        return UNSUPPORTED;
    }

    @Override
    public int add(byte[] value) {
        return UNSUPPORTED;
    }

    @Override
    public void clear() {
        drain((key, value) -> { });
    }

    @Override
    public void close() {
        handle.close();
    }

    final MapHandle handle() {
        return handle;
    }

    /** The kernel reads as many bytes as the map's size says, whatever it was given. */
    final byte[] key(byte[] key) {
        return def.requireSize("key", key, def.lookupSize());
    }

    final byte[] value(byte[] value) {
        return def.requireSize("value", value, def.valueSize());
    }
}
