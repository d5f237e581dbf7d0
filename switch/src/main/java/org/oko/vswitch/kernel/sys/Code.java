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
    public static final int RANDOM = 7;
    public static final int PROCESSOR = 8;
    public static final int TAIL_CALL = 12;
    public static final int PUSH = 87;
    public static final int POP = 88;
    public static final int RING_OUTPUT = 130;
    public static final int FOR_EACH = 164;

    static final int CALL_FUNCTION = 1;
    static final int WIDE_FUNCTION = 4;
    static final int WIDE_MAP = 1;
    static final int WIDE_VALUE = 2;

    private final Assembler asm = new Assembler();
    private final Map<String, Label> functions = new HashMap<>();
    private final Deque<Runnable> unwritten = new ArrayDeque<>();
    private final Map<String, Label> fixed = new HashMap<>();
    private final Map<String, FixedCode.Binding> bindings;

    /** The bindings are for the {@link FixedCode}, if the program uses any. */
    public Code(Map<String, FixedCode.Binding> bindings) {
        this.bindings = bindings;
    }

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

    /** Calls a function of the {@link FixedCode}. */
    public Assembler call(String name) {
        return asm.emit(new Insn(Insn.CALL, 0, CALL_FUNCTION, 0, 0), fixed.computeIfAbsent(name, key -> asm.label()));
    }

    /** Makes a function of the {@link FixedCode} that calls no other the whole program. */
    public Code consistOf(String name) {
        asm.jump(fixed.computeIfAbsent(name, key -> asm.label()));
        return this;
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

    /** Makes the verifier forget what a register holds. Converting to our own byte order takes no machine code. */
    public Assembler hide(int register) {
        return asm.emit(new Insn(Alu.END.code() | Insn.CLASS_ALU32, register, 0, 0, Long.SIZE));
    }

    public Assembler returning(int value) {
        return asm.movImm(R0, value).exit();
    }

    List<Insn> finish() {
        while (!unwritten.isEmpty()) {
            unwritten.poll().run();
        }
        if (!fixed.isEmpty()) {
            FixedCode.append(asm, fixed, bindings);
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
