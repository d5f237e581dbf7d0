package org.oko.bpf.verify;

import java.util.BitSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.bpf.Alu;
import org.oko.bpf.Contents;
import org.oko.bpf.Draft;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.verify.State.Slot;

/** Checks reads and writes, and keeps track of the stack. */
final class Memory {
    private static final long NEAR = Integer.MAX_VALUE;

    private final Contents object;
    private final Context context;
    private final Arithmetic arithmetic;
    private final Proof proof;

    Memory(Contents object, Context context, Arithmetic arithmetic, Proof proof) {
        this.object = object;
        this.context = context;
        this.arithmetic = arithmetic;
        this.proof = proof;
    }

    /** The pointer in a register, which is about to be followed. */
    Value pointer(State state, int register) {
        Value value = state.read(register);
        if (!value.kind().isPointer()) {
            throw new Refusal("r" + register + " is " + value.kind().description() + ", not a pointer to memory",
                value.kind() == Kind.MAP ? "keep state in a map, not in a global variable, and reach it by a lookup"
                    : "follow only pointers to the packet, the stack, scratch memory, a map value or a constant");
        }
        if (value.nullable()) {
            throw new Refusal("r" + register + " may be null", "test the result of the lookup before you use it");
        }
        return value;
    }

    boolean inPacket(State state, Value pointer, int offset, int size) {
        if (!pointer.range().within(-NEAR, NEAR)) {
            return false;
        }
        Facts facts = state.facts();
        Linear room = Context.LENGTH.minus(pointer.form());
        return (pointer.range().lo() + offset >= 0 || facts.proves(pointer.form().plus(offset)))
            && (pointer.range().hi() + offset + size <= facts.quickLowerBound(Context.LENGTH)
                || room != null && facts.proves(room.plus(-offset - (long) size)));
    }

    /** Checks that bytes may be read as plain data. */
    void checkReadable(State state, Value pointer, int offset, int size) {
        checkBounds(state, pointer, offset, size);
        if (pointer.kind() == Kind.STACK) {
            int end = index(pointer.range().hi(), offset) + size;
            for (int at = index(pointer.range().lo(), offset); at < end; at++) {
                Slot slot = state.slot(at >> 3);
                if ((slot.readable() >> (at & 7) & 1) == 0) {
                    String where = "the stack byte at r10" + (at - Insn.STACK_SIZE);
                    throw slot.value().kind().ordinal() > Kind.SCALAR.ordinal()
                        ? new Refusal(where + " is part of a pointer", "keep pointers out of keys and values")
                        : new Refusal(where + " is read before it is set",
                            "clear the whole variable first, its padding included, with oko_zero or __builtin_memset");
                }
            }
        }
    }

    Value load(State state, Value pointer, int offset, int size) {
        boolean fixed = pointer.range().isConstant();
        if (pointer.kind() == Kind.STACK && fixed) {
            checkBounds(state, pointer, offset, size);
            int at = index(pointer.range().lo(), offset);
            Slot slot = state.slot(at >> 3);
            int skipped = (at & 7) - slot.offset();
            if (skipped == 0 && size == slot.size()) {
                return slot.value();
            }
            if (size == Long.BYTES && skipped == 0 && slot.written() == 0) {
                // The compiler moves variables in and out of the stack that are set on only some paths.
                return Value.UNUSABLE;
            }
            if (slot.value().isScalar() && skipped >= 0 && skipped + size <= slot.size()) {
                return arithmetic.truncate(skipped == 0 ? slot.value()
                    : context.scalar(slot.value().range().apply(Alu.RSH, Range.constant(skipped * 8L))), size);
            }
        }
        checkReadable(state, pointer, offset, size);
        return context.scalar(pointer.kind() == Kind.DATA ? constants(pointer.range(), offset, size)
            : Range.ofBytes(size));
    }

