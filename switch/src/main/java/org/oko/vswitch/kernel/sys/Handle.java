package org.oko.vswitch.kernel.sys;

import com.sun.jna.Memory;
import java.nio.file.Path;

/** A descriptor of a map, program or link. The object lives while a descriptor, a pin or a program refers to it. */
public class Handle implements AutoCloseable {
    private static final int PIN = 6;
    private static final int GET = 7;
    private static final int GET_INFO = 15;

    private int descriptor;

    Handle(int descriptor) {
        this.descriptor = descriptor;
    }

    static int openPinned(Path path) {
        try (Attributes call = new Attributes()) {
            return call.input(0, path.toString()).require(GET, "open " + path);
        }
    }

    public final int descriptor() {
        return descriptor;
    }

    public final void pin(Path path) {
        try (Attributes call = new Attributes()) {
            call.input(0, path.toString()).ints(8, descriptor).require(PIN, "pin " + path);
        }
    }

    /** The first words of the kernel's description of the object. */
    final int[] describe(int words) {
        try (Attributes call = new Attributes()) {
            Memory info = call.ints(0, descriptor, words * Integer.BYTES).output(8, (long) words * Integer.BYTES);
            call.require(GET_INFO, "describe a BPF object");
            return info.getIntArray(0, words);
        }
    }

    @Override
    public void close() {
        if (descriptor >= 0) {
            Posix.close(descriptor);
            descriptor = -1;
        }
    }
}
