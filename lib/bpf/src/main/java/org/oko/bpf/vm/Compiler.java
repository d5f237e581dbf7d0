package org.oko.bpf.vm;

import static org.oko.bpf.Insn.R1;
import static org.oko.bpf.Insn.R10;
import static org.oko.bpf.Insn.R2;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.oko.bpf.BpfException;
import org.oko.bpf.BpfMap;
import org.oko.bpf.BpfObject;

/**
 * Compiles a program to a subclass of {@link Machine}. HotSpot never compiles a method of 8000 bytes or more, so the
 * code is cut into parts. Each takes the instruction to start at and returns the one to go on with, or -1; between
 * parts the live registers rest in fields.
 */
public final class Compiler {
    static final String CLASS = "org/oko/bpf/vm/Compiled";
    static final String MACHINE = Type.getInternalName(Machine.class);
    /** HotSpot's limit, less room for the code that starts and ends a part. */
    static final int PART_BYTES = 6500;

    private static final int CACHED_CLASSES = 128;
    private static final MethodType CONSTRUCTOR =
        MethodType.methodType(void.class, BpfObject.class, List.class, LongSupplier.class);
    /** Instances of one program share a class, so it is verified once and HotSpot compiles it once. */
    private static final Map<String, Class<?>> CLASSES = new LinkedHashMap<>();

    private Compiler() {
    }

    public static Machine instantiate(BpfObject object, List<BpfMap> maps, LongSupplier clock) {
        try {
            return (Machine) classOf(object).getDeclaredConstructor(CONSTRUCTOR.parameterArray())
                .newInstance(object, maps, clock);
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof BpfException cause) {
                throw cause;
            }
            throw new IllegalStateException("cannot load the compiled program", e);
        }
    }

    private static Class<?> classOf(BpfObject object) throws IllegalAccessException {
        String hash = object.hash();
        synchronized (CLASSES) {
            Class<?> compiled = CLASSES.remove(hash);
            if (compiled == null) {
                compiled = MethodHandles.lookup().defineHiddenClass(compile(object), true).lookupClass();
            }
            CLASSES.put(hash, compiled);
            if (CLASSES.size() > CACHED_CLASSES) {
                CLASSES.remove(CLASSES.keySet().iterator().next());
            }
            return compiled;
        }
    }

    static byte[] compile(BpfObject object) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(Opcodes.V21, Opcodes.ACC_FINAL | Opcodes.ACC_SUPER, CLASS, null, MACHINE, null);
        BitSet spills = Spills.find(object);
        IntStream.range(0, R10).forEach(register -> writer.visitField(0, "r" + register, "J", null, null));
        spills.stream().forEach(slot -> writer.visitField(0, "s" + slot, "J", null, null));
        constructor(writer);
        List<Integer> starts = PartWriter.cut(object);
        for (int part = 0; part + 1 < starts.size(); part++) {
            new PartWriter(writer.visitMethod(0, "part" + part, "(I)I", null, null), object, spills,
                starts.get(part), starts.get(part + 1)).write();
        }
        execute(writer, object.proof().entry(), starts);
        return writer.toByteArray();
    }

    private static void constructor(ClassWriter writer) {
        MethodVisitor method = writer.visitMethod(0, "<init>", CONSTRUCTOR.descriptorString(), null, null);
        for (int local = 0; local <= CONSTRUCTOR.parameterCount(); local++) {
            method.visitVarInsn(Opcodes.ALOAD, local);
        }
        method.visitMethodInsn(Opcodes.INVOKESPECIAL, MACHINE, "<init>", CONSTRUCTOR.descriptorString(), false);
        method.visitInsn(Opcodes.RETURN);
        method.visitMaxs(0, 0);
    }

    private static void execute(ClassWriter writer, int entry, List<Integer> starts) {
        MethodVisitor method = writer.visitMethod(0, "execute", "(JJ)J", null, null);
        for (int register = R1; register <= R2; register++) {
            method.visitVarInsn(Opcodes.ALOAD, 0);
            method.visitVarInsn(Opcodes.LLOAD, 2 * register - 1);
            method.visitFieldInsn(Opcodes.PUTFIELD, CLASS, "r" + register, "J");
        }
        int next = 5;
        Label again = new Label();
        Label done = new Label();
        method.visitLdcInsn(entry);
        method.visitVarInsn(Opcodes.ISTORE, next);
        method.visitLabel(again);
        for (int part = 0; part + 1 < starts.size(); part++) {
            Label later = new Label();
            method.visitVarInsn(Opcodes.ILOAD, next);
            method.visitLdcInsn(starts.get(part + 1));
            method.visitJumpInsn(Opcodes.IF_ICMPGE, later);
            method.visitVarInsn(Opcodes.ALOAD, 0);
            method.visitVarInsn(Opcodes.ILOAD, next);
            method.visitMethodInsn(Opcodes.INVOKEVIRTUAL, CLASS, "part" + part, "(I)I", false);
            method.visitInsn(Opcodes.DUP);
            method.visitVarInsn(Opcodes.ISTORE, next);
            method.visitJumpInsn(Opcodes.IFGE, again);
            method.visitJumpInsn(Opcodes.GOTO, done);
            method.visitLabel(later);
        }
        method.visitLabel(done);
        method.visitVarInsn(Opcodes.ALOAD, 0);
        method.visitFieldInsn(Opcodes.GETFIELD, CLASS, "r0", "J");
        method.visitInsn(Opcodes.LRETURN);
        method.visitMaxs(0, 0);
    }
}
