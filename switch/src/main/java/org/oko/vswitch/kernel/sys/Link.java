package org.oko.vswitch.kernel.sys;

import java.nio.file.Path;

/** A program's place on an interface. The program stays there as long as the link lives. */
public final class Link extends Handle {
    private static final int CREATE = 28;
    private static final int UPDATE = 29;
    private static final int DETACH = 34;

    private Link(int descriptor) {
        super(descriptor);
    }

    public static Link attach(Hook hook, ProgramHandle program, String interfaceName, int interfaceIndex) {
        try (Attributes call = new Attributes()) {
            return new Link(call.ints(0, program.descriptor(), interfaceIndex, hook.attachType())
                .require(CREATE, "attach to '" + interfaceName + "' at " + hook));
        }
    }

    public static Link open(Path pin) {
        return new Link(openPinned(pin));
    }

    /** Swaps the program between two packets. False if the link has lost its interface. */
    public boolean replace(ProgramHandle program) {
        try (Attributes call = new Attributes()) {
            return call.ints(0, descriptor(), program.descriptor()).call(UPDATE) == 0;
        }
    }

    /** Takes the program off now, where closing would leave that to the kernel's leisure. */
    public void detach() {
        try (Attributes call = new Attributes()) {
            call.ints(0, descriptor()).require(DETACH, "detach a program");
        }
        close();
    }
}
