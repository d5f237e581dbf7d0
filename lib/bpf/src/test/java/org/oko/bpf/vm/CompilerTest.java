package org.oko.bpf.vm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Program;
import org.oko.bpf.Samples;
import org.oko.bpf.random.RandomPrograms;

class CompilerTest {
    @Test
    void noMethodIsTooLargeForHotSpotToCompile() {
        List<Integer> sizes = new ArrayList<>();
        for (int seed = 0; seed < 4; seed++) {
            BpfObject object = RandomPrograms.generate(new Random(seed), RandomPrograms.everyMapType(), 600, 0);
            new ClassReader(Compiler.compile(object)).accept(new Measurer(sizes), 0);
        }
        assertThat(sizes).allMatch(size -> size < 8000).filteredOn(size -> size > 2000).hasSizeGreaterThan(8);
    }

    @Test
    void aRunAllocatesNothing() {
        BpfObject object = BpfObject.parse(Samples.recorded("vector_prog.o"));
        Program program = Program.compile(object, Program.createMaps(object, () -> 0), () -> 0);
        var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        byte[] frame = new byte[64];
        IntStream.range(0, 1000).forEach(run -> program.run(frame, 0, frame.length));
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int run = 0; run < 200_000; run++) {
            program.run(frame, 0, frame.length);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(200_000);
    }

    private static final class Measurer extends ClassVisitor {
        private final List<Integer> sizes;

        Measurer(List<Integer> sizes) {
            super(Opcodes.ASM9, new ClassWriter(0));
            this.sizes = sizes;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
            return new MethodVisitor(Opcodes.ASM9, super.visitMethod(access, name, type, signature, thrown)) {
                @Override
                public void visitMaxs(int stack, int locals) {
                    Label end = new Label();
                    visitLabel(end);
                    sizes.add(end.getOffset());
                }
            };
        }
    }
}
