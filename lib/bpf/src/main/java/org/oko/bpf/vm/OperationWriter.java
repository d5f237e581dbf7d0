package org.oko.bpf.vm;

import static org.oko.bpf.Insn.R0;
import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R5;

import java.lang.invoke.VarHandle;
import java.util.BitSet;
import java.util.Locale;
import java.util.stream.IntStream;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.oko.bpf.Alu;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Cond;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.map.Bytes;
import org.oko.bpf.map.MemoryMap;
import org.oko.bpf.verify.Kind;
import org.oko.bpf.verify.Proof;

/** Writes the bytecode of single instructions. Each register is a local variable. */
final class OperationWriter implements Opcodes {
    private static final String LONG = "java/lang/Long";
    private static final String MAP = Type.getInternalName(MemoryMap.class);
    private static final String ALU = Type.getInternalName(Alu.class);
    private static final long LOW_HALF = 0xffff_ffffL;

    private final MethodVisitor method;
    private final BpfObject object;
    private final Proof proof;
    private final BitSet spills;

    OperationWriter(MethodVisitor method, BpfObject object, BitSet spills) {
        this.method = method;
        this.object = object;
        this.proof = object.proof();
        this.spills = spills;
    }

    /** Sets every register: the live ones from their fields, and the others to zero. */
    void restore(int live) {
        for (int register = 0; register < R10; register++) {
            if ((live >> register & 1) == 0) {
                method.visitInsn(LCONST_0);
            } else {
                field(Compiler.CLASS, "r" + register, "J");
            }
            set(register);
        }
    }

    void save(int live) {
        for (int register = 0; register < R10; register++) {
            if ((live >> register & 1) != 0) {
                method.visitVarInsn(ALOAD, 0);
                get(register);
                method.visitFieldInsn(PUTFIELD, Compiler.CLASS, "r" + register, "J");
            }
        }
    }

    void exit() {
        save(1 << R0);
        method.visitInsn(ICONST_M1);
        method.visitInsn(IRETURN);
    }

    void branch(Insn insn, Label target) {
        Cond cond = insn.cond();
        get(insn.dst());
        signExtendIf(insn.narrow());
        operand(insn);
        signExtendIf(insn.narrow());
        if (cond == Cond.SET) {
            method.visitInsn(LAND);
            method.visitInsn(LCONST_0);
        }
        if (cond.signed() || cond == Cond.EQ || cond == Cond.NE || cond == Cond.SET) {
            method.visitInsn(LCMP);
        } else {
            method.visitMethodInsn(INVOKESTATIC, LONG, "compareUnsigned", "(JJ)I", false);
        }
        method.visitJumpInsn(switch (cond) {
            case EQ -> IFEQ;
            case NE, SET -> IFNE;
            case GT, SGT -> IFGT;
            case GE, SGE -> IFGE;
            case LT, SLT -> IFLT;
            case LE, SLE -> IFLE;
        }, target);
    }

    void write(int pc, Insn insn) {
        switch (insn.form()) {
            case ALU -> {
                compute(insn);
                set(insn.dst());
            }
            case WIDE -> {
                method.visitLdcInsn(Machine.wide(insn, object.code().get(pc + 1)));
                set(insn.dst());
            }
            case LOAD -> {
                load(pc, insn);
                set(insn.dst());
            }
            case STORE -> store(pc, insn);
            case ATOMIC -> atomic(insn);
            default -> call(Helper.of(insn.imm()));
        }
    }

    private void compute(Insn insn) {
        Alu op = insn.alu();
        if (op == Alu.END) {
            get(insn.dst());
            if (insn.swaps()) {
                method.visitMethodInsn(INVOKESTATIC, LONG, "reverseBytes", "(J)J", false);
                method.visitLdcInsn(Long.SIZE - insn.imm());
                method.visitInsn(LUSHR);
            } else {
                mask(-1L >>> Long.SIZE - insn.imm());
            }
            return;
        }
        boolean shift = op == Alu.LSH || op == Alu.RSH || op == Alu.ARSH;
        if (op == Alu.DIV || op == Alu.MOD) {
            method.visitFieldInsn(GETSTATIC, ALU, op.name(), "L" + ALU + ";");
        }
        if (op != Alu.MOV) {
            get(insn.dst());
        }
        if (shift && insn.narrow()) {
            method.visitInsn(L2I);
        }
        if (op != Alu.NEG) {
            operand(insn);
        }
        switch (op) {
            case DIV, MOD -> method.visitMethodInsn(INVOKEVIRTUAL, ALU, insn.narrow() ? "apply32" : "apply", "(JJ)J",
                false);
            case LSH -> shift(insn, ISHL, LSHL);
            case RSH -> shift(insn, IUSHR, LUSHR);
            case ARSH -> shift(insn, ISHR, LSHR);
            default -> method.visitInsn(switch (op) {
                case ADD -> LADD;
                case SUB -> LSUB;
                case MUL -> LMUL;
                case OR -> LOR;
                case AND -> LAND;
                case XOR -> LXOR;
                case NEG -> LNEG;
                default -> NOP;
            });
        }
        if (insn.narrow()) {
            mask(LOW_HALF);
        }
    }

    private void shift(Insn insn, int narrow, int wide) {
        method.visitInsn(L2I);
        method.visitInsn(insn.narrow() ? narrow : wide);
        if (insn.narrow()) {
            method.visitInsn(I2L);
        }
    }

