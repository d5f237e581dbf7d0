package org.oko.vswitch.kernel.sys;

import static org.oko.bpf.Insn.R0;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.Cond;
import org.oko.bpf.Insn;
import org.oko.bpf.Label;

/** A kernel program being written: an assembler, with Linux's helpers, references to maps, and functions. */
public final class Code {
    public static final int LOOKUP = 1;
    public static final int UPDATE = 2;
    public static final int DELETE = 3;
    public static final int MONOTONIC_TIME = 5;
    public static final int PROCESSOR = 8;
    public static final int TAIL_CALL = 12;
    public static final int CLONE_REDIRECT = 13;
    public static final int VLAN_PUSH = 18;
    public static final int VLAN_POP = 19;
    public static final int REDIRECT = 23;
    public static final int REDIRECT_MAP = 51;
    public static final int PUSH = 87;
    public static final int RING_OUTPUT = 130;
    public static final int FOR_EACH = 164;
    public static final int XDP_LENGTH = 188;
    /** The flag of {@link #REDIRECT_MAP} that sends a copy to every device in the map. */
    public static final int BROADCAST = 1 << 3;

    static final int CALL_FUNCTION = 1;
    static final int WIDE_FUNCTION = 4;

    private static final int WIDE_MAP = 1;
    private static final int WIDE_VALUE = 2;

    private final Assembler asm = new Assembler();
    private final Map<String, Label> functions = new HashMap<>();
    private final Deque<Runnable> unwritten = new ArrayDeque<>();

    public Assembler asm() {
        return asm;
    }

    public Assembler helper(int id) {
        return asm.emit(new Insn(Insn.CALL, 0, 0, 0, id));
    }

    public Assembler map(int register, MapHandle map) {
        return asm.wide(register, WIDE_MAP, map.descriptor());
    }

    /** Loads an address in the only value of an array. */
    public Assembler address(int register, MapHandle array, int offset) {
        return asm.wide(register, WIDE_VALUE, array.descriptor() | (long) offset << 32);
    }

    /** Calls a function. Its body is written once for each name, after the main program. */
    public Assembler call(String name, Runnable body) {
        return asm.emit(new Insn(Insn.CALL, 0, CALL_FUNCTION, 0, 0), function(name, body));
    }

    /** Loads the address of a function, for a helper to call. */
    public Assembler callback(int register, String name, Runnable body) {
        return asm.emit(new Insn(Insn.WIDE, register, WIDE_FUNCTION, 0, 0), function(name, body))
            .emit(new Insn(0, 0, 0, 0, 0));
    }

    /** Writes code that runs only if the register compares so with the immediate. */
    public Assembler when(Cond cond, int register, int imm, Runnable body) {
        Label after = asm.label();
        asm.jumpIfImm(cond.negate(), register, imm, after);
        body.run();
        return asm.bind(after);
    }

    /** Sets a register to an address that lies at a distance from another. */
    public Assembler point(int register, int base, int offset) {
        return asm.mov(register, base).aluImm(Alu.ADD, register, offset);
    }

    public Assembler returning(int value) {
        return asm.movImm(R0, value).exit();
    }

    List<Insn> finish() {
        while (!unwritten.isEmpty()) {
            unwritten.poll().run();
        }
        return asm.codeWithLongJumps();
    }

    private Label function(String name, Runnable body) {
        return functions.computeIfAbsent(name, key -> {
            Label start = asm.label();
            unwritten.add(() -> {
                asm.bind(start);
                body.run();
            });
            return start;
        });
    }
}
