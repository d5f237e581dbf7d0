package org.oko.p0f;

import java.util.Optional;
import java.util.Set;

/**
 * What p0f observes of one SYN or SYN+ACK.
 *
 * @param ttl as it arrived
 * @param windowForm the window as p0f prints it: a multiple of the MSS or MTU, or else exact
 */
public record Fingerprint(boolean synAck, int version, int ttl, int ipOptions, int mss, int window, Window windowForm,
        int scale, OptionLayout layout, Set<Quirk> quirks, boolean hasPayload) {
    public Fingerprint {
        quirks = Quirk.copy(quirks);
    }

    /** Empty unless the Ethernet frame holds a whole, unfragmented SYN or SYN+ACK. Takes any bytes. */
    public static Optional<Fingerprint> of(byte[] frame, int offset, int length) {
        return Optional.ofNullable(new PacketReader(frame, offset, length).read());
    }

    public static Optional<Fingerprint> of(byte[] frame) {
        return of(frame, 0, frame.length);
    }

    /**
     * Reads back a SYN's {@link #rawSig}. The text does not say what a window is a multiple of, so {@link #window}
     * assumes the MSS, or the MSS plus 40.
     *
     * @throws IllegalArgumentException if the text is no signature or has a wildcard
     */
    public static Fingerprint parse(String rawSig) {
        var parser = new SignatureParser(rawSig);
        Signature seen = parser.parse();
        Window form = seen.window();
        if (seen.version() < 0 || seen.mss() < 0 || seen.scale() < 0 || seen.payload() < 0
                || form.kind() == Window.Kind.ANY || form.kind() == Window.Kind.MODULO) {
            throw new IllegalArgumentException("a raw_sig has no wildcards: " + seen);
        }
        int unit = form.kind() == Window.Kind.EXACT ? 1 : seen.mss() + (form.kind() == Window.Kind.MTU ? 40 : 0);
        return new Fingerprint(false, seen.version(), parser.observedTtl(), seen.ipOptions(), seen.mss(),
            Math.min(65535, form.value() * unit), form, seen.scale(), seen.layout(), seen.quirks(), seen.payload() > 0);
    }

    /** The signature that {@link #rawSig} spells. It matches this packet, and its like from other distances. */
    public Signature signature() {
        return new Signature(version, Ttl.guess(ttl), ipOptions, mss, windowForm, scale, layout, quirks,
            hasPayload ? 1 : 0);
    }

    /** As p0f prints it. */
    public String rawSig() {
        Signature signature = signature();
        Ttl initial = signature.ttl();
        return signature.format(initial.kind() == Ttl.Kind.OBSERVED ? ttl + "+?" : ttl + "+" + (initial.value() - ttl));
    }
}
