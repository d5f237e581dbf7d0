package org.oko.vswitch.state;

/** How much the switch takes. */
public final class Limits {
    public static final int PROGRAM_BYTES = 16 << 20;
    public static final int BATCH_BYTES = 64 << 20;
    public static final int PREFIX_BYTES = 256 << 20;
    public static final int PROGRAMS = 4096;
    public static final int STAGES = 1024;
    public static final int RULES = 250_000;
    /** Of a label or a shared name, in characters. It keeps a program's entry in the list within one message. */
    public static final int NAME_LENGTH = 255;
    public static final int UPSTREAM_PROGRAM_RULES = 255;

    private Limits() {
    }
}
