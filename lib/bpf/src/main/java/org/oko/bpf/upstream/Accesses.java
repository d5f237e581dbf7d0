package org.oko.bpf.upstream;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R2;
import static org.oko.bpf.Insn.R3;

import java.util.function.ToLongFunction;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.upstream.Image.Definition;

/** Upstream's checks of loads, stores and the arguments of helpers. */
final class Accesses {
    private static final int MEMORY = Belief.PACKET | Belief.VALUE | Belief.STACK;
    private static final int SMALLEST_HASHED = 8;
    private static final String PACKET_CURE = "check the length first, and mask a variable offset with a constant; "
        + "compiling for the upstream target does both";
    private static final String VALUE_CURE = "stay within the value, with constant indexes, and make maps global";
    private static final String UNSET_CURE = "clear the whole variable first, its padding included";

    private Accesses() {
    }

    static void load(Walk walk, Insn insn) {
        Belief pointer = walk.read(insn.src());
        check(walk, pointer, insn);
        int at = Insn.STACK_SIZE + insn.offset();
        if (pointer.type() == Belief.STACK && walk.firstUnset(at) < at + insn.size()) {
            throw Rejection.at(walk.pc, "reading uninitialized stack byte", UNSET_CURE);
        }
        walk.registers[insn.dst()] = pointer.type() == Belief.STACK && insn.size() == Long.BYTES ? walk.spillAt(at)
            : walk.registers[insn.dst()].as(Belief.NUMBER).between(Belief.LOWEST, Belief.HIGHEST);
    }

    /** Even a store of an immediate reads its source register, and a stack pointer's own offset is ignored. */
    static void store(Walk walk, Insn insn) {
        Belief pointer = walk.read(insn.dst());
        Belief value = walk.read(insn.src());
        if (pointer.type() == Belief.PACKET) {
            throw Rejection.at(walk.pc, "forbidden write to packet", "copy the bytes to a variable and change that");
        }
        check(walk, pointer, insn);
        if (pointer.type() == Belief.STACK) {
            walk.write(Insn.STACK_SIZE + insn.offset(), insn.size(), value);
        }
    }

    private static void check(Walk walk, Belief pointer, Insn insn) {
        if (pointer.type() == Belief.STACK) {
            if (insn.offset() >= 0 || insn.offset() < -Insn.STACK_SIZE) {
                throw Rejection.at(walk.pc, "invalid stack access", "use at most 512 bytes, with constant indexes");
            }
        } else {
            checkRange(walk, pointer, insn.offset(), insn.size());
        }
    }

    private static void checkRange(Walk walk, Belief pointer, int offset, long size) {
        boolean before = pointer.min() + offset < 0;
        long end = pointer.max() + offset + size;
        Definition map = pointer.map();
        if (pointer.type() == Belief.PACKET) {
            if (before || Belief.above(end, walk.packetRange)) {
                throw Rejection.at(walk.pc, "invalid access to packet", PACKET_CURE);
            }
        } else if (pointer.type() != Belief.VALUE) {
            throw Rejection.at(walk.pc, "invalid memory access", "test the very register that a lookup returned for "
                + "null, compile with -O2, and use no global variables or constant tables");
        } else if (pointer.max() == Belief.HIGHEST) {
            throw Rejection.at(walk.pc, "unbounded access to map value", VALUE_CURE);
        } else if (map == null || before || Belief.above(end, map.valueSize())) {
            throw Rejection.at(walk.pc, "invalid access to map value", VALUE_CURE);
        }
    }

    static void call(Walk walk, Helper helper) {
        switch (helper) {
            case LOOKUP -> mapArgument(walk, helper, R2, MEMORY | Belief.NUMBER, Definition::keySize);
            case UPDATE -> {
                mapArgument(walk, helper, R2, MEMORY, Definition::keySize);
                mapArgument(walk, helper, R3, MEMORY, Definition::valueSize);
            }
            case DELETE -> mapArgument(walk, helper, R2, MEMORY, Definition::keySize);
            case ADD -> mapArgument(walk, helper, R2, MEMORY, Definition::valueSize);
            case HASH -> hashArguments(walk);
            default -> {
                // Nothing is checked, not even printf's format.
            }
        }
        walk.registers[R0] = helper == Helper.LOOKUP
            ? new Belief(Belief.VALUE | Belief.NULL, walk.registers[R1].map(), 0, 0)
            : Belief.ANY_NUMBER.as(helper == Helper.PRINTF ? Belief.UNSET : Belief.NUMBER);
    }

    private static void mapArgument(Walk walk, Helper helper, int register, int types,
            ToLongFunction<Definition> size) {
        Belief pointer = pointerArgument(walk, helper, register, types);
        Definition map = walk.registers[R1].map();
        if (map == null) {
            throw Rejection.at(walk.pc, "R1 should point to map", "make the map a global that is not const");
        }
        checkArgument(walk, pointer, register, size.applyAsLong(map));
    }

    private static void hashArguments(Walk walk) {
        Belief pointer = pointerArgument(walk, Helper.HASH, R1, MEMORY);
        Belief size = walk.registers[R2];
        if (size.type() == Belief.IMMEDIATE && size.min() == size.max() && Belief.above(SMALLEST_HASHED, size.max())) {
            throw Rejection.at(walk.pc, "incorrect argument for func 6 arg 2", "hash at least 8 bytes");
        }
        checkArgument(walk, pointer, R1, size.min() & 0xffff_ffffL);
        checkType(walk, Helper.HASH, R2, Belief.IMMEDIATE);
    }

    private static Belief pointerArgument(Walk walk, Helper helper, int register, int types) {
        checkType(walk, helper, register, types);
        if (!walk.registers[register].isPointer()) {
            throw new Rejection(walk.pc, "incorrect argument size for func %d arg %d at PC %d (expected pointer, got "
                .formatted(helper.id(), register, walk.pc) + "value)", "pass the address of a variable");
        }
        return walk.registers[register];
    }

    private static void checkType(Walk walk, Helper helper, int register, int types) {
        int type = walk.registers[register].type();
        if ((type & ~types) != 0) {
            throw new Rejection(walk.pc, "incorrect argument type for func %d arg %d at PC %d (expected %d, got %d)"
                .formatted(helper.id(), register, walk.pc, types, type),
                "pass the addresses of variables and a constant size, and inline your own functions");
        }
    }

    private static void checkArgument(Walk walk, Belief pointer, int register, long size) {
        if (pointer.type() != Belief.STACK) {
            checkRange(walk, pointer, 0, size);
            return;
        }
        if (pointer.min() < -Insn.STACK_SIZE || pointer.min() + size > 0) {
            throw new Rejection(walk.pc, "invalid access to stack at PC " + walk.pc + ", arg " + register,
                "pass a variable that is as large as the map's key or value");
        }
        int at = Insn.STACK_SIZE + (int) pointer.min();
        if (walk.firstUnset(at) < at + size) {
            throw Rejection.at(walk.pc, "reading uninitialized stack byte " + walk.firstUnset(at), UNSET_CURE);
        }
    }
}
