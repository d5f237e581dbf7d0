package org.oko.compiler.core.direct;

import org.oko.bpf.Insn;

/** What the registers and the stack hold. R0, R3 and R4 are scratch; once the options are walked, R2 and R5 too. */
final class Registers {
    static final int FRAME = Insn.R1;
    static final int LENGTH = Insn.R2;
    /** The offset in the frame of the header being read, and later that of {@link #OPTIONS}. */
    static final int OFFSET = Insn.R5;
    static final int IP = Insn.R6;
    static final int TCP = Insn.R7;
    /** Points behind the last option of variable size. Before there is one, {@link #TCP} serves. */
    static final int OPTIONS = Insn.R8;
    /** The bytes from {@link #OFFSET} to the end of the TCP header. */
    static final int LEFT = Insn.R9;
    static final int STACK = Insn.R10;

    static final int PAYLOAD_SLOT = -8;
    static final int MULTIPLE_SLOT = -16;
    /** The first of the slots for option values, which go down from here. */
    static final int OPTION_SLOTS = -24;

    private Registers() {
    }
}
