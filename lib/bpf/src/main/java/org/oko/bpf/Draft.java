package org.oko.bpf;

/**
 * A program's scratch memory, and which parts of it the last run asked the switch to send. The switch does so only if
 * that run matched.
 */
public final class Draft {
    /** The most scratch memory that a program can ask for. */
    public static final int MAX_SCRATCH = 4096;
    /** Scratch memory comes in multiples of this. */
    public static final int LINE = MAX_SCRATCH / Long.SIZE;
    /** The most bytes in an answer, a replacement or a rewritten start. */
    public static final int MAX_SENT = 2048;
    /** A shorter answer or replacement is padded with zeros, as Ethernet would. */
    public static final int MIN_FRAME = 60;
    /** Programs copy from this much of a frame. */
    public static final int COPY_REACH = 0xffff;

    private final byte[] memory = new byte[MAX_SCRATCH];
    private int answerStart;
    private int answerSize;
    private int editStart;
    private int editSize;
    private boolean replaces;

    /** How much memory a program gets that asks for this size. */
    public static int granted(long size) {
        return (int) Math.ceilDiv(size, LINE) * LINE;
    }

    public void clear() {
        answerSize = 0;
        editSize = 0;
    }

    public void answer(int start, int size) {
        answerStart = start;
        answerSize = size;
    }

    public void edit(int start, int size, boolean whole) {
        editStart = start;
        editSize = size;
        replaces = whole;
    }

    public byte[] memory() {
        return memory;
    }

    public int answerStart() {
        return answerStart;
    }

    /** 0 for no answer. */
    public int answerSize() {
        return answerSize;
    }

    public int editStart() {
        return editStart;
    }

    /** 0 if the packet stays as it is. */
    public int editSize() {
        return editSize;
    }

    /** Whether the edit is the whole new frame, and not only its start. */
    public boolean replaces() {
        return replaces;
    }
}
