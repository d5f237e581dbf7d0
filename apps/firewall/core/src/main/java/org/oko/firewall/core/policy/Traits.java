package org.oko.firewall.core.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.oko.packet.Headers;
import org.oko.pipeline.MaskedPort;

/**
 * What a rule asks of the header fields that differ between the packets of one connection.
 *
 * @param length IPv4's total length, or IPv6's payload length
 * @param dscp a value or {@link #ANY_DSCP}
 * @param flags what those TCP flags must be that are in {@code flagsMask}
 */
public record Traits(Range length, Range ttl, int dscp, int flags, int flagsMask) {
    public static final int ANY_DSCP = -1;
    public static final Range ANY_TTL = new Range(0, 255);
    public static final Traits ANY = new Traits(Range.ANY, ANY_TTL, ANY_DSCP, 0, 0);

    /** From the lowest bit up. */
    private static final List<String> FLAGS = List.of("fin", "syn", "rst", "psh", "ack", "urg", "ece", "cwr");

    /** Those fields in one packet. */
    public record Sample(int length, int ttl, int dscp, int flags) {
        /** As Linux opens a TCP connection. */
        public static Sample usual(boolean v4) {
            return new Sample(v4 ? 60 : 40, 64, 0, Headers.SYN);
        }
    }

    /** Reads names such as {@code syn ack}. */
    public static int parseFlags(String names) {
        int bits = 0;
        for (String name : names.strip().toLowerCase(Locale.ROOT).split("\\s+")) {
            if (FLAGS.contains(name)) {
                bits |= 1 << FLAGS.indexOf(name);
            } else if (!name.isEmpty()) {
                throw new IllegalArgumentException("expected some of " + String.join(" ", FLAGS)
                    + " with spaces between, not '" + JsonFields.cut(name) + "'");
            }
        }
        return bits;
    }

    public boolean isAny() {
        return equals(ANY);
    }

    /** How many OpenFlow matches it takes. */
    long masks() {
        return (long) MaskedPort.covering(length.low(), length.high()).size()
            * MaskedPort.covering(ttl.low(), ttl.high()).size() * (flagsMask == 0 ? 1 : 2);
    }

    /** Whether a SYN can have these flags. */
    boolean fitSomeSyn() {
        return (flags & (Headers.ACK | Headers.RST | Headers.FIN)) == 0 && allowsSynFlag();
    }

    private boolean allowsSynFlag() {
        return (flagsMask & ~flags & Headers.SYN) == 0;
    }

    /**
     * What a tracked rule asks of the packets themselves. A connection that is picked up has shown no SYN, and counts
     * as opened by a plain one: otherwise a rule for SYNs would cut it, and one for ACKs would let it in.
     */
    List<Traits> askedOfAnySegment() {
        if (flagsMask == 0) {
            return List.of(this);
        }
        List<Traits> asked = new ArrayList<>();
        if (allowsSynFlag()) {
            asked.add(new Traits(length, ttl, dscp, flags | Headers.SYN, flagsMask | Headers.SYN));
        }
        if ((flagsMask & Headers.SYN) == flags) {
            asked.add(new Traits(length, ttl, dscp, 0, Headers.SYN));
        }
        return asked;
    }

    boolean fits(Sample packet) {
        return length.contains(packet.length) && ttl.contains(packet.ttl) && (dscp == ANY_DSCP || dscp == packet.dscp)
            && (packet.flags & flagsMask) == flags;
    }

    /** Whether every packet that fits the other fits these. */
    boolean includes(Traits other) {
        return length.includes(other.length) && ttl.includes(other.ttl) && (dscp == ANY_DSCP || dscp == other.dscp)
            && (flagsMask & ~other.flagsMask) == 0 && (other.flags & flagsMask) == flags;
    }
}