    /** The range of a read from constant data: exact for one place, and the hull of a small table's entries. */
    private Range constants(Range where, int offset, int size) {
        if (where.hi() - where.lo() > 256) {
            return Range.ofBytes(size);
        }
        Range range = Range.constant(object.data().read((int) where.hi() + offset, size));
        for (long at = where.lo(); at < where.hi(); at++) {
            context.spend(1);
            if ((at & ~where.unknown()) == where.ones()) {
                range = range.hull(Range.constant(object.data().read((int) at + offset, size)));
            }
        }
        return range;
    }

    void store(State state, Value pointer, int offset, int size, Value value) {
        if (pointer.kind() == Kind.PACKET || pointer.kind() == Kind.DATA) {
            throw new Refusal("it writes to " + (pointer.kind() == Kind.PACKET ? "the packet" : "a constant")
                + ", which is read-only", pointer.kind() == Kind.DATA ? "copy the bytes to a variable and change that"
                    : "oko_copy the bytes to oko_scratch, change them there, and give them to oko_rewrite");
        }
        checkBounds(state, pointer, offset, size);
        int from = index(pointer.range().lo(), offset);
        boolean fixed = pointer.kind() == Kind.STACK && pointer.range().isConstant();
        if (fixed && size == Long.BYTES && (from & 7) == 0) {
            state.setSlot(from >> 3, new Slot(0xff, 0, size, value));
            return;
        }
        if (!value.isScalar()) {
            throw new Refusal("it stores " + value.kind().description() + " as data",
                "store only numbers, and set every variable on every path");
        }
        int end = index(pointer.range().hi(), offset) + size;
        for (int at = from; pointer.kind() == Kind.STACK && at < end; at = (at | 7) + 1) {
            int count = Math.min(end, (at | 7) + 1) - at;
            int written = state.slot(at >> 3).readable() | (fixed ? (1 << count) - 1 << (at & 7) : 0);
            state.setSlot(at >> 3, fixed && count == size
                ? new Slot(written, at & 7, size, arithmetic.truncate(value, size)) : Slot.holding(written));
        }
    }

    private static int index(long pointerOffset, int offset) {
        return (int) pointerOffset + offset + Insn.STACK_SIZE;
    }

    private void checkBounds(State state, Value pointer, int offset, int size) {
        Range range = pointer.range();
        proof.touch(pointer, offset, size);
        if (pointer.kind() == Kind.PACKET) {
            if (!inPacket(state, pointer, offset, size)) {
                throw new Refusal("it reads " + span(range, offset, size) + " of a packet that may have only "
                    + state.facts().quickLowerBound(Context.LENGTH) + " bytes",
                    "return first unless offset + size <= length, with the same offset variable as the read");
            }
            return;
        }
        long start = pointer.kind() == Kind.STACK ? -Insn.STACK_SIZE : 0;
        long capacity = switch (pointer.kind()) {
            case STACK -> Insn.STACK_SIZE;
            case DATA -> object.data().bytes().length;
            case SCRATCH -> (Long.numberOfTrailingZeros(pointer.maps()) + 1) * Draft.LINE;
            default -> maps(pointer).mapToInt(MapDef::resultSize).min().orElse(0);
        };
        if (!range.within(start - offset, start + capacity - offset - size)) {
            String what = switch (pointer.kind()) {
                case STACK -> "the stack";
                case DATA -> "the constants";
                case SCRATCH -> "the scratch memory";
                default -> "a value of map " + maps(pointer).map(MapDef::name).collect(Collectors.joining(" or "));
            };
            throw new Refusal("it touches " + span(range, offset, size) + " of " + what + ", which has " + capacity
                + " bytes", range.isConstant() ? "stay within the variable, and check the map's value size"
                    : "bound the index just before the access, by a comparison or a mask");
        }
    }

    Stream<MapDef> maps(Value value) {
        return BitSet.valueOf(new long[] {value.maps()}).stream().mapToObj(object.maps()::get);
    }

    private static String span(Range range, int offset, int size) {
        String bytes = size == 1 ? "1 byte" : size + " bytes";
        if (!range.within(-NEAR, NEAR)) {
            return bytes + " at an unbounded offset";
        }
        return bytes + " at offset " + (range.lo() + offset)
            + (range.isConstant() ? "" : " to " + (range.hi() + offset));
    }
}
