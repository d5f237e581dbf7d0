package org.oko.packet.mend;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.oko.packet.CaptureReader;

/**
 * A capture's frames as they were on the wire, as far as the chosen {@link Mending}s go. It reads ahead, and holds at
 * most about 100 MB. For one thread at a time.
 */
public final class MendedCapture {
    private static final Reason[] REASONS = Reason.values();
    private static final int MENDED = Arrays.stream(REASONS).filter(reason -> reason.action() == Reason.Action.MENDED)
        .mapToInt(Reason::bit).sum();

    private final CaptureReader reader;
    private final boolean skipsCopies;
    private final boolean findsCopies;
    private final Lengths lengths = new Lengths();
    private final Copies copies = new Copies();
    private final Vlans vlans = new Vlans();
    private final Window window;
    private final long[] counts = new long[REASONS.length];
    private Frame frame = new Frame();
    private long frames;
    private long skipped;
    private long mended;
    private boolean ended;
    // All zeros from paddedUsed on.
    private byte[] padded = new byte[0];
    private int paddedUsed;

    /** The reader stays the caller's to close. */
    public MendedCapture(CaptureReader reader, Set<Mending> mendings) {
        this.reader = reader;
        skipsCopies = mendings.contains(Mending.COPIES);
        findsCopies = skipsCopies || mendings.contains(Mending.WARN_OF_MIRRORS);
        window = new Window(reader, lengths, mendings);
    }

    /** As a switch would meet the frames. If a mirror made the capture, as they were before that. */
    public static MendedCapture forSwitch(CaptureReader reader, boolean mirrored) {
        return new MendedCapture(reader, mirrored ? Set.of(Mending.TIME, Mending.TUNNELS, Mending.COPIES)
            : Set.of(Mending.TIME, Mending.WARN_OF_MIRRORS));
    }

    /** Moves to the next frame that is not skipped. Damage to the file is thrown after the frames before it. */
    public boolean next() throws IOException {
        settle();
        while (window.hasNext()) {
            if (findsCopies && frames % Copies.PREFETCHED == 0) {
                copies.prefetch(window);
            }
            frame = window.take();
            frames++;
            if (frame.has(Reason.UNKNOWN_LINK) || frame.has(Reason.TOO_DEEP)) {
                skip(frame.has(Reason.TOO_DEEP) ? Reason.TOO_DEEP : Reason.UNKNOWN_LINK);
            } else if (frame.version == 0 || mend()) {
                return true;
            }
        }
        ended = true;
        return false;
    }

    private boolean mend() {
        if (findsCopies && copies.isCopy(frame)) {
            if (skipsCopies) {
                skip(Reason.COPY);
                return false;
            }
            frame.note(Reason.REPEATED);
        }
        lengths.mend(frame);
        if (skipsCopies && window.anyTagged() && frame.isTcp()) {
            vlans.mend(frame);
        }
        return true;
    }

    /** Counts the current frame as one that the caller had no use for. */
    public void skip(Reason reason) {
        frame.reasons = 0;
        counts[reason.ordinal()]++;
        skipped++;
    }

    /** Whether the current frame is a TCP segment that can be read. If not, it is skipped with the reason. */
    public boolean requireTcp() {
        if (frame.isTcp() && frame.tcpEnd <= frame.length) {
            if (frame.captured < frame.tcpEnd) {
                frame.note(Reason.OPTIONS_CUT);
            }
            return true;
        }
        boolean cut = frame.captured < frame.length && frame.tcp >= 0 && frame.captured < frame.tcp + 14;
        skip(frame.fragment ? Reason.FRAGMENT : cut ? Reason.CUT_SHORT : frame.tcp < 0 ? Reason.NOT_TCP
            : Reason.MALFORMED);
        return false;
    }

    /** Whether the current frame is TCP whose header is not all in the capture. */
    public boolean isTcpHeaderCut() {
        return frame.tcp >= 0 && frame.captured < frame.length
            && frame.captured < Math.max(frame.tcpEnd, frame.tcp + 14);
    }

    private void settle() {
        if (frame.reasons != 0) {
            mended += (frame.reasons & MENDED) == 0 ? 0 : 1;
            for (int left = frame.reasons; left != 0; left &= left - 1) {
                counts[Integer.numberOfTrailingZeros(left)]++;
            }
            frame.reasons = 0;
        }
    }

    /** Of the frames up to the current one. */
    public CaptureNotes notes() {
        settle();
        int cutOff = ended && reader.wasCutOff() ? 1 : 0;
        List<CaptureNotes.Note> notes = new ArrayList<>();
        for (Reason reason : REASONS) {
            long count = reason == Reason.CUT_OFF ? cutOff : counts[reason.ordinal()];
            // Floods and chatty protocols repeat a few packets by themselves, which is no sign of a mirror.
            if (count > (reason == Reason.REPEATED ? frames / 10 : 0)) {
                notes.add(new CaptureNotes.Note(reason, count));
            }
        }
        return new CaptureNotes(frames, skipped + cutOff, mended, notes);
    }

    /** Holds the frame from index 0, with zeros for what was not captured, until {@link #next}. Never write it. */
    public byte[] buffer() {
        return buffer(frame.length);
    }

    /** As {@link #buffer}, for a caller that reads only this many bytes. */
    public byte[] buffer(int needed) {
        if (frame.kept >= needed) {
            return frame.bytes;
        }
        if (padded.length < frame.length) {
            padded = new byte[2 * frame.length];
        } else if (paddedUsed > frame.kept) {
            Arrays.fill(padded, frame.kept, paddedUsed, (byte) 0);
        }
        paddedUsed = frame.kept;
        System.arraycopy(frame.bytes, 0, padded, 0, frame.kept);
        return padded;
    }

    /** After {@link #requireTcp}: the length of all headers. */
    public int headersLength() {
        return frame.tcpEnd;
    }

    /** After {@link #requireTcp}: a hash that all frames of the connection share. */
    public long connection() {
        return frame.connection;
    }

    /** A copy of the frame to keep. */
    public byte[] frame() {
        return Arrays.copyOf(buffer(), frame.length);
    }

    /** The frame's length on the wire. */
    public int length() {
        return frame.length;
    }

    /** How much of {@link #length} was captured. */
    public int capturedLength() {
        return frame.captured;
    }

    public long timeNanos() {
        return frame.time;
    }

    /** The frame's number in the file, from 1. */
    public long number() {
        return frame.number;
    }

    /** How many frames have been given out or skipped. */
    public long frames() {
        return frames;
    }
}