    private void load(int pc, Insn insn) {
        Proof.Operand pointer = proof.operand(pc, 0);
        int slot = Spills.slotOf(insn, pointer);
        if (slot >= 0 && spills.get(slot)) {
            field(Compiler.CLASS, "s" + slot, "J");
        } else if (pointer.is(Kind.DATA) && pointer.isConstant()) {
            method.visitLdcInsn(object.data().read((int) pointer.lo() + insn.offset(), insn.size()));
        } else {
            if (proof.guarded(pc)) {
                guard(insn);
            }
            place(insn, pointer);
            access(insn.size(), false);
            if (insn.size() < Long.BYTES) {
                method.visitInsn(I2L);
                mask(-1L >>> Long.SIZE - insn.size() * Byte.SIZE);
            }
        }
    }

    private void guard(Insn insn) {
        Label inside = new Label();
        method.visitVarInsn(ALOAD, 0);
        address(insn);
        method.visitLdcInsn(insn.size());
        method.visitMethodInsn(INVOKEVIRTUAL, Compiler.MACHINE, "inFrame", "(JI)Z", false);
        method.visitJumpInsn(IFNE, inside);
        method.visitInsn(LCONST_0);
        set(R0);
        exit();
        method.visitLabel(inside);
    }

    private void store(int pc, Insn insn) {
        Proof.Operand pointer = proof.operand(pc, 0);
        int slot = Spills.slotOf(insn, pointer);
        if (slot >= 0 && spills.get(slot)) {
            method.visitVarInsn(ALOAD, 0);
            operand(insn);
            method.visitFieldInsn(PUTFIELD, Compiler.CLASS, "s" + slot, "J");
            return;
        }
        place(insn, pointer);
        operand(insn);
        if (insn.size() < Long.BYTES) {
            method.visitInsn(L2I);
        }
        if (insn.size() == 2) {
            method.visitInsn(I2C);
        }
        access(insn.size(), true);
    }

    /** Pushes the handle, if the size needs one, the array and the index. */
    private void place(Insn insn, Proof.Operand pointer) {
        if (insn.size() > 1) {
            String handle = insn.size() == 2 ? "CHARS" : insn.size() == 4 ? "INTS" : "LONGS";
            method.visitFieldInsn(GETSTATIC, Type.getInternalName(Bytes.class), handle,
                Type.getDescriptor(VarHandle.class));
        }
        if (pointer.is(Kind.PACKET) || pointer.is(Kind.STACK)) {
            field(Compiler.MACHINE, pointer.is(Kind.PACKET) ? "frame" : "stack", "[B");
        } else if (pointer.is(Kind.SCRATCH)) {
            field(Compiler.MACHINE, "scratch", "[B");
        } else if (pointer.is(Kind.VALUE) && pointer.map() >= 0) {
            field(Compiler.MACHINE, "maps", "[L" + MAP + ";");
            method.visitIntInsn(BIPUSH, pointer.map());
            method.visitInsn(AALOAD);
            method.visitMethodInsn(INVOKEVIRTUAL, MAP, "values", "()[B", false);
        } else {
            method.visitVarInsn(ALOAD, 0);
            address(insn);
            method.visitMethodInsn(INVOKEVIRTUAL, Compiler.MACHINE, "region", "(J)[B", false);
        }
        get(insn.base());
        method.visitInsn(L2I);
        method.visitIntInsn(SIPUSH, insn.offset());
        method.visitInsn(IADD);
    }

    /** The handles are called from here and not through a method of ours, which HotSpot might not inline. */
    private void access(int size, boolean write) {
        if (size == 1) {
            method.visitInsn(write ? BASTORE : BALOAD);
            return;
        }
        String type = size == 2 ? "C" : size == 4 ? "I" : "J";
        method.visitMethodInsn(INVOKEVIRTUAL, Type.getInternalName(VarHandle.class), write ? "set" : "get",
            write ? "([BI" + type + ")V" : "([BI)" + type, false);
    }

    private void atomic(Insn insn) {
        method.visitVarInsn(ALOAD, 0);
        address(insn);
        get(insn.src());
        get(R0);
        method.visitIntInsn(SIPUSH, insn.imm());
        method.visitIntInsn(BIPUSH, insn.size());
        method.visitMethodInsn(INVOKEVIRTUAL, Compiler.MACHINE, "atomic", "(JJJII)J", false);
        if (insn.fetchesInto() < 0) {
            method.visitInsn(POP2);
        } else {
            set(insn.fetchesInto());
        }
    }

    private void call(Helper helper) {
        int arguments = helper == Helper.PRINTF ? R5 : helper.arguments();
        method.visitVarInsn(ALOAD, 0);
        IntStream.rangeClosed(R1, arguments).forEach(this::get);
        method.visitMethodInsn(INVOKEVIRTUAL, Compiler.MACHINE, helper.name().toLowerCase(Locale.ROOT),
            "(" + "J".repeat(arguments) + ")J", false);
        set(R0);
    }

    private void address(Insn insn) {
        get(insn.base());
        method.visitLdcInsn((long) insn.offset());
        method.visitInsn(LADD);
    }

    private void operand(Insn insn) {
        if (insn.usesSource()) {
            get(insn.src());
        } else {
            method.visitLdcInsn((long) insn.imm());
        }
    }

    private void signExtendIf(boolean narrow) {
        if (narrow) {
            method.visitInsn(L2I);
            method.visitInsn(I2L);
        }
    }

    private void mask(long bits) {
        method.visitLdcInsn(bits);
        method.visitInsn(LAND);
    }

    private void field(String owner, String name, String descriptor) {
        method.visitVarInsn(ALOAD, 0);
        method.visitFieldInsn(GETFIELD, owner, name, descriptor);
    }

    private void get(int register) {
        if (register == R10) {
            method.visitLdcInsn(Machine.STACK + Insn.STACK_SIZE);
        } else {
            method.visitVarInsn(LLOAD, 2 + 2 * register);
        }
    }

    private void set(int register) {
        method.visitVarInsn(LSTORE, 2 + 2 * register);
    }
}
