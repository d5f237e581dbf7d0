package org.oko.vswitch.kernel.sys;

import java.util.Locale;

/** Where programs meet packets, with what differs between the two places. */
public enum Hook {
    TC(3, 46, 0, 2, 26),
    /** Its programs take frames of several buffers, such as jumbo frames. */
    XDP(6, 37, 1 << 5, 1, 189);

    private final int programType;
    private final int attachType;
    private final int programFlags;
    private final int drop;
    private final int loadBytes;

    Hook(int programType, int attachType, int programFlags, int drop, int loadBytes) {
        this.programType = programType;
        this.attachType = attachType;
        this.programFlags = programFlags;
        this.drop = drop;
        this.loadBytes = loadBytes;
    }

    /** The result that drops a packet. */
    public int drop() {
        return drop;
    }

    /** The helper that copies bytes out of a packet. */
    public int loadBytes() {
        return loadBytes;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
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
