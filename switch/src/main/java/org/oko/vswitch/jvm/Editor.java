package org.oko.vswitch.jvm;

import org.oko.bpf.Draft;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.pipeline.Edits;

/** Carries out the programs' drafts on the frame at hand, and keeps what Linux still owes on that frame right. */
final class Editor {
    // In struct virtio_net_hdr, whose numbers are little-endian.
    private static final int NEEDS_CHECKSUM = 1;
    private static final int CHECKSUM_START = 6;
    private static final int TCP_CHECKSUM = 16;
    private static final int UDP_CHECKSUM = 6;

    private final Edits edits = new Edits();
    private final Headers headers = new Headers();
    private long editsTaken;
    private long answersTaken;

    void clear() {
        edits.clear();
    }

    /** Returns whether the frame has changed. It is then a view of our copy. */
    boolean take(Draft draft, Frame frame) {
        boolean offloaded = draft.editSize() > 0 && !draft.replaces() && frame.hasOffloadHeader();
        int field = offloaded ? unfinishedChecksum(frame) : 0;
        int addresses = headers.sourceOffset() - frame.offset();
        int withoutAddresses = field == 0 ? 0 : Bytes.u16(frame.data(), frame.offset() + field) + 0xffff
            - sumOfAddresses(frame.data(), frame.offset() + addresses);
        answersTaken += draft.answerSize() > 0 ? 1 : 0;
        if (!edits.take(draft, frame.data(), frame.offset(), frame.length())) {
            return false;
        }
        editsTaken++;
        if (offloaded) {
            System.arraycopy(frame.data(), frame.offset() - Frame.OFFLOAD_HEADER, edits.frame(),
                Edits.START - Frame.OFFLOAD_HEADER, Frame.OFFLOAD_HEADER);
        }
        if (field != 0) {
            Bytes.put16(edits.frame(), Edits.START + field,
                fold(withoutAddresses + sumOfAddresses(edits.frame(), Edits.START + addresses)));
        }
        frame.set(frame.inPort(), edits.frame(), Edits.START, edits.frameLength(), offloaded);
        return true;
    }

    /** How many changes there have been, of all packets. */
    long edits() {
        return editsTaken;
    }

    long answers() {
        return answersTaken;
    }

    /** Makes the answer the packet, which further programs may change and answer in turn. */
    void replaceByAnswer(Frame frame) {
        edits.replaceByAnswer();
        frame.set(frame.inPort(), edits.frame(), Edits.START, edits.frameLength(), false);
    }

    void dropAnswer() {
        edits.dropAnswer();
    }

    /** Makes the frame its answer, if it has one. */
    boolean turnToAnswer(Frame frame) {
        if (edits.answerLength() == 0) {
            return false;
        }
        frame.set(frame.inPort(), edits.answer(), 0, edits.answerLength(), false);
        return true;
    }

    /** The offset of a checksum that as yet covers only the addresses, the protocol and the length, or 0. */
    private int unfinishedChecksum(Frame frame) {
        byte[] data = frame.data();
        int offload = frame.offset() - Frame.OFFLOAD_HEADER;
        if ((data[offload] & NEEDS_CHECKSUM) == 0) {
            return 0;
        }
        int start = Character.reverseBytes((char) Bytes.u16(data, offload + CHECKSUM_START));
        headers.parse(data, frame.offset(), frame.length());
        // In a tunnel's packet it is the inner checksum that is unfinished.
        if (headers.transportOffset() != frame.offset() + start || !headers.isTcp() && !headers.isUdp()) {
            return 0;
        }
        return start + (headers.isTcp() ? TCP_CHECKSUM : UDP_CHECKSUM);
    }

    private int sumOfAddresses(byte[] data, int start) {
        int sum = 0;
        for (int at = 0; at < 2 * headers.addressLength(); at += Short.BYTES) {
            sum += Bytes.u16(data, start + at);
        }
        return fold(sum);
    }

    private static int fold(int sum) {
        return sum == 0 ? 0 : (sum - 1) % 0xffff + 1;
    }
}
