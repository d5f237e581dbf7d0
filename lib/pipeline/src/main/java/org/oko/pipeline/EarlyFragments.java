package org.oko.pipeline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.oko.packet.Bytes;
import org.oko.packet.Headers;
import org.oko.packet.IpAddress;

/**
 * What stands behind {@link Action.Output#HOLD}: fragments that wait for the first of their datagram. It judges
 * nothing, since whatever it releases meets the rules again. When it is full, the datagram that has waited longest
 * goes, so a flood shortens the wait but keeps nobody out. It is for one thread.
 */
public final class EarlyFragments {
    public static final long WAIT_NANOS = 2_000_000_000L;
    public static final int MAX_FRAMES = 4096;
    public static final int MAX_BYTES = 4 << 20;
    /** Enough for the longest datagram over a path with an MTU of 576. */
    public static final int MAX_OF_ONE = 128;

    private static final int IPV6_FRAGMENT_HEADER = 44;

    /** What the fragments of one datagram have in common. */
    public record Datagram(IpAddress source, IpAddress destination, int protocol, int id) { }

    /** A frame's place in its datagram. */
    public record Place(Datagram datagram, boolean first) {
        /** Empty for a whole packet, and for an IPv6 fragment with a header before its fragment header. */
        public static Optional<Place> of(byte[] frame, int offset, int length) {
            Headers headers = new Headers().parse(frame, offset, length);
            int ip = headers.networkOffset();
            if (!headers.isFragment() || headers.ipVersion() == 6 && frame[ip + 6] != IPV6_FRAGMENT_HEADER) {
                return Optional.empty();
            }
            int id = headers.ipVersion() == 4 ? Bytes.u16(frame, ip + 4) : Bytes.i32(frame, ip + 44);
            return Optional.of(new Place(new Datagram(headers.source(), headers.destination(), headers.protocol(), id),
                !headers.isLaterFragment()));
        }
    }

    /** A fragment that waits. The number is the caller's own. */
    public record Held(int inPort, byte[] frame, long number) { }

    private record Waiting(long since, List<Held> fragments) { }

    private final SequencedMap<Datagram, Waiting> waiting = new LinkedHashMap<>();
    private final LongSupplier clock;
    private final Consumer<Held> givenUp;
    private int frames;
    private int bytes;

    /** The clock gives nanoseconds. {@code givenUp} hears of each fragment that will never be released. */
    public EarlyFragments(LongSupplier clock, Consumer<Held> givenUp) {
        this.clock = clock;
        this.givenUp = givenUp;
    }

    /** Keeps a copy of a later fragment. For a first one, returns those that waited for it. */
    public List<Held> offer(Place place, int inPort, byte[] frame, int offset, int length, long number) {
        if (place.first()) {
            return release(place.datagram());
        }
        expire();
        Held held = new Held(inPort, Arrays.copyOfRange(frame, offset, offset + length), number);
        List<Held> others = waiting
            .computeIfAbsent(place.datagram(), key -> new Waiting(clock.getAsLong(), new ArrayList<>())).fragments();
        if (others.size() == MAX_OF_ONE) {
            givenUp.accept(held);
            return List.of();
        }
        others.add(held);
        frames++;
        bytes += length;
        while (frames > MAX_FRAMES || bytes > MAX_BYTES) {
            giveUpOldest();
        }
        return List.of();
    }

    /** The datagram's fragments, in the order in which they came. */
    public List<Held> release(Datagram datagram) {
        expire();
        return remove(datagram);
    }

    /** Gives up those that have waited their time. */
    public void expire() {
        // The distance, because the clock may be set back.
        while (!waiting.isEmpty()
                && Math.abs(clock.getAsLong() - waiting.firstEntry().getValue().since()) > WAIT_NANOS) {
            giveUpOldest();
        }
    }

    public void giveUpAll() {
        while (!waiting.isEmpty()) {
            giveUpOldest();
        }
    }

    private void giveUpOldest() {
        remove(waiting.firstEntry().getKey()).forEach(givenUp);
    }

    private List<Held> remove(Datagram datagram) {
        Waiting gone = waiting.remove(datagram);
        if (gone == null) {
            return List.of();
        }
        frames -= gone.fragments().size();
        gone.fragments().forEach(held -> bytes -= held.frame().length);
        return gone.fragments();
    }
}
