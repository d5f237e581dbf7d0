package org.oko.bpf.vm;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Draft;
import org.oko.bpf.Insn;
import org.oko.bpf.map.Bytes;
import org.oko.bpf.map.Lookup3;
import org.oko.bpf.map.MemoryMap;

/**
 * The memory and the helpers of a running program. An address is a region number, shifted up, plus an index into that
 * region's array. The verifier has proved each access in bounds, and the JVM checks the array's bounds again.
 */
public abstract class Machine {
    static final int REGION_SHIFT = 40;
    static final long PACKET = 1L << REGION_SHIFT;
    static final long STACK = 2L << REGION_SHIFT;
    static final long DATA = 3L << REGION_SHIFT;
    static final long SCRATCH = 4L << REGION_SHIFT;
    static final int FIRST_MAP = 5;

    final byte[] stack = new byte[Insn.STACK_SIZE];
    final Draft draft = new Draft();
    final byte[] scratch = draft.memory();
    final byte[] data;
    final MemoryMap[] maps;
    byte[] frame = {};
    int frameStart;
    int frameEnd;

    private final BpfObject object;
    private final List<BpfMap> bound;
    private final LongSupplier clock;
    private long metadata;
    private @Nullable Consumer<String> printer;

    Machine(BpfObject object, List<BpfMap> maps, LongSupplier clock) {
        this.object = object;
        this.clock = clock;
        this.data = object.data().bytes();
        if (maps.size() != object.maps().size()) {
            throw new BpfException("the program has " + object.maps().size() + " maps, not " + maps.size());
        }
        bound = List.copyOf(maps);
        this.maps = new MemoryMap[maps.size()];
        for (int id = 0; id < this.maps.length; id++) {
            if (!(maps.get(id) instanceof BpfMap.InMemory map) || !map.def().sameShape(object.maps().get(id))) {
                throw new BpfException("map '" + object.maps().get(id).name() + "' is bound to one of another type "
                    + "or size");
            }
            this.maps[id] = map.memory();
        }
    }

    /** The value of a 64-bit immediate. A map is the address of its values. */
    static long wide(Insn insn, Insn second) {
        return switch (insn.src()) {
            case Insn.WIDE_MAP -> (long) (FIRST_MAP + insn.imm()) << REGION_SHIFT;
            case Insn.WIDE_DATA -> DATA + insn.imm();
            default -> insn.wide(second);
        };
    }

    /** Runs the program with these values in r1 and r2. */
    abstract long execute(long packet, long length);

    public final long run(byte[] bytes, int offset, int length, long packetMetadata) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        int shown = Math.min(length, BpfObject.MAX_FRAME);
        frame = bytes;
        frameStart = offset;
        frameEnd = offset + shown;
        metadata = packetMetadata;
        draft.clear();
        return execute(PACKET + offset, shown);
    }

    public final Draft draft() {
        return draft;
    }

    public final List<BpfMap> maps() {
        return bound;
    }

    public final BpfMap map(String name) {
        return bound.get(object.mapId(name));
    }

    public final void onPrint(Consumer<String> newPrinter) {
        printer = newPrinter;
    }

    final byte[] region(long address) {
        int region = (int) (address >>> REGION_SHIFT);
        return switch (region) {
            case 1 -> frame;
            case 2 -> stack;
            case 3 -> data;
            case 4 -> scratch;
            default -> maps[region - FIRST_MAP].values();
        };
    }

    final boolean inFrame(long address, int size) {
        return address >= PACKET + frameStart && address <= PACKET + frameEnd - size;
    }

    final long atomic(long address, long operand, long expected, int operation, int size) {
        byte[] bytes = region(address);
        long old = Bytes.get(bytes, (int) address, size);
        long value = switch (operation & ~Insn.ATOMIC_FETCH) {
            case 0x00 -> old + operand;
            case 0x40 -> old | operand;
            case 0x50 -> old & operand;
            case 0xa0 -> old ^ operand;
            case 0xe0 -> operand;
            default -> old == (size == Long.BYTES ? expected : expected & 0xffff_ffffL) ? operand : old;
        };
        Bytes.set(bytes, (int) address, size, value);
        return old;
    }

    final long lookup(long map, long key) {
        int at = mapAt(map).find(region(key), (int) key);
        return at < 0 ? 0 : map + at;
    }

    final long update(long map, long key, long value) {
        return mapAt(map).put(region(key), (int) key, region(value), (int) value);
    }

    final long delete(long map, long key) {
        return mapAt(map).remove(region(key), (int) key);
    }

    final long add(long map, long value) {
        return mapAt(map).append(region(value), (int) value);
    }

    final long time() {
        return clock.getAsLong();
    }

    final long hash(long address, long size) {
        return Lookup3.hash(region(address), (int) address, (int) size) & 0xffff_ffffL;
    }

    final long printf(long format, long first, long second, long third, long fourth) {
        Consumer<String> out = printer;
        if (out != null) {
            out.accept(Printf.format(region(format), (int) format, first, second, third, fourth));
        }
        return 0;
    }

    final long scratch(long size) {
        Arrays.fill(scratch, 0, Draft.granted(size), (byte) 0);
        return SCRATCH;
    }

    final long copy(long to, long offset, long count) {
        if (offset < 0 || offset > Math.min(frameEnd - frameStart, Draft.COPY_REACH) - count) {
            return -1;
        }
        System.arraycopy(frame, frameStart + (int) offset, scratch, (int) to, (int) count);
        return 0;
    }

    final long sum(long address, long count, long seed) {
        long sum = seed & 0xffff_ffffL;
        int start = (int) address;
        int whole = (int) count & -Integer.BYTES;
        for (int at = 0; at < whole; at += Integer.BYTES) {
            sum += Bytes.get(scratch, start + at, Integer.BYTES);
        }
        for (int at = whole; at < count; at++) {
            sum += (scratch[start + at] & 0xffL) << (at - whole) * Byte.SIZE;
        }
        return sum == 0 ? 0 : (sum - 1) % 0xffff + 1;
    }

    final long siphash(long key, long address, long size) {
        return SipHash.hash(region(key), (int) key, region(address), (int) address, (int) size);
    }

    final long random() {
        return ThreadLocalRandom.current().nextInt() & 0xffff_ffffL;
    }

    final long answer(long address, long size) {
        draft.answer((int) address, (int) size);
        return 0;
    }

    final long rewrite(long address, long size) {
        draft.edit((int) address, (int) size, false);
        return 0;
    }

    final long replace(long address, long size) {
        draft.edit((int) address, (int) size, true);
        return 0;
    }

    final long metadata() {
        return metadata;
    }

    private MemoryMap mapAt(long map) {
        return maps[(int) (map >>> REGION_SHIFT) - FIRST_MAP];
    }
}
