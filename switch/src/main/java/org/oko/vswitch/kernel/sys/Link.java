package org.oko.vswitch.kernel.sys;

import com.sun.jna.Memory;
import java.nio.file.Path;
import java.util.Optional;

/** A program's place on an interface. The program stays there as long as the link lives. */
public final class Link extends Handle {
    private static final int QUERY = 16;
    private static final int CREATE = 28;
    private static final int UPDATE = 29;
    private static final int OPEN = 30;
    private static final int NEXT_ID = 31;
    private static final int DETACH = 34;
    private static final int PROGRAM_WORD = 2;
    /** The most programs that Linux takes on one side of an interface. */
    private static final int MAX_PROGRAMS = 64;

    /** The places. XDP is the driver's own and never the generic one, and at TC a new link goes before all others. */
    public enum Place {
        XDP(37, 1 << 2), INGRESS(46, 1 << 3), EGRESS(47, 1 << 3);

        private final int type;
        private final int flags;

        Place(int type, int flags) {
            this.type = type;
            this.flags = flags;
        }
    }

    private Link(int descriptor) {
        super(descriptor);
    }

    public static Link attach(Place place, ProgramHandle program, String interfaceName, int interfaceIndex) {
        try (Attributes call = new Attributes()) {
            return new Link(call.ints(0, program.descriptor(), interfaceIndex, place.type, place.flags)
                .require(CREATE, "attach to '" + interfaceName + "' at " + (place == Place.XDP ? "XDP" : "TC")));
        }
    }

    public static Link open(Path pin) {
        return new Link(openPinned(pin));
    }

    /**
     * The ids of the programs that are linked to a side of an interface. Nothing before Linux 6.6, which has no such.
     */
    public static Optional<int[]> programsAt(Place side, int interfaceIndex) {
        try (Attributes call = new Attributes()) {
            Memory ids = call.ints(0, interfaceIndex, side.type).ints(24, MAX_PROGRAMS)
                .output(16, MAX_PROGRAMS * Integer.BYTES);
            return call.call(QUERY) == 0 ? Optional.of(ids.getIntArray(0, call.get(24))) : Optional.empty();
        }
    }

    /** Detaches the links of a program, whoever holds them. */
    public static void detachAllOf(int programId) {
        try (Attributes next = new Attributes()) {
            while (next.call(NEXT_ID) == 0) {
                next.ints(0, next.get(4));
                try (Attributes open = new Attributes(); Link link = new Link(open.ints(0, next.get(0)).call(OPEN))) {
                    if (link.descriptor() >= 0 && link.describe(PROGRAM_WORD + 1)[PROGRAM_WORD] == programId) {
                        link.detach();
                    }
                }
            }
        }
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
