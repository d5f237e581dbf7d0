package org.oko.vswitch.kernel.sys;

/** Where programs meet packets, with what differs between the two places. */
public enum Hook {
    TC(3, 46, 0, 2),
    /** Its programs take frames of several buffers, such as jumbo frames. */
    XDP(6, 37, 1 << 5, 1);

    private final int programType;
    private final int attachType;
    private final int programFlags;
    private final int drop;

    Hook(int programType, int attachType, int programFlags, int drop) {
        this.programType = programType;
        this.attachType = attachType;
        this.programFlags = programFlags;
        this.drop = drop;
    }

    /** The result that drops a packet. */
    public int drop() {
        return drop;
    }

    int programType() {
        return programType;
    }

    int attachType() {
        return attachType;
    }

    int programFlags() {
        return programFlags;
    }
}
