package org.oko.pipeline;

import java.util.Arrays;
import org.oko.bpf.Draft;

/** What the programs that matched have made of one packet: its answer, and the packet as it goes on. */
public final class Edits {
    /** Where the changed frame starts in {@link #frame}. The bytes before it are the caller's. */
    public static final int START = 16;

    private static final int ETHER_TYPE = 12;

    private final byte[] answer = new byte[Draft.MAX_SENT];
    private byte[] frame = new byte[START + Draft.MAX_SENT];
    private int answerLength;
    private int frameLength;

    /** Starts on the next packet. */
    public void clear() {
        answerLength = 0;
        frameLength = 0;
    }

    /** Carries out a draft on the packet as it is now, without writing to that. Returns whether the packet changed. */
    public boolean take(Draft draft, byte[] packet, int offset, int length) {
        if (draft.answerSize() > 0) {
            answerLength = padded(draft, draft.answerStart(), draft.answerSize(), answer, 0);
        }
        if (draft.editSize() == 0) {
            return false;
        }
        if (draft.replaces()) {
            frameLength = padded(draft, draft.editStart(), draft.editSize(), frame, START);
            return true;
        }
        if (frame.length < START + length) {
            frame = new byte[START + 2 * Integer.highestOneBit(length)];
        }
        System.arraycopy(packet, offset, frame, START, length);
        frameLength = length;
        // Linux keeps the first EtherType apart from the frame, where a program cannot change it.
        int size = Math.min(draft.editSize(), length);
        int after = Math.min(size, ETHER_TYPE + Short.BYTES);
        System.arraycopy(draft.memory(), draft.editStart(), frame, START, Math.min(size, ETHER_TYPE));
        System.arraycopy(draft.memory(), draft.editStart() + after, frame, START + after, size - after);
        return true;
    }

    /** Makes the answer the changed packet, which then has none. */
    public void replaceByAnswer() {
        System.arraycopy(answer, 0, frame, START, answerLength);
        frameLength = answerLength;
        dropAnswer();
    }

    public void dropAnswer() {
        answerLength = 0;
    }

    private static int padded(Draft draft, int start, int size, byte[] to, int offset) {
        int length = Math.max(size, Draft.MIN_FRAME);
        System.arraycopy(draft.memory(), start, to, offset, size);
        Arrays.fill(to, offset + size, offset + length, (byte) 0);
        return length;
    }

    public byte[] answer() {
        return answer;
    }

    /** 0 if no program has answered. */
    public int answerLength() {
        return answerLength;
    }

    public byte[] frame() {
        return frame;
    }

    /** 0 if no program has changed the packet. */
    public int frameLength() {
        return frameLength;
    }
}
