package org.oko.vswitch.kernel.sys;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A program that the kernel has verified. */
public final class ProgramHandle extends Handle {
    public static final int VERIFIER_BUDGET = 1_000_000;

    private static final int VERIFIED_WORD = 54;
    private static final int NAME_WORD = 16;
    private static final int DUPLICATE_CLOSE_ON_EXEC = 1030;
    private static final int OPEN = 13;
    private static final int LOAD = 5;
    private static final int RUN = 10;
    private static final int LOAD_TYPES = 18;
    private static final int E2BIG = 7;
    private static final int EAGAIN = 11;
    private static final int LOG_SIZE = 1 << 22;
    private static final int LOG_LINES = 4;
    /** The least type information that functions need: int, a prototype that returns it, and a static function. */
    private static final byte[] TYPES = MapHandle.ints(0x0001eb9f, 24, 0, 40, 40, 4,
        1, 1 << 24, 4, 32, 0, 13 << 24, 1, 1, 12 << 24, 2, 'f' << 8 | 'n' << 16);
    private static final int FUNCTION_TYPE = 3;

    private ProgramHandle(int descriptor) {
        super(descriptor);
    }

    /** Loads a program. If the kernel refuses it, the exception has the end of its verifier's log. */
    public static ProgramHandle load(Hook hook, String name, Code code) {
        Linker linked = new Linker(code.finish());
        int[] functions = linked.functions().flatMap(start -> IntStream.of(start, FUNCTION_TYPE)).toArray();
        try (Handle types = types(); Attributes call = new Attributes()) {
            call.ints(0, hook.programType(), linked.size()).input(8, linked.bytes()).input(16, "EPL-1.0")
                .ints(44, hook.programFlags()).name(48, name).ints(68, hook.attachType(), types.descriptor(), 8)
                .input(80, MapHandle.ints(functions)).ints(88, functions.length / 2);
            int result = call.call(LOAD);
            // A signal interrupts the verifier.
            for (int attempt = 0; result == -EAGAIN && attempt < 8; attempt++) {
                result = call.call(LOAD);
            }
            if (result >= 0) {
                return new ProgramHandle(result);
            }
            throw new KernelException("load '" + name + "' into the kernel", -result,
                result == -E2BIG ? ". It is too complex for this kernel's verifier" : explanation(call));
        }
    }

    public static ProgramHandle open(Path pin) {
        return new ProgramHandle(openPinned(pin));
    }

    /** The name of any loaded program. Nothing if it has gone, or if we may not look. */
    public static Optional<String> nameOf(int id) {
        try (Attributes call = new Attributes(); Handle program = new Handle(call.ints(0, id).call(OPEN))) {
            return program.descriptor() < 0 ? Optional.empty() : Optional.of(Native.toString(
                MapHandle.ints(Arrays.copyOfRange(program.describe(NAME_WORD + 4), NAME_WORD, NAME_WORD + 4))));
        }
    }

    /** Another handle of the same program. */
    public ProgramHandle again() {
        return new ProgramHandle(Posix.check(Posix.fcntl(descriptor(), DUPLICATE_CLOSE_ON_EXEC, 0), "keep a program"));
    }

    public int id() {
        return describe(2)[1];
    }

    /** How many instructions the verifier went through, of its {@link #VERIFIER_BUDGET}. */
    public int verifiedInstructions() {
        return describe(VERIFIED_WORD + 1)[VERIFIED_WORD];
    }

    /** Runs the program once on a frame that goes nowhere, and returns its result. */
    public int run(byte[] frame) {
        try (Attributes call = new Attributes()) {
            call.ints(0, descriptor(), 0, frame.length).input(16, frame).require(RUN, "run a frame in the kernel");
            return call.get(4);
        }
    }

    /** The same, but returns the frame as the program left it, which may have grown to the given length. */
    public byte[] transform(byte[] frame, int longest) {
        try (Attributes call = new Attributes()) {
            int room = Math.max(frame.length, longest);
            Memory changed = call.ints(0, descriptor(), 0, frame.length, room).input(16, frame).output(24, room);
            call.require(RUN, "run a frame in the kernel");
            return changed.getByteArray(0, call.get(12));
        }
    }

    /** Loads again for the log. Before Linux 6.4 a log that does not fit loses its end, which has the reason. */
    private static String explanation(Attributes call) {
        Memory log = call.ints(24, 1, LOG_SIZE).output(32, LOG_SIZE + 1L);
        new Handle(call.call(LOAD)).close();
        List<String> lines = log.getString(0).lines().toList();
        return lines.isEmpty() || !lines.getLast().startsWith("processed") ? "" : ". Its verifier says:\n"
            + String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES), lines.size()));
    }

    private static Handle types() {
        try (Attributes call = new Attributes()) {
            return new Handle(call.input(0, TYPES).ints(16, TYPES.length).require(LOAD_TYPES, "use eBPF"));
        }
    }
}
