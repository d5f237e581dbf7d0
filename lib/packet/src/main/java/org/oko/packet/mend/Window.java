package org.oko.packet.mend;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import org.oko.packet.CaptureReader;
import org.oko.packet.Headers;

/** Reads ahead of the frame that it gives out, because later frames tell what is wrong with earlier ones. */
final class Window {
    /** Half of each is always held back. */
    private static final int FRAMES = 1 << 15;
    private static final int BYTES = 48 << 20;

    private final CaptureReader reader;
    private final Lengths lengths;
    private final boolean sorts;
    private final boolean unwraps;
    private final boolean warns;
    private final boolean headersOnly;
    private final Headers headers = new Headers();
    private final Tunnels tunnels = new Tunnels();
    private final Stamps stamps = new Stamps();
    private final Frame[] frames = new Frame[FRAMES];
    private Optional<IOException> failure = Optional.empty();
    private int next;
    private int ready;
    private int held;
    private long bytesHeld;
    private boolean ended;
    private boolean anyTagged;

    Window(CaptureReader reader, Lengths lengths, Set<Mending> mendings) {
        this.reader = reader;
        this.lengths = lengths;
        sorts = mendings.contains(Mending.TIME);
        unwraps = mendings.contains(Mending.TUNNELS);
        warns = mendings.contains(Mending.WARN_OF_MIRRORS);
        headersOnly = mendings.contains(Mending.HEADERS_ONLY);
    }

    /** Damage to the file is thrown once the frames before it have been taken. */
    boolean hasNext() throws IOException {
        if (next == ready && !ended) {
            refill();
        }
        if (next == ready && failure.isPresent()) {
            throw failure.get();
        }
        return next < ready;
    }

    /** The frame is the caller's until the next {@link #hasNext}. */
    Frame take() {
        Frame frame = frames[next++];
        bytesHeld -= frame.kept;
        return frame;
    }

    /** One that {@link #take} will give after this many others, or the last that is ready. */
    Frame peek(int ahead) {
        return frames[Math.min(next + ahead, ready - 1)];
    }

    /** Whether a frame so far, or one that is held back, is of a VLAN or a virtual network. */
    boolean anyTagged() {
        return anyTagged;
    }

    private void refill() {
        long released = ready == 0 ? 0 : frames[ready - 1].time;
        int start = held - ready;
        for (int at = 0; at < start; at++) {
            Frame used = frames[at];
            frames[at] = frames[ready + at];
            frames[ready + at] = used;
        }
        held = start;
        try {
            while (held < FRAMES && (bytesHeld < BYTES || held < start + 2) && !ended) {
                ended = !read();
            }
        } catch (IOException e) {
            failure = Optional.of(e);
            ended = true;
        }
        if (sorts && stamps.mend(frames, start, held, released)) {
            Arrays.sort(frames, 0, held, Comparator.comparingLong(frame -> frame.time));
        }
        next = 0;
        ready = ended ? held : held / 2;
    }

    private boolean read() throws IOException {
        if (!reader.next()) {
            return false;
        }
        if (frames[held] == null) {
            frames[held] = new Frame();
        }
        Frame frame = frames[held++];
        frame.number = reader.number();
        frame.time = reader.timeNanos();
        frame.captured = reader.capturedLength();
        frame.length = reader.length();
        frame.reasons = reader.isReadable() ? 0 : Reason.UNKNOWN_LINK.bit();
        frame.overlay = 0;
        byte[] buffer = reader.buffer();
        int offset = reader.offset();
        headers.parse(buffer, offset, frame.length);
        if ((unwraps || warns) && tunnels.isWrapped(buffer, offset, frame.captured, headers)) {
            if (unwraps) {
                tunnels.unwrap(frame.length, headers);
                buffer = tunnels.buffer;
                offset = tunnels.offset;
                frame.captured = tunnels.captured;
                frame.length = tunnels.length;
                frame.reasons = tunnels.reasons;
                frame.overlay = tunnels.overlay;
            } else {
                frame.note(Reason.WRAPPED);
            }
        }
        frame.fill(buffer, offset, headers, reader.place(), headersOnly);
        bytesHeld += frame.kept;
        anyTagged |= frame.isTcp() && (frame.tags | frame.overlay) != 0;
        lengths.see(frame);
        return true;
    }
}
